"""Places for a graph's boxes and arrows: each connected group flows from left to right."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mean
from typing import NamedTuple

import networkx as nx

from rulefold.model.catalog import Entry
from rulefold.model.ref import RuleRef
from rulefold.reports.diagrams import Diagram, Edge

WIDTH, HEIGHT = 230, 26
_COLUMN, _ROW, _MARGIN = WIDTH + 60, HEIGHT + 10, 12


class Box(NamedTuple):
    entry: Entry
    x: int
    y: int


@dataclass(frozen=True)
class Picture:
    boxes: list[Box]
    arrows: list[tuple[Edge, str]]
    """Each with its SVG path."""
    width: int
    height: int


def draw(diagram: Diagram) -> Picture:
    """Rules without edges are left out."""
    entries = {entry.ref: entry for entry in diagram.rules}
    edges = [edge for edge in diagram.edges if edge.source in entries]
    boxes: dict[str, Box] = {}
    top = _MARGIN
    for columns in _groups(nx.DiGraph([edge[:2] for edge in edges])):
        for number, column in enumerate(columns):
            boxes |= {
                ref: Box(entries[RuleRef(ref)], _MARGIN + number * _COLUMN, top + row * _ROW)
                for row, ref in enumerate(column)
            }
        top += max(map(len, columns)) * _ROW + _MARGIN
    width = max((box.x for box in boxes.values()), default=0) + WIDTH + _MARGIN
    return Picture(
        list(boxes.values()), [(edge, _path(boxes[edge.source], boxes[edge.target])) for edge in edges], width, top
    )


def _groups(graph: "nx.DiGraph[str]") -> Iterator[list[list[str]]]:
    # In reverse post-order, only edges that close a cycle point backwards.
    order = {ref: number for number, ref in enumerate(reversed(list(nx.dfs_postorder_nodes(graph))))}
    for group in sorted(nx.weakly_connected_components(graph), key=lambda group: (-len(group), min(group))):
        depth: dict[str, int] = {}
        for ref in sorted(group, key=order.__getitem__):
            depth[ref] = max((depth[source] + 1 for source in graph.predecessors(ref) if source in depth), default=0)
        for ref in sorted(group, key=order.__getitem__, reverse=True):  # close up to its targets, for short arrows
            depth[ref] = min((depth[to] - 1 for to in graph[ref] if depth[to] > depth[ref]), default=depth[ref])
        columns: list[list[str]] = [[] for _ in range(max(depth.values()) + 1)]
        for ref in sorted(group):
            columns[depth[ref]].append(ref)
        rows: dict[str, int] = {}
        for column in columns:  # near their sources, so that few arrows cross
            column.sort(key=lambda ref: mean([rows[s] for s in graph.predecessors(ref) if s in rows] or [0]))
            rows |= {ref: row for row, ref in enumerate(column)}
        yield columns


def _path(source: Box, target: Box) -> str:
    is_forward = target.x > source.x
    start, end = (source.x + WIDTH, target.x) if is_forward else (source.x, target.x + WIDTH)
    level = HEIGHT // 2 if is_forward else HEIGHT - 4  # so that the two arrows of a pair do not cover each other
    bend, y1, y2 = 30 if is_forward else -30, source.y + level, target.y + level
    return f"M{start} {y1}C{start + bend} {y1} {end - bend} {y2} {end} {y2}"
