"""The patterns that a rule's examples suggest, best first.

A candidate is one mark, a mark with what follows it, or two marks near each other. It ranks higher the more the rule is
about its marks, if it sets the Incorrect code apart from the Correct, and the fewer other rules have it.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from rulefold.adoption.drafting.deriving.marks import CodeMark, MarkFinder, literal
from rulefold.adoption.drafting.deriving.names import QUOTED, RuleWording, SkillNames, is_compound
from rulefold.adoption.drafting.deriving.snippets import Snippet
from rulefold.adoption.drafting.languages import ExampleLanguage
from rulefold.model.rule import Rule

_GAP_CHARS = 160
_NEAR_CHARS = 110  # less than the gap, since real code has longer names than an example
_MOST_PARTNERS = 6

# Factors of a candidate's score.
_PAIR = 0.75
_ONLY_IN_INCORRECT = 1.3
_NOT_IN_INCORRECT = 0.5
_LOWEST_SCORE = 0.15

_LARGEST_SHARE = 0.35
"""Of a skill's other rules, this many may have a candidate in their examples too."""
_QUOTED_NAME = re.compile(r"(?P<name>[.@<]?[A-Za-z_][\w.-]{3,40})(?:\(.*\)|>| />)?", re.ASCII)
_WHAT_FOLLOWS = (
    (re.compile(r" ?[A-Za-z_][\w.]*\("), r"\s?[\w.]{1,40}\("),
    (re.compile(r" ?\(?\s*<[A-Za-z]"), r"[\s(]{1,20}<"),
    (re.compile(r" ?\[\.\.\."), r"\[\.\.\."),
    (re.compile(r" ?\{\{"), r"\{\{"),
    (re.compile(r" ?\{\(.{0,20}\) =>"), r"\{\(.{0,40}\) =>"),
    (re.compile(r" \"\0"), r'\s"'),
    (re.compile(r":\n"), r":$"),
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


def candidates_by_rule(snippets: Mapping[Rule, Sequence[Snippet]]) -> dict[Rule, list[PatternCandidate]]:
    """For all the rules of a skill. What the rules' keys hold has no say, so a second run finds the same."""
    wordings = {rule: RuleWording.of(rule, of_rule) for rule, of_rule in snippets.items()}
    names = SkillNames.of(snippets, wordings)
    found = {
        rule: [(snippet, _in_snippet(snippet, wordings[rule], names)) for snippet in of_rule]
        for rule, of_rule in snippets.items()
    }
    rules_with = Counter(
        regex for of_rule in found.values() for regex in {regex for _, some in of_rule for regex in some}
    )

    ranked = {}
    for rule, of_rule in found.items():
        scored = []
        for candidate in _weighed(of_rule, wordings[rule]):
            others = max(rules_with[candidate.regex] - 1, 0)
            score = candidate.score * _rarity(others, len(snippets))
            if others <= max(_LARGEST_SHARE * len(snippets), 1) and score >= _LOWEST_SCORE:
                scored.append(replace(candidate, score=score))
        ranked[rule] = sorted(scored, key=lambda candidate: (-candidate.score, len(candidate.regex), candidate.regex))
    return ranked


def _rarity(other_rules: int, all_rules: int) -> float:
    """1 for a candidate that no other rule has, and less the more of them have it."""
    return 1 - 0.7 * math.log(1 + other_rules) / math.log(max(all_rules, 10))


def _weighed(
    found: Sequence[tuple[Snippet, Mapping[str, PatternCandidate]]], wording: RuleWording
) -> Iterator[PatternCandidate]:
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
        if times_incorrect:
            factor = 0.7 + 0.3 * times_incorrect / len(incorrect)
            factor *= 1 if is_in_correct else _ONLY_IN_INCORRECT
        elif incorrect and candidate.parts != (regex,):
            continue
        else:
            factor = _NOT_IN_INCORRECT if incorrect else 1
        yield replace(candidate, score=candidate.score * factor)
    if found:
        yield from _only_quoted(wording, best, found[0][0].language)


def _only_quoted(
    wording: RuleWording, in_examples: Mapping[str, PatternCandidate], language: ExampleLanguage
) -> Iterator[PatternCandidate]:
    """The compound names that the prose has in backticks, and that no example gave."""
    known = " ".join(regex for regex, candidate in in_examples.items() if candidate.parts == (regex,))
    for quotation in wording.quotations:
        found = _QUOTED_NAME.fullmatch(quotation)
        name = found["name"].lstrip(".@<").rstrip(".-") if found else ""
        if is_compound(name) and name.split(".")[0] not in wording.declared and literal(name) not in known:
            regex = rf"\b{literal(name)}\b"
            yield PatternCandidate(regex, (regex,), language, QUOTED * _NOT_IN_INCORRECT, name)


def _in_snippet(snippet: Snippet, wording: RuleWording, names: SkillNames) -> dict[str, PatternCandidate]:
    """By their expressions."""
    marks = MarkFinder(snippet, wording, names).marks()
    candidates = []
    for index, mark in enumerate(marks):
        if mark.is_telling:
            candidates.append(PatternCandidate(mark.regex, (mark.regex,), snippet.language, mark.weight, mark.name))
        candidates += _with_what_follows(mark, snippet)
        later = [other for other in marks[index + 1 : index + 4 * _MOST_PARTNERS] if other.start >= mark.end]
        candidates += _pairs(mark, later[:_MOST_PARTNERS], snippet)
    return {candidate.regex: candidate for candidate in sorted(candidates, key=lambda candidate: candidate.score)}


def _with_what_follows(mark: CodeMark, snippet: Snippet) -> Iterator[PatternCandidate]:
    """Such as a call that is given the result of another, or a condition that is followed by a tag."""
    for shape, regex in _WHAT_FOLLOWS:
        whole = mark.regex.removesuffix(r"\b") + regex
        if shape.match(snippet.bare, mark.end) and not snippet.language.is_made_of_words:
            if re.compile(whole, re.MULTILINE).match(snippet.bare, mark.start):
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
        score = math.sqrt(first.weight * second.weight) * nearness * _PAIR
        yield PatternCandidate(first.regex + gap + second.regex, (first.regex, second.regex), snippet.language, score)
