"""What `scan` and `adopt` both show: each agent's cost, now and after a plan."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rulefold.cli.output import table

if TYPE_CHECKING:
    from rulefold.adoption.adopt.weighing import WeighedPlan

_LARGE_START_TOKENS = 5_000


def savings_table(weighed: "WeighedPlan", agents: Sequence[str]) -> str:
    rows = []
    for name in agents:
        before, after = weighed.before[name], weighed.after[name]
        saved = 1 - after.task_median / before.task_median if before.task_median else 0
        rows.append((name, before.start, after.start, before.task_median, after.task_median, f"{saved:.0%}"))
    return table(("tokens", "at start", "after", "typical task", "after", "saved"), rows)


def nothing_to_move(weighed: "WeighedPlan", agents: Sequence[str]) -> str:
    """What to say when a plan changes nothing. The signals miss much, so with a large start there is more to say."""
    reason = "nothing can safely move that would save tokens"
    if weighed.forgone_tokens > 0:
        reason = f"moving text would save a typical task only {weighed.forgone_tokens:,} tokens"
    if max(weighed.before[name].start for name in agents) < _LARGE_START_TOKENS:
        return f"This project is fine as it is: {reason}."
    return (
        f"By adopt's own signals, this project is fine as it is: {reason}.\n"
        "Its start is large, though, so a plan by your agent may save more: see --agent-command in `adopt --help`."
    )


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
