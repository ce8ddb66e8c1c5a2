"""A build's routing without its text: what `routing.json` holds, and all that selection needs."""

import string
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

    @property
    def number(self) -> int:
        return code_number(self.code)

    def page(self, layer: str | None = None) -> str:
        """The path in the build of this rule's page; by default, the one read when it is selected."""
        layer = layer or (layout.RULES if self.read_in_full else layout.CONTRACTS)
        return f"{self.skill}/{layout.rule_page(layer, self.id)}"


def code_number(code: str) -> int:
    """A rule's place in its skill, from 1."""
    return int(code.lstrip(string.ascii_uppercase))


class IndexPart(Record, frozen=True):
    """A file of a nested index. It lists further parts, or else the rules from code `first` to `last`."""

    first: str
    last: str
    title: str
    condition: str
    parts: tuple["IndexPart", ...] = ()

    @property
    def codes(self) -> str:
        return self.first if self.first == self.last else f"{self.first}-{self.last}"

    @property
    def file(self) -> str:
        return f"{layout.INDEXES}/{self.codes}.md"

    def holds(self, entry: Entry) -> bool:
        return code_number(self.first) <= entry.number <= code_number(self.last)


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
    parts: tuple[IndexPart, ...] = ()
    """The sections of a nested index; none when the index is flat."""
    completion_at_top: bool = False

    def rules_at_top(self) -> list[Entry]:
        return [entry for entry in self.rules if not self.parts or self._is_at_top(entry)]

    def rules_in(self, part: IndexPart) -> list[Entry]:
        span = self.rules[code_number(part.first) - 1 : code_number(part.last)]
        return [entry for entry in span if not self._is_at_top(entry)]

    def all_parts(self) -> list[IndexPart]:
        found = list(self.parts)
        for part in found:  # it grows
            found += part.parts
        return found

    def parts_leading_to(self, entries: Iterable[Entry]) -> list[IndexPart]:
        listed = [entry for entry in entries if entry.skill == self.name and not self._is_at_top(entry)]
        return [part for part in self.all_parts() if any(map(part.holds, listed))]

    def _is_at_top(self, entry: Entry) -> bool:
        return self.completion_at_top and entry.required_on_completion


class Catalog:
    """Every routed skill of one build. Iteration gives the rules in index order."""

    def __init__(self, skills: Iterable[SkillRouting]) -> None:
        self.skills = {skill.name: skill for skill in sorted(skills, key=lambda skill: skill.name)}
        self.rules = {entry.ref: entry for skill in self.skills.values() for entry in skill.rules}

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.rules.values())
