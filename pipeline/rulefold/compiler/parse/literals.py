"""Find text that every match of a regular expression holds.

The hook looks for that text first, and so skips most patterns without compiling them. An empty answer is always
safe, so whatever is not plainly a character outside every group is passed over.
"""

import re

_TOKEN = re.compile(
    r"""
      (?P<opening> \( )
    | (?P<closing> \) )
    | (?P<alternative> \| )
    | (?P<repeat> [*+?] | \{ (?:[0-9,]*\})? )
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
# In a comment, and in a group with the verbose flag, brackets need not come in pairs.
_MAY_HOLD_COMMENTS = re.compile(r"\(\?(?:#|[A-Za-z]*x)")


def required_literal(pattern: re.Pattern[str]) -> str:
    """The longest run of plain characters that every match holds. It is empty when none is certain."""
    if pattern.flags & (re.IGNORECASE | re.VERBOSE) or _MAY_HOLD_COMMENTS.search(pattern.pattern):
        return ""

    runs = [""]
    depth = 0
    for token in _TOKEN.finditer(pattern.pattern):
        kind = token.lastgroup
        if kind == "opening":
            depth += 1
        elif kind == "closing":
            depth -= 1
        if depth > 0:
            continue

        if kind == "alternative":
            return ""
        if kind == "character":
            runs[-1] += token["character"]
            continue
        if kind == "repeat":
            runs[-1] = runs[-1][:-1]  # the character before it may be absent
        runs.append("")
    return max(runs, key=len)
