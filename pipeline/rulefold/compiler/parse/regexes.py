"""The regular expressions that rules may hold."""

import re
import warnings

from rulefold.base.matching import with_plain_braces

_PATTERN_CHARS = 2_000


def usable_regex(pattern: str) -> re.Pattern[str]:
    """The pattern, once both engines that the hook may use have accepted it. Raises ValueError with the reason."""
    import regex  # type: ignore[import-untyped]

    if len(pattern) > _PATTERN_CHARS:
        raise ValueError(f"it passes {_PATTERN_CHARS:,} characters")
    try:
        with warnings.catch_warnings(action="error"):  # about classes that the two would read differently
            compiled = re.compile(pattern)
        regex.compile(with_plain_braces(pattern))
    except (re.error, regex.error, OverflowError, RecursionError, Warning) as error:
        raise ValueError(str(error)) from None
    return compiled
