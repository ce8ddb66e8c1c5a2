"""The patterns that a rule's examples suggest, best first.

A candidate is one mark, a mark with what follows it, or two marks near each other. It ranks higher the more the rule is
about its marks, if it sets the Incorrect code apart from the Correct, and the fewer other rules have it.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from rulefold.adoption.drafting.deriving.calls import MarkFinder
from rulefold.adoption.drafting.deriving.mark import CodeMark, literal
from rulefold.adoption.drafting.deriving.names import QUOTED, KnownNames, RuleWording, first_part, is_compound, parts_of
from rulefold.adoption.drafting.deriving.phrases import PhraseFinder
from rulefold.adoption.drafting.deriving.snippets import Snippet
from rulefold.adoption.drafting.languages import ExampleLanguage
from rulefold.base.words import terms
from rulefold.model.rule import Rule

_GAP_CHARS = 160
_NEAR_CHARS = 110  # less than the gap, since real code has longer names than an example
_MOST_PARTNERS = 6

# Factors of a candidate's score.
_PAIR = 0.65
_INSIDE = 1.4
_REPEATED = 1.2
_ONLY_IN_INCORRECT = 1.3
_NOT_IN_INCORRECT = 0.5
_BORROWED = 0.4
_LOWEST_SCORE = 0.18

_COMMON_SHARE = 0.17
_LARGEST_SHARE = 0.45
"""Of a skill's other rules, this many may have a candidate in their examples too."""
_QUOTED_NAME = re.compile(r"(?P<name>[.@<]?[A-Za-z_][\w.-]{3,40})(?:\(.*\)|>| />)?", re.ASCII)
_WHAT_FOLLOWS = (
    (re.compile(r"(?<=\()[A-Za-z_][\w.]*\("), r"\s*[\w.]{1,40}\("),
    (re.compile(r" ?\(?\s*<[A-Za-z]"), r"[\s(]{1,20}<"),
    (re.compile(r" ?\[\.\.\."), r"\[\.\.\."),
    (re.compile(r" ?\{\{"), r"\{\{"),
    (re.compile(r" ?\{\(.{0,20}\) =>"), r"\{\(.{0,40}\) =>"),
    (re.compile(r":\n"), r":$"),
    (re.compile(r" \"\w+\""), r'\s+"'),
)


@dataclass(frozen=True)
class PatternCandidate:
    """A regular expression that may find the code that a rule is about."""

    regex: str
    parts: tuple[str, ...]
    """The expressions of its marks. Once one of those is taken by itself, this candidate adds nothing."""
    language: ExampleLanguage
    score: float
    name: str = ""
    needs_contrast: bool = False
    """Whether it counts only if the Incorrect code has it and the Correct code does not."""
    is_common: bool = False
    """Whether many of the skill's rules have it, so that code which has it would bring them all."""


def candidates_by_rule(snippets: Mapping[Rule, Sequence[Snippet]]) -> dict[Rule, list[PatternCandidate]]:
    """For all the rules of a skill. What the rules' keys hold has no say, so a second run finds the same."""
    wordings = {rule: RuleWording.of(rule, of_rule) for rule, of_rule in snippets.items()}
    names = KnownNames.of(snippets, wordings)
    found = {
        rule: [(snippet, _in_snippet(snippet, wordings[rule], names)) for snippet in of_rule]
        for rule, of_rule in snippets.items()
    }
    rules_with = Counter(
        regex for of_rule in found.values() for regex in {regex for _, some in of_rule for regex in some}
    )

    named = _by_subject(one for of_rule in found.values() for _, some in of_rule for one in some.values())

    ranked = {}
    for rule, of_rule in found.items():
        scored = []
        quoted = _only_quoted(wordings[rule], names, snippets[rule]) if of_rule else ()
        own = {regex for _snippet, candidates in of_rule for regex in candidates}
        borrowed = [one for one in _about_its_subject(wordings[rule], named) if one.regex not in own]
        for candidate in (*_weighed(of_rule), *quoted, *borrowed):
            others = max(rules_with[candidate.regex] - 1, 0)
            score = candidate.score * _rarity(others, len(snippets))
            if others <= max(_LARGEST_SHARE * len(snippets), 1) and score >= _LOWEST_SCORE:
                scored.append(replace(candidate, score=score, is_common=others > max(_COMMON_SHARE * len(snippets), 2)))
        ranked[rule] = sorted(scored, key=lambda candidate: (-candidate.score, len(candidate.regex), candidate.regex))
    return ranked


def _rarity(other_rules: int, all_rules: int) -> float:
    """1 for a candidate that no other rule has, and less the more of them have it."""
    return 1 - 0.7 * math.log(1 + other_rules) / math.log(max(all_rules, 10))


def _weighed(found: Sequence[tuple[Snippet, Mapping[str, PatternCandidate]]]) -> Iterator[PatternCandidate]:
    """Each candidate of one rule once, scored by the kinds of example that have it."""
    incorrect = [candidates for snippet, candidates in found if snippet.verdict == "bad"]
    correct = [candidates for snippet, candidates in found if snippet.verdict == "good"]
    best: dict[str, PatternCandidate] = {}
    for _snippet, candidates in found:
        for regex, candidate in candidates.items():
            if regex not in best or candidate.score > best[regex].score:
                best[regex] = candidate

    for regex, candidate in best.items():
        times_incorrect = sum(regex in candidates for candidates in incorrect)
        is_in_correct = any(regex in candidates for candidates in correct)
        if candidate.needs_contrast and (is_in_correct or not times_incorrect):
            continue
        if times_incorrect:
            factor = 0.7 + 0.3 * times_incorrect / len(incorrect)
            factor *= 1 if is_in_correct else _ONLY_IN_INCORRECT
        elif incorrect and not candidate.name:
            continue
        else:
            factor = _NOT_IN_INCORRECT if incorrect else 1
        yield replace(candidate, score=candidate.score * factor)


