"""The routing graph for people: as Mermaid, DOT or data."""

import json
import re
from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx

from rulefold.model.catalog import Entry
from rulefold.model.graph import RuleGraph


class Edge(NamedTuple):
    source: str
    target: str
    kind: str


@dataclass(frozen=True)
class Diagram:
    rules: list[Entry]
    edges: list[Edge]
    """Between rules, and from skills to their companions."""

    @classmethod
    def of(cls, graph: RuleGraph, around: str | None = None, depth: int = 1) -> "Diagram":
        """Everything, or the rules within `depth` edges of one, in either direction."""
        shown: nx.DiGraph[str] = nx.DiGraph()
        shown.add_nodes_from(graph.edges)
        for source, targets in graph.edges.items():
            shown.add_edges_from((source, target, {"kind": kind}) for target, kind in targets.items())
        if around:
            rules_only = nx.subgraph_view(shown, filter_node=lambda node: "/" in node).to_undirected(as_view=True)
            near = sorted(nx.single_source_shortest_path_length(rules_only, around, depth))
        else:
            near = list(shown)
        kept = set(near)
        edges = [Edge(node, to, edge["kind"]) for node in near for to, edge in shown[node].items() if to in kept]
        rules = sorted((graph.catalog.rules[ref] for ref in near if "/" in ref), key=lambda e: (e.skill, e.number))
        return cls(rules, sorted(edge for edge in edges if edge.kind not in ("belongs", "completion")))

    @property
    def skills(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self.rules:
            found.setdefault(entry.skill, []).append(entry)
        return found

    def mermaid(self) -> str:
        names = {entry.ref: entry.code for entry in self.rules} | {
            name: f"skill{n}" for n, name in enumerate(self.skills)
        }
        lines = ["flowchart LR"]
        for skill, entries in self.skills.items():
            boxes = (f'    {entry.code}["{_mermaid_text(_label(entry))}"]' for entry in entries)
            lines += [f'  subgraph {names[skill]}["{_mermaid_text(skill)}"]', *boxes, "  end"]
        arrows = (
            f"  {names[e.source]} {'-->' if _is_binding(e) else '-.->'}|{e.kind}| {names[e.target]}" for e in self.edges
        )
        return "\n".join([*lines, *arrows])

    def dot(self) -> str:
        lines = ["digraph rules {", "  rankdir=LR;", "  node [shape=box];"]
        for skill, entries in self.skills.items():
            lines += [f"  subgraph {_quoted(f'cluster_{skill}')} {{", f"    {_quoted(skill)} [shape=folder];"]
            lines += [*(f"    {_quoted(entry.ref)} [label={_quoted(_label(entry))}];" for entry in entries), "  }"]
        for edge in self.edges:
            style = "solid" if _is_binding(edge) else "dashed"
            lines.append(f"  {_quoted(edge.source)} -> {_quoted(edge.target)} [label={edge.kind}, style={style}];")
        return "\n".join([*lines, "}"])


def _is_binding(edge: Edge) -> bool:
    return edge.kind in ("requiresSelected", "required")


def _label(entry: Entry) -> str:
    return f"{entry.code}{'*' * entry.required_on_completion} {entry.id}"


def _mermaid_text(text: str) -> str:
    return re.sub(r"[^\w .-]", lambda char: f"#{ord(char[0])};", text)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
