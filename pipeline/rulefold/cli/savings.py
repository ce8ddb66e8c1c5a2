"""What `scan` and `adopt` both show: each agent's cost, now and after a plan."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rulefold.cli.output import table

if TYPE_CHECKING:
    from rulefold.adoption.adopt.weighing import WeighedPlan


def savings_table(weighed: "WeighedPlan", agents: Sequence[str]) -> str:
    rows = []
    for name in agents:
        before, after = weighed.before[name], weighed.after[name]
        saved = 1 - after.task_median / before.task_median if before.task_median else 0
        rows.append((name, before.start, after.start, before.task_median, after.task_median, f"{saved:.0%}"))
    return table(("tokens", "at start", "after", "typical task", "after", "saved"), rows)


def fine_as_it_is(weighed: "WeighedPlan") -> str:
    reason = "nothing can safely move that would save tokens"
    if weighed.forgone_tokens:
        reason = f"moving text would save a typical task only {weighed.forgone_tokens:,} tokens"
    return f"This project is fine as it is: {reason}."


def costs_by_agent(weighed: "WeighedPlan", agents: Sequence[str]) -> dict[str, object]:
    """For JSON."""
    return {
        name: {
            "start": weighed.before[name].start,
            "taskMedian": weighed.before[name].task_median,
            "files": [file._asdict() for file in weighed.before[name].files],
            "planned": {"start": weighed.after[name].start, "taskMedian": weighed.after[name].task_median},
        }
        for name in agents
    }
