"""The routing graph for people: as Mermaid, as DOT or as data."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from rulefold.model.catalog import Entry
from rulefold.model.closure import closure
from rulefold.model.graph import FOLLOWED_AUTOMATICALLY, EdgeKind, Node, RuleGraph
from rulefold.model.ref import RuleRef
from rulefold.selection.library import Library

# A rule is drawn inside its skill, and a completion rule has a star, so these two kinds need no arrow.
_WITHOUT_AN_ARROW: tuple[EdgeKind, ...] = ("belongs", "completion")
_UNSAFE_IN_MERMAID = re.compile(r"[^\w .-]")


@dataclass(frozen=True, order=True)
class Edge:
    """An arrow from one rule to another, or from a skill to its companion."""

    source: Node
    target: Node
    kind: EdgeKind

    @property
    def is_binding(self) -> bool:
        """Whether the target always comes along, with nothing for an agent to judge."""
        return self.kind in FOLLOWED_AUTOMATICALLY


@dataclass(frozen=True)
class Diagram:
    """The part of the graph that is to be drawn."""

    rules: list[Entry]
    edges: list[Edge]

    @property
    def rules_by_skill(self) -> dict[str, list[Entry]]:
        grouped: dict[str, list[Entry]] = {}
        for entry in self.rules:
            grouped.setdefault(entry.skill, []).append(entry)
        return grouped

    def mermaid(self) -> str:
        node_names: dict[Node, str] = {entry.ref: entry.code for entry in self.rules}
        lines = ["flowchart LR"]
        for number, (skill, entries) in enumerate(self.rules_by_skill.items()):
            node_names[skill] = f"skill{number}"
            lines.append(f'  subgraph {node_names[skill]}["{_mermaid_text(skill)}"]')
            lines += [f'    {entry.code}["{_mermaid_text(_label(entry))}"]' for entry in entries]
            lines.append("  end")
        for edge in self.edges:
            arrow = "-->" if edge.is_binding else "-.->"
            lines.append(f"  {node_names[edge.source]} {arrow}|{edge.kind}| {node_names[edge.target]}")
        return "\n".join(lines)

    def dot(self) -> str:
        lines = ["digraph rules {", "  rankdir=LR;", "  node [shape=box];"]
        for skill, entries in self.rules_by_skill.items():
            cluster = _quoted(f"cluster_{skill}")
            lines.append(f"  subgraph {cluster} {{")
            lines.append(f"    {_quoted(skill)} [shape=folder];")
            lines += [f"    {_quoted(entry.ref)} [label={_quoted(_label(entry))}];" for entry in entries]
            lines.append("  }")
        for edge in self.edges:
            style = "solid" if edge.is_binding else "dashed"
            lines.append(f"  {_quoted(edge.source)} -> {_quoted(edge.target)} [label={edge.kind}, style={style}];")
        lines.append("}")
        return "\n".join(lines)


class DiagramMaker:
    """Cuts diagrams out of a graph. One maker serves many, such as one for each rule."""

    def __init__(self, graph: RuleGraph) -> None:
        self.graph = graph

    def whole(self) -> Diagram:
        """Every rule, with the edges between rules and those between skills."""
        return self._diagram(self.graph.catalog.rules, self._arrows_from(self.graph.edges))

    def around(self, centre: RuleRef, depth: int = 1) -> Diagram:
        """The rules within `depth` edges of one, in either direction."""
        distances = {centre: 0}

        def one_step_further(ref: RuleRef) -> list[RuleRef]:
            if distances[ref] == depth:
                return []
            for neighbour in self._neighbours[ref]:
                distances.setdefault(neighbour, distances[ref] + 1)
            return self._neighbours[ref]

        near = closure([centre], one_step_further)
        return self._diagram(near, (edge for edge in self._arrows_from(near) if edge.target in near))

    @cached_property
    def _neighbours(self) -> dict[RuleRef, list[RuleRef]]:
        """For each rule, the rules that it has an edge to or from."""
        neighbours: dict[RuleRef, list[RuleRef]] = {ref: [] for ref in self.graph.catalog.rules}
        for source in self.graph.catalog.rules:
            for target in self.graph.edges[source]:
                if isinstance(target, RuleRef):
                    neighbours[source].append(target)
                    neighbours[target].append(source)
        return neighbours

    def _arrows_from(self, sources: Iterable[Node]) -> Iterator[Edge]:
        for source in sources:
            for target, kind in self.graph.edges[source].items():
                if kind not in _WITHOUT_AN_ARROW:
                    yield Edge(source, target, kind)

    def _diagram(self, refs: Iterable[RuleRef], edges: Iterable[Edge]) -> Diagram:
        entries = [self.graph.catalog.rules[ref] for ref in refs]
        entries.sort(key=lambda entry: (entry.skill, entry.number))
        return Diagram(entries, sorted(edges))


def routing_diagram(library: Library, around: str | None = None, depth: int = 1) -> Diagram:
    """The diagram of a whole library, or of the surroundings of the rule that `around` names."""
    maker = DiagramMaker(RuleGraph(library.catalog))
    if not around:
        return maker.whole()
    centre = library.resolve(around)[0]  # a range of codes stands for its first rule
    return maker.around(centre.ref, depth)


def _label(entry: Entry) -> str:
    star = "*" if entry.required_on_completion else ""
    return f"{entry.code}{star} {entry.id}"


def _mermaid_text(text: str) -> str:
    """Text with each character that Mermaid might read as syntax written as its number."""
    return _UNSAFE_IN_MERMAID.sub(lambda found: f"#{ord(found.group())};", text)


def _quoted(text: str) -> str:
    """A DOT string, which is escaped as in JSON."""
    return json.dumps(text, ensure_ascii=False)
