"""A build's routing without its text: what `routing.json` holds, and all that selection needs."""

import string
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

from rulefold.base.formats import Record
from rulefold.base.impact import Impact
from rulefold.model import layout
from rulefold.model.closure import closure
from rulefold.model.code_pattern import CodePattern
from rulefold.model.ref import RuleRef


class Companion(Record, frozen=True):
    """Another skill that goes with this one: always, or when a condition holds."""

    skill: str
    mode: Literal["required", "conditional"]
    applies_when: str = ""


class Entry(Record, frozen=True):
    """One rule as the index knows it: its code, its condition and its edges."""

    ref: RuleRef
    code: str
    title: str
    impact: Impact
    applies_when: str
    section: str = ""
    read_in_full: bool = False
    required_on_completion: bool = False
    requires_selected: tuple[RuleRef, ...] = ()
    review_with: tuple[RuleRef, ...] = ()
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    disabled: bool = False
    """Whether no agent gets the rule. It keeps its code, so that the other codes stay still, and is offered nowhere."""
    replaces: tuple[RuleRef, ...] = ()
    """Rules of other skills that are gone from the build. Their names lead here."""
    when_code: tuple[CodePattern, ...] = ()
    violated_by: tuple[CodePattern, ...] = ()

    @property
    def skill(self) -> str:
        return self.ref.skill

    @property
    def id(self) -> str:
        return self.ref.id

    @property
    def number(self) -> int:
        return code_number(self.code)

    def page(self, layer: str | None = None) -> str:
        """The path in the build of this rule's page. By default, it is the one read when the rule is selected."""
        if layer is None:
            layer = layout.RULES if self.read_in_full else layout.CONTRACTS
        return layout.in_skill(self.skill, layout.rule_page(layer, self.id))


def code_number(code: str) -> int:
    """A rule's place in its skill, counted from 1: 12 for the code `R12`."""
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
    """One skill's `routing.json`."""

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
    """The sections of a nested index. A flat index has none."""
    completion_at_top: bool = False
    """Whether a nested index lists the completion rules in its top file, and not in their parts."""
    manual_only: bool = False
    """Whether the skill is offered only to an agent that names it."""

    def enabled_rules(self) -> list[Entry]:
        """The rules that can be selected."""
        return [entry for entry in self.rules if not entry.disabled]

    def rules_at_top(self) -> list[Entry]:
        """The rules that the top file of the index lists."""
        if not self.parts:
            return self.enabled_rules()
        return [entry for entry in self.rules if self._is_at_top(entry)]

    def rules_in(self, part: IndexPart) -> list[Entry]:
        """The rules that a part lists, itself or through its own parts."""
        span = self.rules[code_number(part.first) - 1 : code_number(part.last)]
        return [entry for entry in span if not entry.disabled and not self._is_at_top(entry)]

    def all_parts(self) -> list[IndexPart]:
        """The parts of every level, the upper ones first."""
        return list(closure(self.parts, lambda part: part.parts))

    def parts_leading_to(self, entries: Iterable[Entry]) -> list[IndexPart]:
        """The parts that an agent has to open to find these rules."""
        listed = [entry for entry in entries if entry.skill == self.name and not self._is_at_top(entry)]

        def holding_one(parts: Iterable[IndexPart]) -> list[IndexPart]:
            return [part for part in parts if any(part.holds(entry) for entry in listed)]

        return list(closure(holding_one(self.parts), lambda part: holding_one(part.parts)))

    def _is_at_top(self, entry: Entry) -> bool:
        return self.completion_at_top and entry.required_on_completion


class Catalog:
    """Every skill of one build that has rules. Iteration gives the rules in index order."""

    def __init__(self, routings: Iterable[SkillRouting]) -> None:
        self.skills = {routing.name: routing for routing in sorted(routings, key=lambda routing: routing.name)}

    @cached_property
    def rules(self) -> dict[RuleRef, Entry]:
        return {entry.ref: entry for skill in self.skills.values() for entry in skill.rules}

    def offered_skills(self) -> list[str]:
        """The skills that an agent is shown when it names none."""
        return [name for name, skill in self.skills.items() if not skill.manual_only and skill.enabled_rules()]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.rules.values())
