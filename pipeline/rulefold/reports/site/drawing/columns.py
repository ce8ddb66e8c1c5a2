"""Give each node of a graph a column, so that nearly all edges lead to the right, and are short."""

from collections import defaultdict
from collections.abc import Sequence

Pair = tuple[str, str]
"""An edge's source and target."""


def column_numbers(pairs: Sequence[Pair]) -> dict[str, int]:
    """Each node's column, counted from 0. The two ends of an edge never share one."""
    flow = _flow(pairs)
    place = {node: number for number, node in enumerate(flow)}
    earlier: defaultdict[str, list[str]] = defaultdict(list)
    later: defaultdict[str, list[str]] = defaultdict(list)
    for pair in pairs:
        first, second = sorted(pair, key=lambda node: place[node])
        earlier[second].append(first)
        later[first].append(second)

    columns: dict[str, int] = {}
    for node in flow:
        columns[node] = max((columns[other] + 1 for other in earlier[node]), default=0)
    for node in reversed(flow):
        if len(later[node]) > len(earlier[node]):  # then a step to the right shortens more edges than it stretches
            columns[node] = min(columns[other] for other in later[node]) - 1
    return columns


def _flow(pairs: Sequence[Pair]) -> list[str]:
    """The nodes in an order in which few edges lead backwards, and none unless there is a cycle.

    This is the greedy method of Eades, Lin and Smyth: sinks go to the back, and the best source to the front.
    """
    targets: dict[str, set[str]] = {node: set() for pair in pairs for node in pair}
    sources: dict[str, set[str]] = {node: set() for node in targets}
    for source, target in pairs:
        targets[source].add(target)
        sources[target].add(source)

    def unfitness_to_lead(node: str) -> tuple[bool, int]:
        return bool(sources[node]), len(sources[node]) - len(targets[node])

    front: list[str] = []
    back: list[str] = []
    while targets:
        node = next((candidate for candidate in targets if not targets[candidate]), None)
        if node is None:
            node = min(targets, key=unfitness_to_lead)
            front.append(node)
        else:
            back.append(node)
        for target in targets.pop(node):
            sources[target].remove(node)
        for source in sources.pop(node):
            targets[source].remove(node)
    return front + back[::-1]
