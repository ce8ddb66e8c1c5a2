"""A rule that lost force: "Handlers must check the signature" became "Handlers may check the signature"."""

from collections.abc import Iterator

from rulefold.reports.audit.align import Pairing
from rulefold.reports.audit.losses import Loss

# These also report what is possible or common, as in "This can be slow". By themselves they weaken nothing.
_DESCRIPTIVE_HEDGES = ("can", "could", "수 있", "often")


def weakening(pairing: Pairing) -> Iterator[Loss]:
    """A step down from "must" over "should" to "may", or a hedge such as "consider" on a plain instruction.

    Dropping "must" is no such step, since "Check the signature" leaves no more choice.
    """
    old, after = pairing.old, pairing.after
    lost_must = pairing.has_fewer("strong") and bool(old.cues("strong"))
    lost_should = pairing.has_fewer("advice") and bool(old.cues("advice"))
    old_hedges = old.cues("weak")
    new_hedges = [cue for cue in after.cues("weak") if cue not in old_hedges]
    is_hedged = any(cue not in _DESCRIPTIVE_HEDGES for cue in new_hedges)

    became_optional = pairing.has_more("weak") and (lost_must or lost_should or is_hedged)
    became_advice = pairing.has_more("advice") and lost_must
    if became_optional or became_advice:
        culprit = new_hedges[0] if new_hedges else _first_soft_cue(pairing)
        yield Loss("weakened", f'the rule is now softened by "{culprit}"')


def _first_soft_cue(pairing: Pairing) -> str:
    return next(cue for new in pairing.after.readings for cue in new.cues("advice") + new.cues("weak"))
