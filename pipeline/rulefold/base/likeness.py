"""How alike two names or texts are. RapidFuzz gives the same answers, but would add a quarter to an install."""

from collections.abc import Hashable, Sequence


def likeness(one: Sequence[Hashable], other: Sequence[Hashable]) -> float:
    """From 0 to 1: the share of their items that the two have in common, in the same order."""
    items = len(one) + len(other)
    return 1 - distance(one, other) / items if items else 1


def distance(one: Sequence[Hashable], other: Sequence[Hashable]) -> int:
    """How many items must be removed or added to make the one into the other."""
    # Hyyrö's longest common subsequence. A row of the usual table is one integer, with a bit for each item of `one`.
    places: dict[Hashable, int] = {}
    for place, item in enumerate(one):
        places[item] = places.get(item, 0) | 1 << place
    unmatched = every_place = (1 << len(one)) - 1
    for item in other:
        matched = unmatched & places.get(item, 0)
        unmatched = ((unmatched + matched) | (unmatched - matched)) & every_place
    in_common = len(one) - unmatched.bit_count()
    return len(one) + len(other) - 2 * in_common


def is_one_typo_apart(one: str, other: str) -> bool:
    """Whether a letter was added, left out, replaced or swapped with the next."""
    start = first_difference(one, other)
    one, other = one[start:], other[start:]
    is_swap = one[:2] == other[:2][::-1] and one[2:] == other[2:]
    return one != other and (one[1:] == other or one == other[1:] or one[1:] == other[1:] or is_swap)


def first_difference(one: str, other: str) -> int:
    """Where two texts start to differ, or where the shorter one ends."""
    for place, (ours, theirs) in enumerate(zip(one, other, strict=False)):
        if ours != theirs:
            return place
    return min(len(one), len(other))
