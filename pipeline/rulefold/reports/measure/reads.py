"""The files that an agent reads in each phase of a task, derived from the graph."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.model.graph import RuleGraph, Selection
from rulefold.model.ref import RuleRef
from rulefold.reports.scenarios import Scenario


class Reads(NamedTuple):
    """Paths in the build, for the two ways of loading rules."""

    progressive: list[str]
    """Through the layers: a router, indexes, and the pages of the selected rules."""
    full: list[str]
    """As whole handbooks."""


class ReadingModel:
    """An agent that selects just what a scenario expects. docs/measuring.md has a table of what it reads."""

    def __init__(self, build: Build, audit_skill: str | None = None) -> None:
        self.build = build
        self.catalog = build.catalog
        self.graph = RuleGraph(build.catalog)
        self.audit_skill = audit_skill

    def tokens(self, paths: Iterable[str]) -> int:
        return sum(self.build.tokens(path) for path in paths)

    def selection(self, scenario: Scenario) -> Selection:
        """What is selected when the task begins."""
        return self.graph.select(scenario.expected.rules, scenario.expected.skills)

    def one_load(self, scenario: Scenario) -> Reads:
        """What is read to implement the task."""
        entry_skill = scenario.expected.skills[0]
        return self._fresh_context(entry_skill, self.selection(scenario), scenario.read_in_full)

    def phases(self, scenario: Scenario) -> dict[str, Reads]:
        """What is read in each phase, by the phase's name. Only a task that grows has a `drift`."""
        phases = {"implementation": self.one_load(scenario)}
        first = final = self.selection(scenario)
        if drift := scenario.after_drift:
            final = self.graph.select([*first.rules, *drift.rules], [*first.skills, *drift.skills])
            phases["drift"] = self._drift(scenario, first, final)
        phases["audit"] = self._audit(scenario, final)
        phases["reviewer"] = Reads(self.pages(final.rules, in_full=set(final.rules)), self.handbooks(final.skills))
        return phases

    def all_handbooks(self, active: Collection[str] = ()) -> list[str]:
        """What a team that loads everything reads. Nobody loads the audit skill to write code, unless it is active."""
        return self.handbooks(name for name in self.catalog.skills if name != self.audit_skill or name in active)

    def handbooks(self, skills: Iterable[str]) -> list[str]:
        """Each skill's handbook, with the router that leads to it."""
        paths = []
        for name in skills:
            paths.append(layout.in_skill(name, layout.ROUTER))
            paths.append(layout.in_skill(name, self.catalog.skills[name].handbook))
        return paths

    def indexes(self, selection: Selection) -> list[str]:
        """The index of each active skill.

        Of a nested index, only the parts that hold a selected rule count: the least that an agent would open.
        """
        entries = [self.catalog.rules[ref] for ref in selection.rules]
        paths = []
        for name in selection.skills:
            paths.append(layout.in_skill(name, layout.INDEX))
            paths += [layout.in_skill(name, part.file) for part in self.catalog.skills[name].parts_leading_to(entries)]
        return paths

    def pages(self, refs: Iterable[RuleRef], in_full: Collection[str] = ()) -> list[str]:
        """The page that is read for each rule: its usual one, or the full rule for those in `in_full`."""
        paths: list[str] = []
        for ref in refs:
            entry = self.catalog.rules[ref]
            page = entry.page(layout.RULES) if ref in in_full else entry.page()
            paths += self.build.parts(page)
        return paths

    def _fresh_context(self, entry_skill: str, selection: Selection, in_full: Collection[str]) -> Reads:
        router = layout.in_skill(entry_skill, layout.ROUTER)
        return Reads(
            progressive=[router, *self.indexes(selection), *self.pages(selection.rules, in_full)],
            full=self.handbooks(selection.skills),
        )

    def _drift(self, scenario: Scenario, first: Selection, final: Selection) -> Reads:
        """Indexes are scanned again, while pages and handbooks that are already in context are not paid for twice."""
        new_rules = sorted(set(final.rules) - set(first.rules))
        new_skills = [name for name in final.skills if name not in first.skills]
        return Reads(
            progressive=[*self.indexes(final), *self.pages(new_rules, scenario.read_in_full)],
            full=self.handbooks(new_skills),
        )

    def _audit(self, scenario: Scenario, final: Selection) -> Reads:
        """The final selection is loaded anew, with all of the audit skill where there is one."""
        if not self.audit_skill:
            return self._fresh_context(scenario.expected.skills[0], final, scenario.read_in_full)
        audit_rules = [entry.ref for entry in self.catalog.skills[self.audit_skill].rules]
        audited = self.graph.select([*final.rules, *audit_rules], final.skills)
        return self._fresh_context(self.audit_skill, audited, scenario.read_in_full)
