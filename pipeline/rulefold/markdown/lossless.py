"""The proof that nothing was lost: source blocks are looked for, in order, in the finished pages."""

from collections.abc import Iterable, Iterator, Mapping

from rulefold.base.diagnostics import Report
from rulefold.model.document import Block, Document, Link


def check_page(
    document: Document, blocks: Iterable[Block], page: str, name: str, report: Report, start: int = 0
) -> int:
    """Report each of these blocks that is not in the page called `name`, in order and after `start`.

    Returns where the last one ended, so that the next document of the same page can go on from there.
    """
    links_by_line: dict[int, list[Link]] = {}
    for link in document.links:
        links_by_line.setdefault(link.line, []).append(link)

    position = start
    for block in blocks:
        end = _find_in_order(_pieces(document, block, links_by_line), page, position)
        if end is None:
            hint = "This is a fault in rulefold; please report it with this block."
            report.error("lost-block", document.position(block.start), f"this block is missing from {name}", hint)
        else:
            position = end
    return position


def _find_in_order(pieces: Iterable[str], page: str, position: int) -> int | None:
    """Where the last piece ends, or None when one is missing."""
    for piece in pieces:
        found = page.find(piece, position)
        if found < 0:
            return None
        position = found + len(piece)
    return position


def _pieces(document: Document, block: Block, links_by_line: Mapping[int, list[Link]]) -> Iterator[str]:
    """What must survive of a block: all but where its links lead and, for a heading, its level."""
    numbers = range(block.start, block.end)
    is_heading = block.kind == "heading"
    if not is_heading and not any(number in links_by_line for number in numbers):
        yield "\n".join(document.lines[block.start : block.end]).strip()
        return

    if is_heading and len(numbers) > 1:
        numbers = numbers[:-1]  # the underline only gives the level
    for number in numbers:
        line = document.lines[number]
        column = len(line) - len(line.lstrip().lstrip("#")) if is_heading else 0
        for link in links_by_line.get(number, ()):
            yield line[column : link.start].strip()
            column = link.end
        yield line[column:].strip()
