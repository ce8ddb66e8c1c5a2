"""The proof that nothing was lost: source blocks are looked for, in order, in the finished pages."""

import re
from collections.abc import Iterable

from rulefold.diagnostics import Report
from rulefold.model import Block, Document

# Layers rewrite where links lead, and the level of headings. All else must survive.
_MAY_CHANGE = re.compile(r"""(?<=\]\()[^\n]{0,2000}?(?=\)|$)|(?<=\]:).*|(?:href|src)=["'][^"'\n]*|\[\[.{1,300}?\]\]""")


def missing_blocks(document: Document, blocks: Iterable[Block], page: str, start: int = 0) -> tuple[list[Block], int]:
    """The blocks that are not in `page` after `start`, and where the search ended."""
    linked = {link.line for link in document.links}
    missing = []
    for block in blocks:
        position = start
        for piece in _pieces(document, block, linked):
            position = page.find(piece, position)
            if position < 0:
                missing.append(block)
                break
            position += len(piece)
        else:
            start = position
    return missing, start


def check_page(
    document: Document, blocks: Iterable[Block], page: str, name: str, report: Report, start: int = 0
) -> int:
    missing, end = missing_blocks(document, blocks, page, start)
    for block in missing:
        hint = "This is a fault in rulefold; please report it with this block."
        report.error("lost-block", document.position(block.start), f"this block is missing from {name}", hint)
    return end


def _pieces(document: Document, block: Block, linked: set[int]) -> Iterable[str]:
    if block.kind == "heading":
        return _MAY_CHANGE.sub("\n", block.text).split()
    if linked.isdisjoint(range(block.start, block.end)):
        return ["\n".join(document.lines[block.start : block.end]).strip()]
    lines = document.lines[block.start : block.end]
    return [piece.strip() for line in lines for piece in _MAY_CHANGE.split(line)]
