"""The routing graph, and what follows from selecting a rule."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from msgspec import Struct

from rulefold.model.catalog import Catalog, Entry, SkillRouting
from rulefold.model.closure import closure
from rulefold.model.ref import RuleRef

Node = RuleRef | str
"""A rule, or a skill by its name."""

EdgeKind = Literal["requiresSelected", "reviewWith", "completion", "required", "conditional", "belongs"]
# An agent has to judge the other two kinds, `reviewWith` and `conditional`.
FOLLOWED_AUTOMATICALLY: frozenset[EdgeKind] = frozenset({"requiresSelected", "completion", "required", "belongs"})


class Selection(Struct, frozen=True):
    """Some chosen rules and skills, with all that they bring in. Everything is in index order."""

    skills: tuple[str, ...]
    rules: tuple[RuleRef, ...]
    causes: dict[Node, Node]
    """For each skill or rule that was not asked for, the skill or rule that brought it in."""
    review: dict[RuleRef, tuple[RuleRef, ...]]
    """Unselected rules to judge again, each with the selected rules that ask for it."""


class RuleGraph:
    """A catalog seen as a graph, whose nodes are its skills and its rules."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    @cached_property
    def edges(self) -> dict[Node, dict[Node, EdgeKind]]:
        """For each node, its targets and the kind of edge that leads to each."""
        edges: dict[Node, dict[Node, EdgeKind]] = {}
        for name, skill in self.catalog.skills.items():
            edges[name] = _edges_of_skill(skill)
        for entry in self.catalog:
            edges[entry.ref] = _edges_of_rule(entry)
        return edges

    def brought_by(self, node: Node) -> list[Node]:
        """What selecting this node selects too, in one step."""
        return [target for target, kind in self.edges.get(node, {}).items() if kind in FOLLOWED_AUTOMATICALLY]

    def select(self, rules: Iterable[RuleRef] = (), skills: Iterable[str] = ()) -> Selection:
        """Add required rules, the skills that they activate, required companions and completion rules.

        A disabled rule is passed over. No edge leads to one.
        """
        enabled = [ref for ref in rules if not self.catalog.rules[ref].disabled]
        reached = closure(sorted({*enabled, *skills}), self.brought_by)
        selected = self._in_index_order(reached)

        askers: dict[RuleRef, list[RuleRef]] = {}
        for ref in selected:
            for target in self.catalog.rules[ref].review_with:
                if target not in reached:
                    askers.setdefault(target, []).append(ref)

        return Selection(
            skills=tuple(name for name in self.catalog.skills if name in reached),
            rules=selected,
            causes={node: cause for node, cause in reached.items() if cause is not None},
            review={ref: tuple(askers[ref]) for ref in self._in_index_order(askers)},
        )

    def reason(self, cause: Node | None) -> str:
        """Why a rule is in a selection, in words, given what brought it in."""
        if cause is None:
            return "selected"
        if isinstance(cause, RuleRef):
            return f"required by {self.catalog.rules[cause].code}"
        return "on completion"

    def _in_index_order(self, nodes: Iterable[Node]) -> tuple[RuleRef, ...]:
        """The rules among some nodes."""
        refs = [RuleRef(node) for node in nodes if node in self._places]
        return tuple(sorted(refs, key=lambda ref: self._places[ref]))

    @cached_property
    def _places(self) -> dict[Node, int]:
        return {ref: place for place, ref in enumerate(self.catalog.rules)}


def _edges_of_skill(skill: SkillRouting) -> dict[Node, EdgeKind]:
    edges: dict[Node, EdgeKind] = {companion.skill: companion.mode for companion in skill.companions}
    for entry in skill.rules:
        if entry.required_on_completion:
            edges[entry.ref] = "completion"
    return edges


def _edges_of_rule(entry: Entry) -> dict[Node, EdgeKind]:
    edges: dict[Node, EdgeKind] = {entry.skill: "belongs"}
    for target in entry.requires_selected:
        edges[target] = "requiresSelected"
    for target in entry.review_with:
        edges[target] = "reviewWith"
    return edges
