"""Cut an instruction file into the items that a plan decides on: paragraphs, list items and table rows."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rulefold.markdown.blocks import tokenize
from rulefold.model.document import Document

ItemKind = Literal["paragraph", "code", "bullet", "step", "row", "heading", "document"]
FrameKind = Literal["heading", "lead-in", "table head"]

_TABLE_HEAD_LINES = 2
_LEAD_IN = re.compile(
    r"""(?isx)
      .*[:：][*_]*                                             # it ends with a colon,
    | (\*\*|__)[^*\n]+\1                                      # is all bold,
    | .*\b(?:following|as\ follows|these|below)\b[^.]*\.?     # points ahead in its last sentence,
    | [^.]{0,60}\b(?:this|avoid|forbidden|not\ allowed)[.!*_]*  # or is as short as "Never do this."
    """
)


class Frame(NamedTuple):
    """Lines that give the items below them their meaning. They go wherever one of those items goes."""

    kind: FrameKind
    lines: range
    text: str
    level: int = 0
    """Of a heading."""


@dataclass(frozen=True)
class PlanItem:
    """The smallest piece of text that can move, or a whole document that is imported with `@`."""

    file: str
    lines: range
    """Counted from 0. For a document, the line that imports it."""
    kind: ItemKind
    text: str
    frames: tuple[Frame, ...] = ()
    group: int = 0
    """The first line of the list or table that holds it."""
    document: str = ""
    number: int = 0
    """Its name in a plan."""
    fixed: str = ""
    """Why no plan can move it."""

    @property
    def headings(self) -> list[Frame]:
        return [frame for frame in self.frames if frame.kind == "heading"]

    @property
    def fingerprint(self) -> str:
        """What tells this item again in a later run, wherever it then stands."""
        return f"{zlib.crc32((self.document or self.text).encode()):08x}"

    @property
    def place(self) -> str:
        return self.document or f"{self.file}:{self.lines.start + 1}"


class _TopBlock(NamedTuple):
    """A block that stands in no other, with the lines of its items if it is a list."""

    type: str
    lines: range
    level: int
    children: list[range]


def cut_into_items(document: Document) -> list[PlanItem]:
    """The items in their order. Comments, horizontal rules and link definitions are none, and never move."""
    blocks = [block for block in _top_blocks(document) if not _is_comment(block, document)]
    return _ItemCutter(document, blocks).run()


def is_title(frame: Frame, document: Document) -> bool:
    """Whether a frame is a top heading with which its file opens."""
    if frame.level != 1:
        return False
    return frame.lines.start == next(block.start for block in document.blocks if block.kind == "heading")


@dataclass
class _ItemCutter:
    document: Document
    blocks: list[_TopBlock]
    headings: list[Frame] = field(default_factory=list)
    items: list[PlanItem] = field(default_factory=list)

    def run(self) -> list[PlanItem]:
        lead_in: tuple[Frame, ...] = ()
        for index, block in enumerate(self.blocks):
            following = self.blocks[index + 1] if index + 1 < len(self.blocks) else None
            if block.type == "heading":
                self._enter_section(block, following)
            elif self._leads_in(block, following):
                lead_in = (Frame("lead-in", block.lines, self._text(block.lines)),)
                continue
            elif block.type in ("bullet_list", "ordered_list"):
                for lines in block.children:
                    self._add(lines, "bullet" if block.type == "bullet_list" else "step", lead_in, block.lines.start)
            elif block.type == "table":
                self._add_rows(block, lead_in)
            elif block.type in ("fence", "code_block"):
                self._add_code(block, self.blocks[index - 1] if index else None)
            elif block.type not in ("hr", "definition"):
                self._add(block.lines, "paragraph")
            lead_in = ()
        return self.items

    def _enter_section(self, heading: _TopBlock, following: _TopBlock | None) -> None:
        """A heading with nothing under it may be a rule by itself, so it is an item."""
        self.headings = [frame for frame in self.headings if frame.level < heading.level]
        if following is None or (following.type == "heading" and following.level <= heading.level):
            self._add(heading.lines, "heading")
        else:
            title = self.document.lines[heading.lines.start].strip("# \t")
            self.headings.append(Frame("heading", heading.lines, title, heading.level))

    def _leads_in(self, block: _TopBlock, following: _TopBlock | None) -> bool:
        if block.type != "paragraph" or following is None:
            return False
        has_rows = following.type == "table" and len(following.lines) > _TABLE_HEAD_LINES
        return (has_rows or bool(following.children)) and bool(_LEAD_IN.fullmatch(self._text(block.lines).strip()))

    def _add_rows(self, table: _TopBlock, lead_in: tuple[Frame, ...]) -> None:
        head, rows = table.lines[:_TABLE_HEAD_LINES], table.lines[_TABLE_HEAD_LINES:]
        frames = (*lead_in, Frame("table head", head, self._text(head)))
        for line in rows:
            self._add(range(line, line + 1), "row", frames, table.lines.start)
        if not rows:
            self._add(table.lines, "paragraph")

    def _add_code(self, code: _TopBlock, previous: _TopBlock | None) -> None:
        """Code belongs to the paragraph, list item or code that it follows."""
        if previous and self.items and self.items[-1].lines.stop == previous.lines.stop and previous.type != "table":
            last = self.items.pop()
            lines = range(last.lines.start, code.lines.stop)
            self.items.append(PlanItem(last.file, lines, last.kind, self._text(lines), last.frames, last.group))
        else:
            self._add(code.lines, "code")

    def _add(self, lines: range, kind: ItemKind, frames: Sequence[Frame] = (), group: int | None = None) -> None:
        first_line = lines.start if group is None else group
        item = PlanItem(self.document.path, lines, kind, self._text(lines), (*self.headings, *frames), first_line)
        self.items.append(item)

    def _text(self, lines: range) -> str:
        return "\n".join(self.document.lines[lines.start : lines.stop])


def _top_blocks(document: Document) -> list[_TopBlock]:
    blocks: list[_TopBlock] = []
    for token in tokenize("\n".join(document.lines), document.at):
        if not token.map:
            continue
        start, end = token.map
        while end > start + 1 and not document.lines[end - 1].strip():
            end -= 1
        if token.level == 0:
            level = int(token.tag[1]) if token.type == "heading_open" else 0
            blocks.append(_TopBlock(token.type.removesuffix("_open"), range(start, end), level, []))
        elif token.level == 1 and token.type == "list_item_open":
            blocks[-1].children.append(range(start, end))
    return blocks


def _is_comment(block: _TopBlock, document: Document) -> bool:
    first, last = document.lines[block.lines[0]], document.lines[block.lines[-1]]
    return block.type == "html_block" and first.lstrip().startswith("<!--") and last.rstrip().endswith("-->")
