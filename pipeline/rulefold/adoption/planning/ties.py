"""Items that make sense only together. If one of them stays, the signals move none."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from rulefold.adoption.planning.items import PlanItem
from rulefold.adoption.planning.plan import STAY, ItemDecision

_REFERS_BACK = re.compile(
    r"(?i)[-*+\s_(]*(?:this|these|that|those|it|they|both|then|otherwise|instead|however|but|except\w*|unless"
    r"|for example|examples?|e\.g|in (?:this|that) case|the (?:above|same|only exception))\b"
)


def held_back(items: Sequence[PlanItem], decisions: Mapping[int, ItemDecision]) -> dict[int, str]:
    """For each item that would move away from what it belongs with, the reason to keep it."""
    reasons = {}
    for tied, reason in _ties(items):
        if any(decisions[item.number].to == STAY for item in tied):
            reasons.update({item.number: reason for item in tied if decisions[item.number].to != STAY})
    return reasons


def _ties(items: Sequence[PlanItem]) -> Iterator[tuple[list[PlanItem], str]]:
    text_items = [item for item in items if not item.document]
    for (_file, _start, kind), group in groupby(text_items, key=lambda item: (item.file, item.group, item.kind)):
        if kind == "step":
            yield list(group), "another step of its list stays"
        elif kind == "row":  # what is left of a table would look complete
            yield list(group), "another row of its table stays"

    chains: list[list[PlanItem]] = [text_items[:1]]
    for previous, item in pairwise(text_items):
        is_in_same_section = (previous.file, previous.headings) == (item.file, item.headings)
        follows_on = previous.text.rstrip("*_ ").endswith(":") or _REFERS_BACK.match(item.text)
        if not (is_in_same_section and follows_on):
            chains.append([])
        chains[-1].append(item)
    for chain in chains:
        yield chain, "it belongs with the text beside it, which stays"
