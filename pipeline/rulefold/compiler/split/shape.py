"""The structure that a handbook's author gave it: a title, topics under headings, and list items."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from rulefold.markdown.blocks import tokenize
from rulefold.markdown.titles import heading_title, topic_headings
from rulefold.model.document import Block, Document

SplitLevel = int | Literal["list"]
"""What a rule is in a handbook: a heading of this level, or a list item."""

PartKind = Literal["matter", "section", "rule"]
"""As in a book, matter is what stands before and after the content: a preface, the credits, a licence."""

# The usual titles of such matter, in the languages in which handbooks are most often written.
MATTER_TITLE = re.compile(
    r"(?i)(?:table of )?contents|toc|abstract|introduction|preface|foreword|about(?: this \w+)?"
    r"|contribut(?:ors|ing)|authors|maintainers|credits|acknowledge?ments?|licen[cs]e|translations?"
    r"|references|resources|further reading|bibliography|changelog|amendments|in the wild"
    r"|目录|目次|목차|介绍|简介|前言|はじめに|소개|índice|introdução|introducción|tradução|traduções|参考资料|许可证"
)
_ITEM_MARKER = re.compile(r"\s*\S+ {0,4}")  # a bullet or a number, with the spaces around it


@dataclass(frozen=True)
class Part:
    """A run of a handbook's lines that is one rule, a section's own text, or matter."""

    kind: PartKind
    start: int
    body: int
    """The first line after its heading. A list item has no heading, so there it is the item's first line."""
    end: int
    title: str = ""
    section: str = ""
    name: str = ""
    """An id that the author gave it, as an anchor."""
    indent: int = 0
    """For a list item, the column of its text."""

    @property
    def is_list_item(self) -> bool:
        return self.indent > 0


@dataclass(frozen=True)
class HeadedPart:
    """A heading, and the blocks up to the next heading at which the handbook is cut."""

    heading: Block
    blocks: list[Block]
    end: int

    @property
    def title(self) -> str:
        return heading_title(self.heading.text)

    @property
    def level(self) -> int:
        return self.heading.level

    def as_part(self, kind: PartKind, section: str = "") -> Part:
        return Part(kind, self.heading.start, self.heading.end, self.end, self.title, section)


class OuterItem(NamedTuple):
    """An item of a list that stands in no other list or quote."""

    start: int
    indent: int
    """The column of its text."""
    blocks: list[Block]

    @property
    def opening(self) -> Block:
        return self.blocks[0]


def has_words(text: str) -> bool:
    return re.search(r"\w", text) is not None


def has_code(blocks: Sequence[Block]) -> bool:
    return any(block.kind == "code" for block in blocks)


def title_heading(document: Document) -> Block | None:
    """The opening `#` heading, unless `#` is how this handbook marks its rules or sections."""
    headings = topic_headings(document)
    top_headings = [heading for heading in headings if heading.level == 1 and has_words(heading.text)]
    if len(top_headings) == 1 and top_headings[0] is headings[0]:
        return headings[0]
    return None


def topics_under(headings: Sequence[Block], document: Document) -> list[HeadedPart]:
    """A topic for each of these headings. Text above the first one is in none."""
    spans = pairwise([*(heading.start for heading in headings), len(document.lines)])
    topics = {start: HeadedPart(heading, [], end) for heading, (start, end) in zip(headings, spans, strict=True)}
    current = None
    for block in document.blocks:
        if block.start in topics:
            current = topics[block.start]
        elif current:
            current.blocks.append(block)
    return list(topics.values())


def outer_items(document: Document) -> list[OuterItem]:
    # A document keeps only the leaves of the tree, so the parser is asked where each item starts and ends.
    item_start_by_line: dict[int, int] = {}
    for token in tokenize("\n".join(document.lines), document.at):
        if token.type == "list_item_open" and token.level == 1 and token.map:
            first, end = token.map
            item_start_by_line.update(dict.fromkeys(range(first, end), first))

    items = []
    for start, blocks in groupby(document.blocks, lambda block: item_start_by_line.get(block.start)):
        if start is not None:
            marker = _ITEM_MARKER.findall(document.lines[start])[0]
            items.append(OuterItem(start, len(marker), list(blocks)))
    return items
