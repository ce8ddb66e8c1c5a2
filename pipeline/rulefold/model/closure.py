"""The one walk over a graph. Selection, the checks, `sync` and the hook all use it, so it imports nothing."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeVar

    T = TypeVar("T")


def closure(starts: "Iterable[T]", leads_to: "Callable[[T], Iterable[T]]") -> "dict[T, T | None]":
    """All that can be reached from `starts`, nearest first, each with the node that led to it.

    The starts themselves come first, with None. Cycles are fine.
    """
    causes: dict[T, T | None] = dict.fromkeys(starts)
    frontier = list(causes)
    while frontier:
        reached = []
        for node in frontier:
            for target in leads_to(node):
                if target not in causes:
                    causes[target] = node
                    reached.append(target)
        frontier = reached
    return causes
