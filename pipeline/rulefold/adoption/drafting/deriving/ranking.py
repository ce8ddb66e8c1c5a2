"""Rank each rule's candidates, best first.

One ranks higher if it sets the Incorrect code apart from the Correct, and the fewer other rules have it.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rulefold.adoption.drafting.deriving.candidates import PatternCandidate, candidates_in
from rulefold.adoption.drafting.deriving.mark import literal
from rulefold.adoption.drafting.deriving.names import QUOTED, KnownNames, RuleWording, first_part, is_compound, parts_of
from rulefold.adoption.drafting.deriving.snippets import Snippet
from rulefold.base.words import terms
from rulefold.model.rule import Rule

# Factors of a candidate's score, and scores.
_ONLY_IN_INCORRECT = 1.3
_NOT_IN_INCORRECT = 0.5
_BORROWED = 0.4
_LOWEST_SCORE = 0.18

# Of a skill's rules: how many others make a candidate common, and how many make it useless.
_COMMON_SHARE = 0.17
_LARGEST_SHARE = 0.45
_MOST_BORROWERS = 6  # a word that more rules are about names a whole section
_QUOTED_NAME = re.compile(r"(?P<name>[.@<]?[A-Za-z_][\w.-]{3,40})(?:\(.*\)|>| />)?", re.ASCII)


class _Suggestions(NamedTuple):
    """The candidates of one example, by their expressions."""

    snippet: Snippet
    candidates: Mapping[str, PatternCandidate]


def candidates_by_rule(snippets: Mapping[Rule, Sequence[Snippet]]) -> dict[Rule, list[PatternCandidate]]:
    """For all the rules of a skill. What the rules' keys hold has no say, so a second run finds the same."""
    wordings = {rule: RuleWording.of(rule, of_rule) for rule, of_rule in snippets.items()}
    names = KnownNames.of(snippets, wordings)
    found = {
        rule: [_Suggestions(snippet, candidates_in(snippet, wordings[rule], names)) for snippet in of_rule]
        for rule, of_rule in snippets.items()
    }
    own_regexes = {rule: {regex for one in of_rule for regex in one.candidates} for rule, of_rule in found.items()}
    rules_with = Counter(regex for regexes in own_regexes.values() for regex in regexes)

    rules_about = Counter(term for wording in wordings.values() for term in wording.subject_terms)
    everything = (candidate for of_rule in found.values() for one in of_rule for candidate in one.candidates.values())
    to_borrow = {term: calls for term, calls in _by_subject(everything).items() if rules_about[term] <= _MOST_BORROWERS}

    ranked = {}
    for rule, of_rule in found.items():
        quoted = _only_quoted(wordings[rule], names, snippets[rule]) if of_rule else ()
        borrowed = [one for one in _about_its_subject(wordings[rule], to_borrow) if one.regex not in own_regexes[rule]]
        ranked[rule] = _best_first([*_weighed(of_rule), *quoted, *borrowed], rules_with, len(snippets))
    return ranked


def _best_first(
    candidates: Iterable[PatternCandidate], rules_with: Counter[str], all_rules: int
) -> list[PatternCandidate]:
    kept = []
    for candidate in candidates:
        others = max(rules_with[candidate.regex] - 1, 0)
        score = candidate.score * _rarity(others, all_rules)
        if others <= max(_LARGEST_SHARE * all_rules, 1) and score >= _LOWEST_SCORE:
            kept.append(replace(candidate, score=score, is_common=others > max(_COMMON_SHARE * all_rules, 2)))
    return sorted(kept, key=lambda candidate: (-candidate.score, len(candidate.regex), candidate.regex))


def _rarity(other_rules: int, all_rules: int) -> float:
    """1 for a candidate that no other rule has, and less the more of them have it."""
    return 1 - 0.7 * math.log(1 + other_rules) / math.log(max(all_rules, 10))


def _weighed(found: Sequence[_Suggestions]) -> Iterator[PatternCandidate]:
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
