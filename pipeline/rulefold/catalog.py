"""A build's routing without its text: what `routing.json` holds, and all that selection needs."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from rulefold import layout
from rulefold.impact import Impact


class Record(Struct, frozen=True, rename="camel", omit_defaults=True):
    """A value that is stored as JSON."""


class Companion(Record, frozen=True):
    skill: str
    mode: Literal["required", "conditional"]
    applies_when: str = ""


class Entry(Record, frozen=True):
    """One rule's routing. Edges are full refs, `skill/rule-id`."""

    ref: str
    code: str
    title: str
    impact: Impact
    applies_when: str
    section: str = ""
    read_in_full: bool = False
    required_on_completion: bool = False
    requires_selected: tuple[str, ...] = ()
    review_with: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()

    @property
    def skill(self) -> str:
        return self.ref.partition("/")[0]

    @property
    def id(self) -> str:
        return self.ref.partition("/")[2]

    def page(self, layer: str | None = None) -> str:
        """The path in the build of this rule's page; by default, the one read when it is selected."""
        layer = layer or (layout.RULES if self.read_in_full else layout.CONTRACTS)
        return f"{self.skill}/{layout.rule_page(layer, self.id)}"


class SkillRouting(Record, frozen=True):
    format: Literal[1]
    name: str
    title: str
    description: str
    digest: str
    handbook: str
    rules: tuple[Entry, ...]
    scope: str = ""
    paths: tuple[str, ...] = ()
    companions: tuple[Companion, ...] = ()


class Catalog:
    """Every routed skill of one build. Iteration gives the rules in index order."""

    def __init__(self, skills: Iterable[SkillRouting]) -> None:
        self.skills = {skill.name: skill for skill in sorted(skills, key=lambda skill: skill.name)}
        self.rules = {entry.ref: entry for skill in self.skills.values() for entry in skill.rules}

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.rules.values())
