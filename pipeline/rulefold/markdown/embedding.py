"""A document's text made fit to stand inside another page."""

import re
from collections.abc import Sequence

from rulefold.model.document import Document

_DEEPEST_HEADING = 6
_LEADING_BLANK_LINES = re.compile(r"\A\s*\n")
_HEADING_MARKER = re.compile(r"^\s*#+ *")


def whole(lines: Sequence[str]) -> str:
    """Lines as one text, without the blank lines around it."""
    return _LEADING_BLANK_LINES.sub("", "\n".join(lines)).rstrip()


def top_heading_level(document: Document) -> int | None:
    """The level of the document's highest heading, if it has any."""
    return min((heading.level for heading in document.outer_headings()), default=None)


def embedded(document: Document, lines: Sequence[str], top_level: int) -> str:
    """Text that is safe inside a larger page: its headings start at `top_level`, and its last fence is closed.

    `lines` are the document's own, in which links may have been rewritten.
    """
    own_level = top_heading_level(document)
    if own_level and own_level != top_level:
        lines = _with_headings_shifted(document, lines, top_level - own_level)
    text = whole(lines)

    last = document.blocks[-1] if document.blocks else None
    if last and last.unclosed and not last.nested and not text.endswith(f"\n{last.fence}"):
        text += f"\n{last.fence}"
    return text


def _with_headings_shifted(document: Document, lines: Sequence[str], shift: int) -> list[str]:
    shifted = list(lines)
    for heading in reversed(document.outer_headings()):  # from the end, since an underlined heading loses a line
        marker = "#" * min(heading.level + shift, _DEEPEST_HEADING)
        shifted[heading.start : heading.end] = [f"{marker} {_heading_text(lines[heading.start : heading.end])}"]
    return shifted


def _heading_text(lines: Sequence[str]) -> str:
    if len(lines) == 1:
        return _HEADING_MARKER.sub("", lines[0])
    *text, _underline = lines
    return " ".join(text)
