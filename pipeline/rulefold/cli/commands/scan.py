"""`rulefold scan`: what the agents load today, what is wrong with it, and what `adopt` would save."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.base.text import plural
from rulefold.base.tokens import expect_counting
from rulefold.cli.options import agents_option
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import project_argument, standing_in
from rulefold.cli.savings import costs_by_agent, nothing_to_move, savings_table
from rulefold.model.agents import AGENTS

if TYPE_CHECKING:
    from rulefold.adoption.scan.run import Scan


@click.command("scan")
@project_argument
@agents_option
@click.option("--global", "with_personal", is_flag=True, help="Count your own rules for every project too.")
@reporting("sarif", "github")
def command(root: Path, agents: tuple[str, ...], with_personal: bool, output: str) -> None:
    """Show what the agents load today, what is wrong with it, and what `adopt` would save. Nothing is changed.

    Without --agent, it looks at each agent that the project shows signs of.
    """
    expect_counting()
    with standing_in(root):
        from rulefold.adoption.scan.run import scan_project

        scan = scan_project(Path(), agents, with_personal)
    finish(
        output,
        scan.diagnostics,
        _text(scan),
        agents=costs_by_agent(scan.weighed, scan.agents),
        tasks={"count": len(scan.history.tasks), "from": scan.history.source},
        fineAsItIs=not scan.weighed.moves,
    )


def _text(scan: "Scan") -> str:
    if not scan.agents:
        return "This project has no instructions for any agent that rulefold knows. `rulefold init` starts some."
    lines = [""] if scan.diagnostics else []
    for name in scan.agents:
        cost = scan.weighed.before[name]
        lines.append(
            f"{AGENTS[name].title} loads {cost.start:,} tokens at start, and {cost.task_median:,} in a typical task"
        )
        lines += [f"  {file.tokens:>7,}  {file.file}: {file.why}" for file in cost.files]
        lines.append("")

    count = len(scan.history.tasks)
    if scan.history.source == "commits":
        lines.append(f"A typical task is the median of the last {plural(count, 'commit')}, replayed.")
    else:
        lines.append(
            f"There is no history to replay, so a typical task is the median of {plural(count, 'one-file change')}."
        )
    if scan.diagnostics:
        warnings = [found for found in scan.diagnostics if found.severity == "warning"]
        lines.append(f"There {'is' if len(warnings) == 1 else 'are'} {plural(len(warnings), 'warning')} above.")

    if not scan.weighed.moves:
        return "\n".join([*lines, "", nothing_to_move(scan.weighed, scan.agents)])
    lines += ["", f"`rulefold adopt` would make {plural(len(scan.weighed.moves), 'topic')}:", ""]
    lines += [savings_table(scan.weighed, scan.agents), "", "See its plan with `rulefold adopt --dry-run`."]
    return "\n".join(lines)
