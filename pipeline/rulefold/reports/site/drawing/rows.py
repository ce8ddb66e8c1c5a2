"""Order what stands in each column so that few edges cross, and then place it so that edges run level."""

from bisect import bisect_right, insort
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

_SWEEPS = 8  # each goes once through the columns, in turn from the left and from the right


@dataclass(eq=False)
class Slot:
    """Room in a column: for a box, or for an edge that passes. Its edges lead only to the two columns beside it."""

    height: int
    """With the space that it needs around it."""
    left: list["Slot"] = field(default_factory=list)
    right: list["Slot"] = field(default_factory=list)
    row: int = 0
    middle: float = 0
    """In pixels from the top."""


Neighbours = Callable[[Slot], list[Slot]]


def arrange(columns: list[list[Slot]]) -> None:
    """Give each slot its `row` and its `middle`. No two slots of a column overlap, and the highest starts at 0."""
    _reduce_crossings(columns)
    for column in columns:
        _place(column, wishes=[0.0 for _ in column])
    for sweep in range(_SWEEPS):
        for column, neighbours in _sweep(columns, sweep):
            _place(column, [_level_with(neighbours(slot) or slot.left + slot.right) for slot in column])

    top = min(column[0].middle - column[0].height / 2 for column in columns)
    for column in columns:
        for slot in column:
            slot.middle -= top


def _sweep(columns: list[list[Slot]], number: int) -> Iterator[tuple[list[Slot], Neighbours]]:
    """Each column, with the way to its slots' neighbours on the side that the sweep comes from."""
    if number % 2 == 0:
        return ((column, lambda slot: slot.left) for column in columns[1:])
    return ((column, lambda slot: slot.right) for column in reversed(columns[:-1]))


def _reduce_crossings(columns: list[list[Slot]]) -> None:
    """Sort each column by the mean row of its neighbours, again and again, and keep the best order that was seen."""
    for column in columns:
        _number(column)
    fewest, best = _crossings(columns), [list(column) for column in columns]
    for sweep in range(_SWEEPS):
        if fewest == 0:
            break
        for column, neighbours in _sweep(columns, sweep):
            mean_rows = {slot: fmean(other.row for other in neighbours(slot) or [slot]) for slot in column}
            column.sort(key=mean_rows.__getitem__)
            _number(column)
        for column in columns:
            _swap_where_better(column)
        crossings = _crossings(columns)
        if crossings < fewest:
            fewest, best = crossings, [list(column) for column in columns]

    columns[:] = best
    for column in columns:
        _number(column)


def _number(column: Sequence[Slot]) -> None:
    for row, slot in enumerate(column):
        slot.row = row


def _swap_where_better(column: list[Slot]) -> None:
    for row in range(len(column) - 1):
        upper, lower = column[row], column[row + 1]
        if _crossings_between(lower, upper) < _crossings_between(upper, lower):
            column[row], column[row + 1] = lower, upper
    _number(column)


def _crossings_between(upper: Slot, lower: Slot) -> int:
    """How often the edges of two slots of one column cross, if they stand in this order."""
    sides = ((upper.left, lower.left), (upper.right, lower.right))
    return sum(one.row > other.row for of_upper, of_lower in sides for one in of_upper for other in of_lower)


def _crossings(columns: Sequence[Sequence[Slot]]) -> int:
    """An edge crosses each that starts above it and ends below it."""
    count = 0
    for column in columns:
        ends: list[int] = []
        for slot in column:
            for end in sorted(other.row for other in slot.right):
                count += len(ends) - bisect_right(ends, end)
                insort(ends, end)
    return count


def _level_with(neighbours: Sequence[Slot]) -> float:
    return fmean(slot.middle for slot in neighbours)


def _place(column: Sequence[Slot], wishes: Sequence[float]) -> None:
    """Put the slots as near their wishes as they can be without overlapping or changing their order.

    Slots that are in each other's way form a stack, which moves as one to the mean of what its members wish for.
    """
    offsets = [0.0]  # of each slot from the first, if all were one stack
    for upper, lower in pairwise(column):
        offsets.append(offsets[-1] + (upper.height + lower.height) / 2)

    stacks: list[tuple[float, int]] = []  # each one's shift from those offsets, and its number of slots
    for wish, offset in zip(wishes, offsets, strict=True):
        shift, size = wish - offset, 1
        while stacks and stacks[-1][0] > shift:
            shift_above, size_above = stacks.pop()
            shift = (shift * size + shift_above * size_above) / (size + size_above)
            size += size_above
        stacks.append((shift, size))

    shifts = [shift for shift, size in stacks for _ in range(size)]
    for slot, offset, shift in zip(column, offsets, shifts, strict=True):
        slot.middle = offset + shift
