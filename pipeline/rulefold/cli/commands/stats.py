"""`rulefold stats`: show how often each rule is needed, and whether it works."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.base.diagnostics import Diagnostic
from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.options import ALL_SETTINGS, with_settings
from rulefold.cli.output import finish, reporting, table
from rulefold.cli.paths import project_option
from rulefold.cli.times import TIME
from rulefold.files.usage_log import RULE_EVENTS

if TYPE_CHECKING:
    from rulefold.reports.stats import ProjectStats


@click.command("stats")
@project_option
@click.option("--git", "from_commits", is_flag=True, help="Estimate from recent commits instead of the log.")
@click.option(
    "--commits",
    type=click.IntRange(1, 100_000),
    default=200,
    show_default=True,
    metavar="N",
    help="How many commits --git looks at.",
)
@click.option(
    "--since", type=TIME, default=0, help="Of the archived conversations, count only those from this date on."
)
@click.option(
    "--days", type=click.IntRange(0), default=3, show_default=True, metavar="N", help="The days to list for each rule."
)
@reporting()
@with_settings(*ALL_SETTINGS)
def command(
    settings: Settings, root: Path, from_commits: bool, commits: int, since: int, days: int, output: str
) -> None:
    """Show each rule's hit rate and cost and, after `history import`, whether it was followed or missed.

    It gives advice, and changes nothing.
    """
    from rulefold.agents.installed import build_for
    from rulefold.files.project_files import ProjectFiles
    from rulefold.history.archive import archive_exists
    from rulefold.reports.stats import ProjectStats, project_stats

    project = ProjectFiles.open(root)
    build = build_for(project, settings)
    signals = None
    warnings: list[Diagnostic] = []
    if archive_exists() and not from_commits:
        from rulefold.history.signals.run import history_signals

        signals, warnings = history_signals(project, settings, build, since)

    if signals and not build:
        stats = ProjectStats(0, is_estimate=False, rules=[])
    else:
        stats = project_stats(project, settings, build, commits if from_commits else None)

    parts = [_as_text(stats)] if stats.sample_size or not signals else []
    if signals:
        from rulefold.cli.signals import signals_as_text

        parts.append(signals_as_text(signals, days))
    finish(
        output,
        warnings,
        text="\n\n".join(parts),
        sample=stats.sample_size,
        estimated=stats.is_estimate,
        rules=stats.rules,
        neverFired=stats.never_fired,
        history=signals,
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
