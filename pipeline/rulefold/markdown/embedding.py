"""A document's text made fit to stand inside another page."""

import re
from collections.abc import Sequence

from rulefold.model.document import Document


def whole(lines: Sequence[str]) -> str:
    return re.sub(r"\A\s*\n", "", "\n".join(lines)).rstrip()


def top_heading_level(document: Document) -> int | None:
    return min((block.level for block in document.blocks if block.kind == "heading" and not block.nested), default=None)


def embedded(document: Document, lines: Sequence[str], top_level: int) -> str:
    """Text that is safe inside a larger page: its headings start at `top_level`, and its last fence is closed."""
    lines = list(lines)
    shift = top_level - (top_heading_level(document) or top_level)
    for block in reversed(document.blocks):
        if block.kind == "heading" and not block.nested and shift:
            own = lines[block.start : max(block.end - 1, block.start + 1)]  # less a setext underline
            text = re.sub(r"^\s*#+ *", "", own[0]) if block.end - block.start == 1 else " ".join(own)
            lines[block.start : block.end] = [f"{'#' * min(block.level + shift, 6)} {text}"]
    text = whole(lines)
    last = document.blocks[-1] if document.blocks else None
    if last and last.unclosed and not last.nested and not text.endswith(f"\n{last.fence}"):
        text += f"\n{last.fence}"
    return text
