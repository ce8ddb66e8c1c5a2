"""Where a document's links stand. markdown-it gives no columns for inline markup, and rewriting a link needs them."""

import re
from collections.abc import Iterator, Sequence

from rulefold.model.document import Block, Link

INLINE_CODE = r"(?P<ticks>`++).{1,500}?(?<!`)(?P=ticks)(?!`)"
"""A pattern for a code span. Listed first among alternatives, it steps over text that only looks like markup."""

_MAY_HOLD_A_LINK = re.compile(r"\]|href=|src=")
_CODE_OR_LINK = re.compile(
    rf"(?<![`\\]){INLINE_CODE}"
    r"""
    # [text](destination "title")
    | (?<=\]\()\ *+(?P<inline><[^<>]{1,2000}+>|(?:[^\s()]|\([^\s()]{0,200}+\)){1,2000}+)(?=\ *+\)|\ ++["'(])
    # [label]: destination "title", but not a footnote
    | ^[ >]*+\[(?!\^)[^\]]++\]:\ *+(?P<definition><[^<>]++>|\S++)(?=\s*+$|\ ++["'(])
    # href="destination"
    | \b(?:href|src)=["'](?P<attribute>[^"']{1,2000}+)
    # [[destination]]
    | \[\[(?P<wiki>[^\[\]]{1,300}+)\]\]
    """,
    re.VERBOSE,
)


def find_links(blocks: Sequence[Block], lines: Sequence[str]) -> Iterator[Link]:
    """Every link outside code, in order."""
    for block in blocks:
        if block.kind != "code" and _MAY_HOLD_A_LINK.search(block.text):
            for number in range(block.start, block.end):
                yield from _links_in_line(lines[number], number)


def _links_in_line(line: str, number: int) -> Iterator[Link]:
    for match in _CODE_OR_LINK.finditer(line):
        form = match.lastgroup
        if form == "wiki":
            yield Link(number, *match.span(), match[form], wiki=True)
        elif form and form != "ticks":
            yield Link(number, *match.span(form), match[form].strip("<>"))
