"""Whether a path, a prompt or a command sets a rule off. The build and the hook share this, so it imports little."""

import re
import signal
from collections.abc import Sequence
from contextlib import suppress

PATTERN_SECONDS = 0.25
# Both engines look at the clock only every so many steps, and one step may scan the whole text.
_SHORT_CHARS, TEXT_CHARS = 10_000, 500_000


def path_matches(patterns: Sequence[Sequence[object]], path: str) -> bool:
    """The last pattern that fits decides. Looking for its literal first spares compiling most of them."""
    lowered = path.lower()
    for literal, expression, includes in reversed(patterns):
        if str(literal) in lowered and re.search(str(expression), path, re.IGNORECASE):
            return bool(includes)
    return False


def intent_matches(words: Sequence[str], prompt: str) -> bool:
    """Whole words or phrases, with a plain ending at most. `prompt` is in lower case, with single spaces."""
    return any(
        word in prompt
        and (not word.isascii() or re.search(rf"(?<![a-z0-9]){re.escape(word)}(?:s|ed|ing)?(?![a-z0-9])", prompt))
        for word in map(str.lower, words)
    )


def guard_matches(literal: str, pattern: str, text: str) -> bool:
    """Raises TimeoutError rather than let a pattern backtrack without end."""
    if literal not in text:
        return False
    if len(text) > TEXT_CHARS:
        raise TimeoutError
    if len(text) <= _SHORT_CHARS:
        with suppress(AttributeError, ValueError):  # Windows and a server's threads have no timer
            return _search_under_a_timer(pattern, text)
    import regex  # type: ignore[import-untyped]  # it has a time-out of its own, but is slow for the hook to load

    return bool(regex.search(pattern, text, timeout=PATTERN_SECONDS))


def _search_under_a_timer(pattern: str, text: str) -> bool:
    usual = signal.signal(signal.SIGVTALRM, _give_up)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, PATTERN_SECONDS)
        return bool(re.search(pattern, text))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, usual)


def _give_up(*_: object) -> None:
    raise TimeoutError
