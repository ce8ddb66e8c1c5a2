"""The files that an agent reads in each phase of a task, derived from the graph."""

from collections.abc import Collection, Container, Iterable
from itertools import count, takewhile
from typing import NamedTuple

from rulefold.model import layout
from rulefold.model.catalog import Catalog
from rulefold.model.graph import RuleGraph, Selection
from rulefold.model.manifest import Manifest
from rulefold.model.ref import RuleRef
from rulefold.reports.scenarios import Scenario


class Reads(NamedTuple):
    """Paths in the build, for the two ways of loading rules."""

    progressive: list[str]
    full: list[str]


class ReadingModel:
    def __init__(self, catalog: Catalog, audit_skill: str | None, files: Container[str]) -> None:
        self.files = files
        self.catalog = catalog
        self.graph = RuleGraph(catalog)
        self.audit_skill = audit_skill

    def phases(self, scenario: Scenario) -> dict[str, Reads]:
        entry = scenario.expected.skills[0]
        first = self.graph.select(scenario.expected.rules, scenario.expected.skills)
        phases = {"implementation": self._fresh_context(entry, first, scenario.read_in_full)}

        final = first
        if drift := scenario.after_drift:
            final = self.graph.select([*first.rules, *drift.rules], [*first.skills, *drift.skills])
            new_rules = sorted({*final.rules} - {*first.rules})
            # Indexes are scanned again, while handbooks already in context are not paid for twice.
            phases["drift"] = Reads(
                [*self.indexes(final), *self.pages(new_rules, scenario.read_in_full)],
                self.handbooks(name for name in final.skills if name not in first.skills),
            )

        audited = final
        if self.audit_skill:
            own = [rule.ref for rule in self.catalog.skills[self.audit_skill].rules]
            audited = self.graph.select([*final.rules, *own], final.skills)
        phases["audit"] = self._fresh_context(self.audit_skill or entry, audited, scenario.read_in_full)
        phases["reviewer"] = Reads(self.pages(final.rules, in_full={*final.rules}), self.handbooks(final.skills))
        return phases

    def all_handbooks(self, active: Collection[str] = ()) -> list[str]:
        """What a team that loads everything pays. The audit skill is not loaded for writing code."""
        return self.handbooks(name for name in self.catalog.skills if name != self.audit_skill or name in active)

    def handbooks(self, skills: Iterable[str]) -> list[str]:
        return [f"{name}/{page}" for name in skills for page in (layout.ROUTER, self.catalog.skills[name].handbook)]

    def indexes(self, selection: Selection) -> list[str]:
        """Of a nested index, the sections that hold a selected rule: the least that an agent would open."""
        entries = [self.catalog.rules[ref] for ref in selection.rules]
        return [
            f"{name}/{file}"
            for name in selection.skills
            for file in (layout.INDEX, *(part.file for part in self.catalog.skills[name].parts_leading_to(entries)))
        ]

    def pages(self, refs: Iterable[RuleRef], in_full: Collection[str] = ()) -> list[str]:
        paths = (self.catalog.rules[ref].page(layout.RULES if ref in in_full else None) for ref in refs)
        return [part for path in paths for part in self._parts(path)]

    def _parts(self, path: str) -> Iterable[str]:
        return takewhile(self.files.__contains__, (layout.page_part(path, number) for number in count(1)))

    def _fresh_context(self, entry: str, selection: Selection, in_full: Collection[str]) -> Reads:
        return Reads(
            [f"{entry}/{layout.ROUTER}", *self.indexes(selection), *self.pages(selection.rules, in_full)],
            self.handbooks(selection.skills),
        )


def tokens_of(paths: Iterable[str], manifest: Manifest) -> int:
    return sum(manifest.files[path].tokens for path in paths)
