"""Whether a path, a prompt or a command sets a rule off. The build and the hook share this, so it imports little."""

from __future__ import annotations

import re
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypedDict

    class PathPattern(TypedDict):
        """A pattern that is ready to match without a glob library, as the hook's table stores it."""

        literal: str
        """Lower-case text that every matching path holds."""
        regex: str
        includes: bool
        """False for a pattern that starts with `!`."""


PATTERN_SECONDS = 0.25
# Both engines look at the clock only every so many steps, and one step may scan the whole text.
_SHORT_CHARS = 50_000
TEXT_CHARS = 500_000


def path_matches(patterns: Sequence[PathPattern], path: str) -> bool:
    """Whether the last pattern that fits the path includes it."""
    lowered = path.lower()
    for pattern in reversed(patterns):
        # Looking for the literal first spares compiling most of the expressions.
        if pattern["literal"] in lowered and re.search(pattern["regex"], path, re.IGNORECASE):
            return pattern["includes"]
    return False


def intent_matches(phrases: Sequence[str], prompt: str) -> bool:
    """Whether the prompt holds one of the phrases. `prompt` is in lower case, with single spaces."""
    return any(_holds_phrase(prompt, phrase.lower()) for phrase in phrases)


def _holds_phrase(prompt: str, phrase: str) -> bool:
    if phrase not in prompt:
        return False
    if not phrase.isascii():  # other scripts join endings to a word, or have no spaces
        return True
    as_whole_words = rf"(?<![a-z0-9]){re.escape(phrase)}(?:s|ed|ing)?(?![a-z0-9])"
    return bool(re.search(as_whole_words, prompt))


def guard_matches(literal: str, pattern: str, text: str) -> bool:
    """Whether a guard's pattern is found in a text. Raises TimeoutError rather than backtrack without end."""
    return literal in text and bool(timed_spans(pattern, text, most=1))


def timed_spans(pattern: str, text: str, flags: int = 0, most: int | None = None) -> list[tuple[int, int]]:
    """Where a regular expression matches. Raises TimeoutError rather than backtrack without end."""
    if len(text) > TEXT_CHARS:
        raise TimeoutError
    if len(text) <= _SHORT_CHARS:
        try:
            return _spans_under_a_timer(pattern, text, flags, most)
        except (AttributeError, ValueError):
            pass  # Windows and a server's threads have no timer
    import regex  # type: ignore[import-untyped]  # it has a time-out of its own, but is slow for the hook to load

    matches = regex.finditer(with_plain_braces(pattern), text, flags, timeout=PATTERN_SECONDS)
    return [_place_of(match) for match in islice(matches, most)]


def _place_of(match: re.Match[str]) -> tuple[int, int]:
    """A group that is named `here` points at what matters in a longer match."""
    return match.span("here") if match.groupdict().get("here") else match.span()


def with_plain_braces(pattern: str) -> str:
    """The `regex` module would take the braces of `key={i}` for a fuzzy match, where `re` takes them for text."""
    return re.sub(r"(\\N\{|\\.)|\{(?![\d,]*\})", lambda found: found[1] or r"\{", pattern)


def _spans_under_a_timer(pattern: str, text: str, flags: int, most: int | None) -> list[tuple[int, int]]:
    import signal

    usual_handler = signal.signal(signal.SIGVTALRM, _give_up)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, PATTERN_SECONDS)
        return [_place_of(match) for match in islice(re.finditer(pattern, text, flags), most)]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, usual_handler)


def _give_up(*_: object) -> None:
    raise TimeoutError
