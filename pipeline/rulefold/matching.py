"""Whether a path, a prompt or a command sets a rule off. The build and the hook share this, so it imports little."""

import re
from collections.abc import Sequence

PATTERN_SECONDS = 0.25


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
    import regex  # type: ignore[import-untyped]

    return bool(regex.search(pattern, text, timeout=PATTERN_SECONDS))