def _by_subject(candidates: Iterable[PatternCandidate]) -> dict[str, dict[str, PatternCandidate]]:
    """The calls and tags whose names say one thing, by that term: `sort` has `.sort()` and `.toSorted()`."""
    by_term: dict[str, dict[str, PatternCandidate]] = defaultdict(dict)
    for candidate in {one.regex: one for one in candidates if one.name and not one.needs_contrast}.values():
        parts = terms(" ".join(parts_of(candidate.name)))
        if len(parts) == 1 and candidate.name.endswith((")", ">")):
            by_term[parts[0]][candidate.regex] = candidate
    return by_term


def _about_its_subject(
    wording: RuleWording, by_term: Mapping[str, Mapping[str, PatternCandidate]]
) -> Iterator[PatternCandidate]:
    """What other rules' examples call by a word of this rule's subject."""
    for term in sorted(wording.subject_terms):
        for candidate in by_term.get(term, {}).values():
            yield replace(candidate, score=_BORROWED, name="")


def _only_quoted(wording: RuleWording, names: KnownNames, snippets: Sequence[Snippet]) -> Iterator[PatternCandidate]:
    """The compound names that the prose has in backticks, and that no example has."""
    for quotation in wording.quotations:
        found = _QUOTED_NAME.fullmatch(quotation)
        name = found["name"].lstrip(".@<").rstrip(".-") if found else ""
        is_invented = first_part(name) in names.families - names.public_families
        if is_compound(name) and not is_invented and not any(name in snippet.code for snippet in snippets):
            regex = rf"\b{literal(name)}\b"
            yield PatternCandidate(regex, (regex,), snippets[0].language, QUOTED * _NOT_IN_INCORRECT, name)


def _in_snippet(snippet: Snippet, wording: RuleWording, names: KnownNames) -> dict[str, PatternCandidate]:
    """By their expressions."""
    finder = (
        PhraseFinder(snippet, wording) if snippet.language.is_made_of_words else MarkFinder(snippet, wording, names)
    )
    marks = sorted(finder.marks(), key=lambda mark: (mark.start, mark.end))
    candidates = []
    for index, mark in enumerate(marks):
        # One with no score still counts towards how common a mark is.
        score = mark.weight if mark.is_telling or mark.may_be_the_fault else 0
        alone = PatternCandidate(mark.regex, (mark.regex,), snippet.language, score, mark.name)
        candidates.append(replace(alone, needs_contrast=not mark.is_telling))
        candidates += _with_what_follows(mark, snippet)
        later = [other for other in marks[index + 1 : index + 4 * _MOST_PARTNERS] if other.start >= mark.end]
        candidates += _pairs(mark, later[:_MOST_PARTNERS], snippet)
    return {candidate.regex: candidate for candidate in sorted(candidates, key=lambda candidate: candidate.score)}


def _with_what_follows(mark: CodeMark, snippet: Snippet) -> Iterator[PatternCandidate]:
    """Such as a call that is given the result of another, or a condition that is followed by a tag."""
    for shape, regex in _WHAT_FOLLOWS:
        whole = mark.regex.removesuffix(r"\b") + regex
        if shape.match(snippet.bare, mark.end) and re.compile(f"(?im){whole}").match(snippet.bare, mark.start):
            yield PatternCandidate(whole, (mark.regex,), snippet.language, mark.weight * _PAIR)


def _pairs(first: CodeMark, later: Sequence[CodeMark], snippet: Snippet) -> Iterator[PatternCandidate]:
    is_made_of_words = snippet.language.is_made_of_words
    gap = f"[^;]{{0,{_GAP_CHARS}}}" if is_made_of_words else rf"[\s\S]{{0,{_GAP_CHARS}}}"
    for second in later:
        between = snippet.bare[first.end : second.start]
        distance = len(" ".join(between.split()))
        if distance > _NEAR_CHARS or len(between) > _GAP_CHARS or (is_made_of_words and ";" in between):
            return
        nearness = 1 - 0.3 * distance / _NEAR_CHARS
        if _is_inside_or_chained(first, between):
            nearness *= _INSIDE
        elif first.regex == second.regex:
            nearness *= _REPEATED
        score = math.sqrt(first.weight * second.weight) * nearness * _PAIR
        yield PatternCandidate(first.regex + gap + second.regex, (first.regex, second.regex), snippet.language, score)


def _is_inside_or_chained(first: CodeMark, between: str) -> bool:
    """Whether what follows stands among a call's arguments, or is called on its result."""
    if not first.regex.endswith((r"\(", "[(<]")):
        return False
    depth = 1
    for index, character in enumerate(between):
        depth += (character == "(") - (character == ")")
        if depth == 0:
            return not between[index + 1 :].strip()
    return True
