"""The boxes and arrows of a diagram, in pixels.

An arrow bends only in the gaps between columns. Through a column it runs level, in a slot of its own. So it cannot
meet a box.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rulefold.model.catalog import Entry
from rulefold.model.closure import closure
from rulefold.reports.diagrams import Diagram, Edge
from rulefold.reports.site.drawing.columns import column_numbers
from rulefold.reports.site.drawing.rows import Slot, arrange

MOST_EDGES = 600  # past this, one picture shows nothing

BOX_WIDTH = 156
BOX_HEIGHT = 58
_NARROWEST_GAP = 54
_WIDEST_GAP = 150
_STEEPEST_SLOPE = 4  # steeper arrows run too close to tell apart, so their gap is widened
_BOX_SLOT_HEIGHT = BOX_HEIGHT + 16
_ARROW_SLOT_HEIGHT = 14
_MARGIN = 8
_STRAIGHT_END = 10  # on which an arrow's head sits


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


def connected_groups(diagram: Diagram) -> list[Diagram]:
    """The groups of rules that edges tie together, the largest first. Skills, and rules without edges, are left out."""
    entries: dict[str, Entry] = {entry.ref: entry for entry in diagram.rules}
    edges = [edge for edge in diagram.edges if edge.source in entries]
    neighbours: defaultdict[str, list[str]] = defaultdict(list)
    for edge in edges:
        neighbours[edge.source].append(edge.target)
        neighbours[edge.target].append(edge.source)

    groups: list[Diagram] = []
    group_of: dict[str, Diagram] = {}
    for ref, entry in entries.items():
        if ref not in neighbours:
            continue
        if ref not in group_of:
            groups.append(Diagram(rules=[], edges=[]))
            group_of |= dict.fromkeys(closure([ref], neighbours.__getitem__), groups[-1])
        group_of[ref].rules.append(entry)
    for edge in edges:
        group_of[edge.source].edges.append(edge)
    return sorted(groups, key=lambda group: -len(group.rules))


def draw(diagram: Diagram) -> Picture:
    """Lay out one connected group of rules, from left to right."""
    column_of = column_numbers([(edge.source, edge.target) for edge in diagram.edges])
    columns: list[list[Slot]] = [[] for _ in range(max(column_of.values()) + 1)]
    slots: dict[str, Slot] = {}
    for entry in diagram.rules:
        slots[entry.ref] = Slot(_BOX_SLOT_HEIGHT)
        columns[column_of[entry.ref]].append(slots[entry.ref])

    routes: dict[Edge, list[Slot]] = {}  # from left to right, whichever way the edge points
    for edge in diagram.edges:
        left, right = sorted((edge.source, edge.target), key=lambda ref: column_of[ref])
        passed = _reserve_slots(columns[column_of[left] + 1 : column_of[right]])
        routes[edge] = [slots[left], *passed, slots[right]]
        for one, following in pairwise(routes[edge]):
            one.right.append(following)
            following.left.append(one)
    arrange(columns)

    lefts = _left_sides(columns)
    boxes = [
        Box(entry, lefts[column_of[entry.ref]], round(slots[entry.ref].middle - BOX_HEIGHT / 2))
        for entry in diagram.rules
    ]
    arrows = []
    for edge, levels in _levels(routes).items():
        first, last = sorted((column_of[edge.source], column_of[edge.target]))
        points_left = column_of[edge.source] == last
        arrows.append(Arrow(edge, _path(lefts[first : last + 1], levels, points_left)))
    width = lefts[-1] + BOX_WIDTH + _MARGIN
    height = max(column[-1].middle + column[-1].height / 2 for column in columns)
    return Picture(boxes, arrows, width, round(height))


def _reserve_slots(columns: Sequence[list[Slot]]) -> list[Slot]:
    """Make room for one arrow in each of these columns."""
    for column in columns:
        column.append(Slot(_ARROW_SLOT_HEIGHT))
    return [column[-1] for column in columns]


def _left_sides(columns: Sequence[Sequence[Slot]]) -> list[int]:
    lefts = [_MARGIN]
    for column in columns[:-1]:
        drop = max((abs(slot.middle - other.middle) for slot in column for other in slot.right), default=0)
        gap = min(max(round(drop / _STEEPEST_SLOPE), _NARROWEST_GAP), _WIDEST_GAP)
        lefts.append(lefts[-1] + BOX_WIDTH + gap)
    return lefts


def _levels(routes: Mapping[Edge, Sequence[Slot]]) -> dict[Edge, list[int]]:
    """The height at which each arrow meets each of its slots, from left to right."""
    on_right_sides = _spread_over_side({edge: (route[0], route[1]) for edge, route in routes.items()})
    on_left_sides = _spread_over_side({edge: (route[-1], route[-2]) for edge, route in routes.items()})
    return {
        edge: [on_right_sides[edge], *(round(slot.middle) for slot in route[1:-1]), on_left_sides[edge]]
        for edge, route in routes.items()
    }


def _spread_over_side(ends: Mapping[Edge, tuple[Slot, Slot]]) -> dict[Edge, int]:
    """Give each arrow at a box a point of its own. `ends` has each arrow's box, and the slot that it passes next."""
    at_box: defaultdict[Slot, list[Edge]] = defaultdict(list)
    for edge in sorted(ends, key=lambda edge: ends[edge][1].row):
        at_box[ends[edge][0]].append(edge)

    levels = {}
    for box, edges in at_box.items():
        for number, edge in enumerate(edges, 1):
            levels[edge] = round(box.middle + BOX_HEIGHT * (number / (len(edges) + 1) - 1 / 2))
    return levels


def _path(lefts: Sequence[int], levels: Sequence[int], points_left: bool) -> str:
    """An SVG path with one curve in each gap. It meets the columns that start at `lefts`, at these `levels`."""
    points = []
    for (left, level), following in pairwise(zip(lefts, levels, strict=True)):
        points += [(left + BOX_WIDTH, level), following]
    straight = _STRAIGHT_END
    if points_left:
        points.reverse()
        straight = -straight

    steps = [f"M{points[0][0]} {points[0][1]}"]
    for (start_x, start_y), (end_x, end_y) in zip(points[::2], points[1::2], strict=True):
        bend_x = (start_x + end_x - straight) // 2
        steps.append(f"H{start_x}C{bend_x} {start_y} {bend_x} {end_y} {end_x - straight} {end_y}H{end_x}")
    return "".join(steps)
