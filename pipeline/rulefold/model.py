"""Handbooks as their authors wrote them, with source positions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

from rulefold.catalog import Companion
from rulefold.diagnostics import Position
from rulefold.impact import Impact

BlockKind = Literal["heading", "paragraph", "code", "html", "table", "rule", "definition"]


class Block(NamedTuple):
    """A leaf of the Markdown tree. Lines count from 0 within the document; `end` is exclusive."""

    kind: BlockKind
    start: int
    end: int
    text: str
    root: int
    """The first line of the top-level block (a list, a quote, or itself) that holds it."""
    nested: bool = False
    level: int = 0
    fence: str = ""
    language: str = ""
    unclosed: bool = False


class Link(NamedTuple):
    """A link's destination, and the columns that it takes up."""

    line: int
    start: int
    end: int
    destination: str
    wiki: bool = False


@dataclass(frozen=True)
class Document:
    path: str
    """Relative to the skill's folder; links resolve from here."""
    at: Position
    lines: tuple[str, ...]
    blocks: tuple[Block, ...]
    links: tuple[Link, ...]

    def position(self, line: int) -> Position:
        return Position(self.at.file, self.at.line + line)


class Role(Enum):
    """What a block is to its rule, and so what the contract does with it."""

    PROSE = auto()
    SHORT_CODE = auto()
    LONG_CODE = auto()
    EXAMPLE = auto()
    LABEL = auto()
    REFERENCE = auto()
    DIRECTIVE = auto()

    @property
    def in_contract(self) -> bool:
        return self in (Role.PROSE, Role.SHORT_CODE)


@dataclass(frozen=True)
class Fields:
    """Frontmatter: values under their usual keys, and where each key stands."""

    at: Position
    values: Mapping[str, Any] = field(default_factory=dict)
    lines: Mapping[str, int] = field(default_factory=dict)

    def position(self, key: str) -> Position:
        return Position(self.at.file, self.lines.get(key, self.at.line))


@dataclass(frozen=True)
class Section:
    title: str
    prefixes: tuple[str, ...] = ()
    impact: Impact | None = None
    description: str = ""
    notes: Document | None = None


Load = Literal["skill", "always", "lazy", "never"]
Subject = Literal["command", "path", "prompt"]


@dataclass(frozen=True)
class Delivery:
    load: Mapping[str, Load]
    """For every agent."""
    paths: tuple[str, ...] = ()
    intent: tuple[str, ...] = ()
    sections: Mapping[str, str] = field(default_factory=dict)
    """By agent: the heading that the rule is inlined under."""
    route: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Guard:
    subject: Subject
    tools: tuple[str, ...]
    pattern: str
    literal: str
    """Text that every match holds."""
    action: Literal["deny", "remind"]
    message: str
    matches: tuple[str, ...]
    passes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    title: str
    impact: Impact
    section: str
    applies_when: str
    requires_selected: tuple[str, ...]
    review_with: tuple[str, ...]
    required_on_completion: bool
    read_in_full: bool
    tags: tuple[str, ...]
    paths: tuple[str, ...]
    """Its own; `delivery` has its skill's as the default."""
    delivery: Delivery
    guards: tuple[Guard, ...]
    fields: Fields
    body: Document
    roles: tuple[Role, ...]
    """One for each block of the body."""


@dataclass(frozen=True)
class Skill:
    name: str
    location: str
    title: str
    description: str
    scope: str
    delivery: Delivery
    companions: tuple[Companion, ...]
    metadata: Fields
    header: Mapping[str, Any]
    """Keys of a hand-written SKILL.md that the router passes on, such as `license`."""
    has_valid_header: bool
    sections: tuple[Section, ...]
    rules: tuple[Rule, ...]
    guide: Document | None
    introduction: Document | None
    closing: Document | None
    files: Mapping[str, bytes]
    """The source folder, for what rules link to. A skill without rules is this alone."""
    inputs: frozenset[str]
    """The paths in `files` that were compiled."""

    @property
    def background(self) -> list[Document]:
        """The text that stands outside the rules, in order."""
        parts = (self.introduction, *(section.notes for section in self.sections), self.closing)
        return [part for part in parts if part]
