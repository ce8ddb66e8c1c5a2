"""The patterns that one example suggests: a mark, a mark with what follows it, or two marks near each other."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rulefold.adoption.drafting.deriving.calls import MarkFinder
from rulefold.adoption.drafting.deriving.mark import CodeMark
from rulefold.adoption.drafting.deriving.names import KnownNames, RuleWording
from rulefold.adoption.drafting.deriving.phrases import PhraseFinder
from rulefold.adoption.drafting.deriving.snippets import Snippet
from rulefold.adoption.drafting.languages import ExampleLanguage

_GAP_CHARS = 160
_NEAR_CHARS = 110  # less than the gap, since real code has longer names than an example
_MOST_PARTNERS = 6

# Factors of a candidate's score.
_PAIR = 0.65
_INSIDE = 1.4
_REPEATED = 1.2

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


def candidates_in(snippet: Snippet, wording: RuleWording, names: KnownNames) -> dict[str, PatternCandidate]:
    """By their expressions, each scored by how much the rule is about its marks."""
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
