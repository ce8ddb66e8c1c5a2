"""What `adopt` does when it is given no plan. `scan` reports the same."""

from collections.abc import Sequence

from rulefold.adoption.adopt.record import AdoptionRun
from rulefold.adoption.adopt.weighing import WeighedPlan, weigh
from rulefold.adoption.planning.instructions import Instructions
from rulefold.adoption.planning.plan import STAY, AdoptionPlan, ItemDecision
from rulefold.adoption.planning.signals import plan_by_signals
from rulefold.adoption.replay.costs import Meter

# Moving a team's text has a price in attention. Without a plan of their own, it must save one of these.
_WORTH_A_SHARE = 0.1
_WORTH_TOKENS = 1_000
_NEVER_WORTH_TOKENS = 100


def own_plan(instructions: Instructions, meter: Meter, runs: Sequence[AdoptionRun]) -> WeighedPlan:
    """The plan from the signals. Text that is as the last run left it has been decided on already."""
    if runs and runs[-1].basis_after == instructions.basis:
        return adopted_already(instructions, meter)
    return _if_worthwhile(weigh(plan_by_signals(instructions, meter.history), instructions, meter), instructions)


def adopted_already(instructions: Instructions, meter: Meter) -> WeighedPlan:
    stays = ItemDecision(STAY, "it stayed when the project was adopted")
    return weigh(AdoptionPlan({}, {item.number: stays for item in instructions.items}), instructions, meter)


def _if_worthwhile(weighed: WeighedPlan, instructions: Instructions) -> WeighedPlan:
    """The same plan or, when it saves each of the project's agents only little, one that changes nothing."""
    savings = [0]
    for name in weighed.before.keys() & instructions.agents:
        before, after = weighed.before[name], weighed.after[name]
        saving = before.task_median + before.cut - after.task_median - after.cut
        if saving >= min(max(_WORTH_A_SHARE * before.task_median, _NEVER_WORTH_TOKENS), _WORTH_TOKENS):
            return weighed
        savings.append(saving)
    reasons = {
        item.number: "it could move, but too little would be saved" for move in weighed.moves for item in move.items
    }
    return WeighedPlan(weighed.plan.keeping(reasons), [], {}, weighed.before, weighed.before, {}, max(savings))
