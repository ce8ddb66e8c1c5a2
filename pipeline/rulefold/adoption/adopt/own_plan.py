"""What `adopt` does when it is given no plan. `scan` reports the same."""

from collections.abc import Sequence
from dataclasses import replace

from rulefold.adoption.adopt.record import AdoptionRun
from rulefold.adoption.adopt.weighing import WORKING_SHARE, WeighedPlan, weigh
from rulefold.adoption.planning.instructions import Instructions
from rulefold.adoption.planning.plan import STAY, AdoptionPlan, ItemDecision
from rulefold.adoption.planning.signals import plan_by_signals
from rulefold.adoption.replay.costs import AgentCost, Meter

# Moving a team's text has a price in attention, so it must save a fair share, or else many tokens.
_FAIR_SHARE = 0.1
_FEW_TOKENS = 100
_MANY_TOKENS = 1_000
_DECIDED = "it stayed when the project was adopted"


def own_plan(instructions: Instructions, meter: Meter, runs: Sequence[AdoptionRun]) -> WeighedPlan:
    """The plan from the signals or, if that saves little, one that changes nothing. Earlier decisions stand."""
    kept = {fingerprint for run in runs for fingerprint in run.kept.split()}
    decided = {item.number: _DECIDED for item in instructions.items if item.fingerprint in kept}
    weighed = weigh(plan_by_signals(instructions, meter.history).keeping(decided), instructions, meter)

    costs = [(weighed.before[name], weighed.after[name]) for name in instructions.agents]
    if any(_is_worthwhile(before, after) for before, after in costs):
        return weighed
    too_little = "it could move, but too little would be saved"
    return replace(
        weighed,
        plan=weighed.plan.keeping({item.number: too_little for move in weighed.moves for item in move.items}),
        moves=[],
        files={},
        after=weighed.before,
        forgone_tokens=max((before.task_median - after.task_median for before, after in costs), default=0),
    )


def adopted_already(instructions: Instructions, meter: Meter) -> WeighedPlan:
    decisions = {item.number: ItemDecision(STAY, _DECIDED) for item in instructions.items}
    return weigh(AdoptionPlan({}, decisions), instructions, meter)


def _is_worthwhile(before: AgentCost, after: AgentCost) -> bool:
    cost = _average_conversation(before)
    saving = cost - _average_conversation(after)
    return saving >= _MANY_TOKENS or (saving >= _FAIR_SHARE * cost and saving >= _FEW_TOKENS)


def _average_conversation(cost: AgentCost) -> float:
    return cost.cut + WORKING_SHARE * cost.task_median + (1 - WORKING_SHARE) * cost.start
