"""A Markdown text as lines, blocks and links, with its place in the sources."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple

from rulefold.base.diagnostics import Position

BlockKind = Literal["heading", "paragraph", "code", "html", "table", "rule", "definition"]


class Block(NamedTuple):
    """A leaf of the Markdown tree. Lines count from 0 within the document, and `end` is exclusive."""

    kind: BlockKind
    start: int
    end: int
    text: str
    root: int
    """The first line of the top-level block (a list, a quote, or itself) that holds it."""
    nested: bool = False
    """Whether it stands inside a list or a quote."""
    level: int = 0
    """Of a heading."""
    fence: str = ""
    language: str = ""
    unclosed: bool = False


class Link(NamedTuple):
    """A link's destination, and the columns of its line that the destination takes up."""

    line: int
    start: int
    end: int
    destination: str
    wiki: bool = False


@dataclass(frozen=True)
class Document:
    """A parsed Markdown text. Its lines are kept as written, so that pages can be cut from them."""

    path: str
    """Relative to the skill's folder. Links resolve from here."""
    at: Position
    lines: tuple[str, ...]
    blocks: tuple[Block, ...]
    links: tuple[Link, ...]

    def position(self, line: int) -> Position:
        return Position(self.at.file, self.at.line + line)

    def outer_headings(self) -> list[Block]:
        """The headings that stand in no list or quote."""
        return [block for block in self.blocks if block.kind == "heading" and not block.nested]

    def relinked(self, replacement: Callable[[Link], str | None]) -> tuple[str, ...]:
        """The lines, with `replacement(link)` in the columns of each link. Where that is None, the link stays."""
        if not self.links:
            return self.lines
        lines = list(self.lines)
        for link in reversed(self.links):  # from the end, so that the columns of the other links stay true
            text = replacement(link)
            if text is not None:
                line = lines[link.line]
                lines[link.line] = line[: link.start] + text + line[link.end :]
        return tuple(lines)


class Role(Enum):
    """What a block is to its rule, and so what the contract does with it."""

    PROSE = auto()  # stays
    SHORT_CODE = auto()  # unlabelled, and often the rule itself: it stays
    LONG_CODE = auto()  # unlabelled: a link to the full rule takes its place
    EXAMPLE = auto()  # goes
    LABEL = auto()  # such as "Incorrect:"; it goes with its example
    REFERENCE = auto()  # only web links: it goes
    DIRECTIVE = auto()  # a comment such as `<!-- keep -->`: it goes

    @property
    def in_contract(self) -> bool:
        return self in (Role.PROSE, Role.SHORT_CODE)
