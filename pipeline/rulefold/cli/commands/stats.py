"""`rulefold stats`: show how often each rule is needed."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.options import ALL_SETTINGS, with_settings
from rulefold.cli.output import finish, reporting, table
from rulefold.cli.paths import project_option
from rulefold.files.usage_log import RULE_EVENTS

if TYPE_CHECKING:
    from rulefold.reports.stats import ProjectStats


@click.command("stats")
@project_option
@click.option("--git", "from_commits", is_flag=True, help="Estimate from recent commits instead of the log.")
@click.option("--commits", type=click.IntRange(1, 100_000), default=200, show_default=True, metavar="N")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, root: Path, from_commits: bool, commits: int, output: str) -> None:
    """Show each rule's hit rate and cost, and which to move between always-on and lazy. Changes nothing."""
    from rulefold.reports.stats import project_stats

    stats = project_stats(root, settings, commits if from_commits else None)
    finish(
        output,
        text=_as_text(stats),
        sample=stats.sample_size,
        estimated=stats.is_estimate,
        rules=stats.rules,
        neverFired=stats.never_fired,
    )


def _as_text(stats: "ProjectStats") -> str:
    unit = "commit" if stats.is_estimate else "conversation"
    origin = "Estimated from" if stats.is_estimate else "Logged in"
    lines = [f"{origin} {plural(stats.sample_size, unit)}."]
    if stats.in_use:
        lines += ["", _rules_in_use(stats)]
    if idle := stats.never_fired:
        lines += ["", f"Never fired ({len(idle):,}): {', '.join(idle)}"]
    if unobservable := stats.unobservable:
        lines += ["", f"No hit rate for {plural(len(unobservable), 'rule')} without a trigger that would show here."]
    for rule in stats.to_move:
        saving = f"saves about {rule.expected_saving:,} tokens a {unit}"
        lines.append(f"Make {rule.ref} {rule.move_to}: {saving} (computed).")
    if not stats.sample_size and not stats.is_estimate:
        lines.append("Hooks and the MCP server write the log. Until they have, try `rulefold stats --git`.")
    return "\n".join(lines)


def _rules_in_use(stats: "ProjectStats") -> str:
    events = () if stats.is_estimate else RULE_EVENTS  # only the log has events
    rows = []
    for rule in stats.in_use:
        hit_rate = "?" if rule.hit_rate is None else f"{rule.hit_rate:.0%}"
        counts = [rule.counts[event] for event in events]
        rows.append((rule.ref, rule.load, hit_rate, *counts, rule.tokens_spent))
    return table(("rule", "load", "hit rate", *events, "tokens"), rows)
