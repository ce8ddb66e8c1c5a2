"""The regular expressions that rules may hold."""

import re
import warnings

from rulefold.base.matching import with_plain_braces

REGEX_TOKEN = re.compile(
    r"""
      (?P<opening> \( (?: \? (?: <?[=!] | P<\w+> | [A-Za-z-]*: | > | (?P<unusual>) ) )? )
    | (?P<closing> \) )
    | (?P<alternative> \| )
    | (?P<repeat> (?: [*+?] | \{ (?:[0-9,]*\})? ) [?+]? )
    | (?P<other>
          [.^$]
        | \[ \^?+ \]?+ (?: \\. | [^\]\\] )*+ \]                     # a set of characters
        | \\ (?: x.{2} | u.{4} | U.{8} | N\{[^}]*\} | [0-9]+ )      # a character by its code, or a group by its number
        | \\ [A-Za-z]                                               # such as \b and \s
      )
    | \\? (?P<character> . )
    """,
    re.VERBOSE | re.DOTALL,
)
_PATTERN_CHARS = 2_000
_UNROLLED_CHARS = 100_000


def usable_regex(pattern: str) -> re.Pattern[str]:
    """The pattern, once both engines that the hook may use have accepted it. Raises ValueError with the reason."""
    import regex  # type: ignore[import-untyped]

    if len(pattern) > _PATTERN_CHARS:
        raise ValueError(f"it passes {_PATTERN_CHARS:,} characters")
    try:
        with warnings.catch_warnings(action="error"):  # about classes that the two would read differently
            compiled = re.compile(pattern)
        if _unrolled_length(pattern) > _UNROLLED_CHARS:
            raise ValueError(f"with its counted repeats written out, it passes {_UNROLLED_CHARS:,} characters")
        regex.compile(with_plain_braces(pattern))
    except (re.error, regex.error, OverflowError, RecursionError, Warning) as error:
        raise ValueError(str(error)) from None
    return compiled


def _unrolled_length(pattern: str) -> int:
    """The `regex` module compiles `a{3}` as `aaa`, so a few digits could take all memory."""
    open_groups = [0]
    last_item = 0
    for token in REGEX_TOKEN.finditer(pattern):
        if token.lastgroup == "opening":
            open_groups.append(0)
        elif token.lastgroup == "repeat":
            count = re.match(r"\{([0-9]+)", token[0])
            further_copies = max(int(count[1]) - 1, 0) if count else 0
            open_groups[-1] += last_item * further_copies
        elif not token[0].isspace():  # in a verbose pattern, a space may stand between a group and its count
            closes_a_group = token.lastgroup == "closing" and len(open_groups) > 1
            last_item = max(open_groups.pop(), 1) if closes_a_group else 1
            open_groups[-1] += last_item
    return sum(open_groups)
