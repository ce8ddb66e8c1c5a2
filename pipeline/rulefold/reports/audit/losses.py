"""A loss of meaning, and how the loss of some clauses is named."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rulefold.reports.audit.clauses import Clause, Reading
from rulefold.reports.audit.cues import CueKind


class Loss(NamedTuple):
    """What one of the audit's tests found. With the two passages, it becomes a finding."""

    kind: str
    message: str


LOST_SENTENCE = Loss("lost-sentence", "a sentence is gone")


def name_the_loss(old: Reading, lost: Sequence[Clause], kept: Sequence[Clause]) -> Loss:
    """Say what the `lost` clauses of a statement did for those that are `kept`. The examples bracket what was lost."""

    def lost_a(kind: CueKind) -> bool:
        return any(old.cues_in(clause, kind) for clause in lost)

    # "Never mutate props[, unless the component owns the object]."
    if lost_a("exception"):
        return Loss("lost-exception", "an exception is gone")

    # "Never build SQL by joining strings[; use bound parameters]."
    kept_a_prohibition = any(clause.negated for clause in kept)
    lost_an_instruction = any(not clause.negated for clause in lost)
    if kept_a_prohibition and lost_an_instruction and (lost_a("alternative") or not lost_a("condition")):
        return Loss("lost-alternative", "a prohibition lost what to do instead")

    # "[If the branch is yours alone,] force-push after a rebase."
    if old.cues_in(lost[0], "condition") or lost_a("limit"):
        return Loss("lost-condition", "a condition is gone")

    # "Startup takes 40 ms [(median of 20 warm runs)]."
    kept_a_number = any(re.search(r"\d", clause.text) for clause in kept)
    if kept_a_number and not lost_a("contrast"):
        return Loss("lost-caveat", "a number lost its method or caveat")

    # "Cache the result[, but clear it on sign-out]."
    return Loss("lost-half", "only one half of a pair survives")
