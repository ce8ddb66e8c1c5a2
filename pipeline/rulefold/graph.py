"""The routing graph, and what follows from selecting a rule."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import networkx as nx

from rulefold.catalog import Catalog

Kind = Literal["requiresSelected", "reviewWith", "completion", "required", "conditional", "belongs"]
# Following one of these is automatic. `reviewWith` and conditional companions take judgement.
_BINDING: frozenset[Kind] = frozenset({"requiresSelected", "completion", "required", "belongs"})


@dataclass(frozen=True)
class Selection:
    """A selection closed over the graph. Everything is in index order."""

    skills: tuple[str, ...]
    rules: tuple[str, ...]
    causes: dict[str, str]
    """For each skill or rule that was not asked for, the skill or rule that brought it in."""
    review: dict[str, tuple[str, ...]]
    """Unselected rules to judge again, each with the selected rules that ask for it."""


class RuleGraph:
    """Nodes are skill names and rule refs; each edge has a `kind`."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self.graph.add_nodes_from([*catalog.skills, *catalog.rules])
        for skill in catalog.skills.values():
            for companion in skill.companions:
                self.graph.add_edge(skill.name, companion.skill, kind=companion.mode)
        for rule in catalog:
            self.graph.add_edge(rule.ref, rule.skill, kind="belongs")
            self.graph.add_edges_from(((rule.ref, to) for to in rule.requires_selected), kind="requiresSelected")
            self.graph.add_edges_from(((rule.ref, to) for to in rule.review_with), kind="reviewWith")
            if rule.required_on_completion:
                self.graph.add_edge(rule.skill, rule.ref, kind="completion")

    def brought_by(self, node: str) -> list[str]:
        return [target for target, edge in self.graph[node].items() if edge["kind"] in _BINDING]

    def select(self, rules: Iterable[str] = (), skills: Iterable[str] = ()) -> Selection:
        """Add required rules, the skills that they activate, required companions and completion rules."""
        waiting = deque(sorted({*rules, *skills}))
        reached = set(waiting)
        causes: dict[str, str] = {}
        while waiting:
            node = waiting.popleft()
            for target in self.brought_by(node):
                if target not in reached:
                    reached.add(target)
                    causes[target] = node
                    waiting.append(target)

        selected = tuple(ref for ref in self.catalog.rules if ref in reached)
        askers: dict[str, list[str]] = {}
        for ref in selected:
            for target in self.catalog.rules[ref].review_with:
                if target not in reached:
                    askers.setdefault(target, []).append(ref)
        return Selection(
            skills=tuple(name for name in self.catalog.skills if name in reached),
            rules=selected,
            causes=causes,
            review={ref: tuple(askers[ref]) for ref in self.catalog.rules if ref in askers},
        )
