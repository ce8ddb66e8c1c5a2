"""Places for a graph's boxes and arrows: each connected group of rules flows from left to right."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import NamedTuple

import networkx as nx

from rulefold.model.catalog import Entry
from rulefold.reports.diagrams import Diagram, Edge

# In pixels.
BOX_WIDTH = 230
BOX_HEIGHT = 26
_COLUMN_WIDTH = BOX_WIDTH + 60
_ROW_HEIGHT = BOX_HEIGHT + 10
_MARGIN = 12
_BEND = 30
# How far below the top of a box an arrow meets it. They differ, so that a pair's arrows do not cover each other.
_FORWARD_LEVEL = BOX_HEIGHT // 2
_BACKWARD_LEVEL = BOX_HEIGHT - 4


class Box(NamedTuple):
    """A rule, and its top left corner."""

    entry: Entry
    x: int
    y: int


class Arrow(NamedTuple):
    """An edge, and its SVG path."""

    edge: Edge
    path: str


@dataclass(frozen=True)
class Picture:
    """All that a template needs to draw a diagram as SVG."""

    boxes: list[Box]
    arrows: list[Arrow]
    width: int
    height: int


def draw(diagram: Diagram) -> Picture:
    """Lay out a diagram's rules, one group below the other. Skills, and rules without edges, are left out."""
    entries: dict[str, Entry] = {entry.ref: entry for entry in diagram.rules}
    edges = [edge for edge in diagram.edges if edge.source in entries]
    graph: nx.DiGraph[str] = nx.DiGraph([(edge.source, edge.target) for edge in edges])

    boxes: dict[str, Box] = {}
    top = _MARGIN
    for columns in _groups_in_columns(graph):
        for column_number, column in enumerate(columns):
            left = _MARGIN + column_number * _COLUMN_WIDTH
            for row, ref in enumerate(column):
                boxes[ref] = Box(entries[ref], left, top + row * _ROW_HEIGHT)
        top += max(len(column) for column in columns) * _ROW_HEIGHT + _MARGIN

    arrows = [Arrow(edge, _curve(boxes[edge.source], boxes[edge.target])) for edge in edges]
    last_column = max((box.x for box in boxes.values()), default=0)
    return Picture(list(boxes.values()), arrows, width=last_column + BOX_WIDTH + _MARGIN, height=top)


def _groups_in_columns(graph: "nx.DiGraph[str]") -> Iterator[list[list[str]]]:
    """Each connected group as its columns of rules, the largest group first."""
    # In reverse post-order, only edges that close a cycle point backwards.
    flow = reversed(list(nx.dfs_postorder_nodes(graph)))
    place_in_flow = {ref: place for place, ref in enumerate(flow)}
    groups = sorted(nx.weakly_connected_components(graph), key=lambda group: (-len(group), min(group)))
    for group in groups:
        column_of = _column_numbers(graph, sorted(group, key=lambda ref: place_in_flow[ref]))
        yield _ordered_columns(graph, column_of)


def _column_numbers(graph: "nx.DiGraph[str]", flow: Sequence[str]) -> dict[str, int]:
    """Each rule goes to the right of its sources, and then closes up to its targets, so that arrows are short."""
    column_of: dict[str, int] = {}
    for ref in flow:
        after_sources = [column_of[source] + 1 for source in graph.predecessors(ref) if source in column_of]
        column_of[ref] = max(after_sources, default=0)
    for ref in reversed(flow):
        targets_ahead = [column_of[target] for target in graph.successors(ref) if column_of[target] > column_of[ref]]
        if targets_ahead:
            column_of[ref] = min(targets_ahead) - 1
    return column_of


def _ordered_columns(graph: "nx.DiGraph[str]", column_of: Mapping[str, int]) -> list[list[str]]:
    """Within its column, each rule goes near the rows of its sources, so that few arrows cross."""
    columns: list[list[str]] = [[] for _ in range(max(column_of.values()) + 1)]
    for ref in sorted(column_of):
        columns[column_of[ref]].append(ref)

    row_of: dict[str, int] = {}

    def mean_row_of_sources(ref: str) -> float:
        rows = [row_of[source] for source in graph.predecessors(ref) if source in row_of]
        return mean(rows) if rows else 0

    for column in columns:
        column.sort(key=mean_row_of_sources)
        row_of.update({ref: row for row, ref in enumerate(column)})
    return columns


def _curve(source: Box, target: Box) -> str:
    """An SVG path between the sides of two boxes that face each other."""
    if target.x > source.x:
        start_x, end_x = source.x + BOX_WIDTH, target.x
        level, bend = _FORWARD_LEVEL, _BEND
    else:
        start_x, end_x = source.x, target.x + BOX_WIDTH
        level, bend = _BACKWARD_LEVEL, -_BEND
    start_y, end_y = source.y + level, target.y + level
    return f"M{start_x} {start_y}C{start_x + bend} {start_y} {end_x - bend} {end_y} {end_x} {end_y}"
