"""Characters that look like a space, or like nothing, and that web pages and word processors leave in pasted text.

Markdown and YAML accept only a plain space after their markers, so `###` and a no-break space make no heading.
"""

import re

WIDE_SPACES = "\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
ZERO_WIDTH = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
ODD_SPACES = WIDE_SPACES + ZERO_WIDTH

_AS_PLAIN = str.maketrans(WIDE_SPACES, " " * len(WIDE_SPACES), ZERO_WIDTH)
_ANY_ODD_SPACE = re.compile(f"[{ODD_SPACES}]")
_MARKER_LINE = re.compile(
    rf"""
    (?P<margin> [ \t>\u00a0{ZERO_WIDTH}]*+ )
    (?P<marker> \#{{1,6}} | [-*+] | [0-9]{{1,9}}[.)] )
    (?P<gap> [ \t{ODD_SPACES}]++ )
    (?P<text> .* )
    """,
    re.VERBOSE,
)
# A horizontal rule, a heading's underline, or the end of a code fence.
_BARE_MARKER_LINE = re.compile(rf"(?P<marker>[ \t>]*+(?:-{{3,}}+|={{3,}}+|`{{3,}}+|~{{3,}}+))[ \t{ODD_SPACES}]++")


def has_odd_space(text: str) -> bool:
    return not text.isascii() and bool(_ANY_ODD_SPACE.search(text))


def with_plain_spaces(text: str) -> str:
    """`text` with a plain space for each wide one, and without those that have no width."""
    return text.translate(_AS_PLAIN)


def with_working_marker(line: str) -> str:
    """A line of Markdown in which no odd space keeps the marker that opens it from working. Its text is untouched."""
    if not has_odd_space(line):
        return line
    if bare := _BARE_MARKER_LINE.fullmatch(line):
        return bare["marker"]
    parts = _MARKER_LINE.fullmatch(line)
    if not parts or _is_defused(parts["gap"], parts["text"]):
        return line
    gap = parts["gap"]
    if gap[0] in ODD_SPACES:
        gap = with_plain_spaces(gap) or " "
    return with_plain_spaces(parts["margin"]) + parts["marker"] + gap + parts["text"]


def _is_defused(gap: str, text: str) -> bool:
    """Whether the author put a zero-width character there on purpose, as people do inside `#12` or `**`."""
    return not gap.strip(ZERO_WIDTH) and (text[:1].isdigit() or text.startswith("*"))
