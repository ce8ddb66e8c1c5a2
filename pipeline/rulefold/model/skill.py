"""A skill as its author wrote it: rules in sections, and the text around them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import Struct

from rulefold.base.diagnostics import Position
from rulefold.base.impact import Impact
from rulefold.model.catalog import Companion
from rulefold.model.closure import closure
from rulefold.model.delivery import Delivery
from rulefold.model.document import Document
from rulefold.model.fields import Fields
from rulefold.model.ref import RuleRef
from rulefold.model.rule import Rule
from rulefold.model.upstream import Upstream


class Section(Struct, frozen=True):
    """A group of rules, as `_sections.md` describes it."""

    title: str
    prefixes: tuple[str, ...] = ()
    """A rule whose id starts with one of these belongs here."""
    impact: Impact | None = None
    description: str = ""
    notes: Document | None = None


class WithdrawnRule(NamedTuple):
    """A rule that the team disabled, or replaced with one of its own."""

    source: str
    """Its path among the skill's sources."""
    by: Position
    """Where the team says so."""
    replacement: RuleRef | None = None


@dataclass(frozen=True)
class Skill:
    """One source folder, parsed. A rulebook is compiled. Any other skill has no rules, and is copied as it is."""

    name: str
    location: str
    """The folder as the user names it, for messages."""
    title: str
    description: str
    scope: str
    delivery: Delivery
    companions: tuple[Companion, ...]
    metadata: Fields
    why: str
    """Why it is compiled, or why not."""
    has_own_page: bool
    """Whether its author wrote a SKILL.md."""
    header: Mapping[str, Any]
    """The frontmatter of that page, less the name and the description."""
    header_yaml: str
    """The same keys as YAML, in which each value has the type that its author gave it."""
    needs_mending: bool
    """Whether the skill is only copied, yet gets new frontmatter, since agents would reject its own or an
    override changes it."""
    sections: tuple[Section, ...]
    rules: tuple[Rule, ...]
    guide: Document | None
    """The body of a hand-written SKILL.md."""
    introduction: Document | None
    closing: Document | None
    files: Mapping[str, bytes]
    """The whole source folder, since rules may link to any file in it."""
    executable: frozenset[str]
    """The paths in `files` that have the executable bit."""
    upstream: Upstream | None
    """None for the team's own."""
    inputs: frozenset[str]
    """The paths in `files` that were compiled."""
    withdrawn: Mapping[str, WithdrawnRule]
    """By id. They are not among `rules`."""
    package: str = ""
    """The folder of the monorepo's package in which alone it holds. It is empty for a skill of the root."""
    namesake: str = ""
    """The name that its author gave it, if another skill has that too."""
    is_personal: bool = False
    """Whether it is one person's, for every project. The commands that read a project's rules do not know it."""

    @property
    def background(self) -> list[Document]:
        """The text that stands outside the rules, in order."""
        parts = [self.introduction, *(section.notes for section in self.sections), self.closing]
        return [part for part in parts if part]


def reachable_skills(skills: Iterable[Skill]) -> dict[str, set[str]]:
    """For each skill: itself, and the skills that its companions of either mode lead to, directly or not."""
    companions = {skill.name: [companion.skill for companion in skill.companions] for skill in skills}
    return {name: set(closure([name], lambda other: companions.get(other, ()))) for name in companions}
