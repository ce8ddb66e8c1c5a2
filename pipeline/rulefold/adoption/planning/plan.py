"""A plan: for each item, where it goes and why."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from rulefold.model.topic import Triggers

STAY = "stay"


class ItemDecision(NamedTuple):
    to: str
    """`STAY`, or the name of a topic."""
    why: str


@dataclass(frozen=True)
class AdoptionPlan:
    topics: Mapping[str, Triggers]
    decisions: Mapping[int, ItemDecision]
    """By the item's number."""

    def keeping(self, reasons: Mapping[int, str]) -> "AdoptionPlan":
        """The same plan, except that these items stay, each for its reason."""
        decisions = {**self.decisions, **{number: ItemDecision(STAY, why) for number, why in reasons.items()}}
        in_use = {decision.to for decision in decisions.values()}
        return AdoptionPlan({name: one for name, one in self.topics.items() if name in in_use}, decisions)
