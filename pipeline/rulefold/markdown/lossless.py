"""The proof that nothing was lost: source blocks are looked for, in order, in the finished pages."""

import re
from collections.abc import Iterable, Iterator, Mapping

from rulefold.base.diagnostics import Report
from rulefold.model.document import Block, Document, Link


def missing_blocks(document: Document, blocks: Iterable[Block], page: str, start: int = 0) -> tuple[list[Block], int]:
    """The blocks that are not in `page` after `start`, and where the search ended."""
    links: dict[int, list[Link]] = {}
    for link in document.links:
        links.setdefault(link.line, []).append(link)
    missing = []
    for block in blocks:
        position = start
        for piece in _pieces(document, block, links):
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


def _pieces(document: Document, block: Block, links: Mapping[int, list[Link]]) -> Iterator[str]:
    """What must survive of a block: all but where its links lead and, for a heading, its level."""
    numbers = range(block.start, block.end)
    if block.kind != "heading" and not any(number in links for number in numbers):
        yield "\n".join(document.lines[block.start : block.end]).strip()
        return
    is_underlined = block.kind == "heading" and len(numbers) > 1
    for number in numbers[:-1] if is_underlined else numbers:
        line = document.lines[number]
        column = len(re.findall(r"^\s*#*", line)[0]) if block.kind == "heading" else 0
        for link in links.get(number, ()):
            yield line[column : link.start].strip()
            column = link.end
        yield line[column:].strip()
