from pathlib import Path

import click

from rulefold.base.diagnostics import Position, failure
from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.options import ALL_SETTINGS, with_settings
from rulefold.cli.output import finish, reporting, table
from rulefold.cli.paths import project_option
from rulefold.files.usage_log import RULE_EVENTS


@click.command("stats")
@project_option
@click.option("--git", "from_commits", is_flag=True, help="Estimate from recent commits instead of the log.")
@click.option("--commits", type=click.IntRange(1, 100_000), default=200, show_default=True, metavar="N")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, root: Path, from_commits: bool, commits: int, output: str) -> None:
    """Show each rule's hit rate and cost, and which to move between always-on and lazy. Changes nothing."""
    from rulefold.agents.installed import build_for
    from rulefold.agents.sync.choices import choices_for
    from rulefold.files.project_files import ProjectFiles
    from rulefold.reports import stats

    project = ProjectFiles.open(root)
    if not (build := build_for(project, settings)):
        raise failure("no-sources", Position(settings.skills), "no sources or installed skills were found")
    sample = stats.from_git(root, build, commits) if from_commits else stats.from_log(root)
    rules = stats.rule_stats(build, sample, choices_for(project, settings).agents, settings.tokenizer)
    idle = [rule.ref for rule in rules if rule.hit_rate == 0]
    unit = "commit" if from_commits else "conversation"

    active = sorted((rule for rule in rules if rule.hit_rate or rule.tokens_spent), key=lambda rule: -rule.tokens_spent)
    events = () if from_commits else RULE_EVENTS
    rows = [
        (r.ref, r.load, "?" if r.hit_rate is None else f"{r.hit_rate:.0%}", *map(r.counts.get, events), r.tokens_spent)
        for r in active
    ]
    lines = [f"{'Estimated from' if from_commits else 'Logged in'} {plural(sample.size, unit)}."]
    lines += ["", table(("rule", "load", "hit rate", *events, "tokens"), rows)] * bool(rows)
    lines += ["", f"Never fired ({len(idle):,}): {', '.join(idle)}"] * bool(idle)
    if blind := sum(rule.hit_rate is None and rule.load != "never" for rule in rules) * bool(sample.size):
        lines += ["", f"No hit rate for {plural(blind, 'rule')} without `paths` or `intent` of their own."]
    for rule in sorted((rule for rule in rules if rule.move_to), key=lambda rule: -rule.expected_saving):
        lines.append(
            f"Make {rule.ref} {rule.move_to}: saves about {rule.expected_saving:,} tokens a {unit} (computed)."
        )
    if not sample.size and not from_commits:
        lines.append("Hooks and the MCP server write the log. Until they have, try `rulefold stats --git`.")
    finish(output, text="\n".join(lines), sample=sample.size, estimated=from_commits, rules=rules, neverFired=idle)
