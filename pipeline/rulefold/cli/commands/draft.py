"""`rulefold draft`: propose conditions, patterns, paths and edges for the rules that have none."""

import click

from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import workplace

_LONGEST_TIMEOUT_SECONDS = 86_400


@click.command("draft")
@click.argument("skill")
@click.option("--agent-command", metavar="CMD", help="Have an agent write the draft. CMD gets the request on stdin.")
@click.option(
    "--timeout",
    type=click.IntRange(1, _LONGEST_TIMEOUT_SECONDS),
    metavar="SECONDS",
    help="How long to wait for each of that agent's answers. [default: 600]",
)
@click.option("--dry-run", is_flag=True, help="Show the draft, and change nothing.")
@reporting()
def command(skill: str, agent_command: str | None, timeout: int | None, dry_run: bool, output: str) -> None:
    """Write conditions, patterns on code, paths and edges for those rules of a skill that have none.

    They go into your own rule files, or else into overrides. Nothing that a person wrote is changed.
    """
    from rulefold.adoption.drafting.run import draft_skill
    from rulefold.adoption.drafting.showing import draft_text
    from rulefold.agents.command import TIMEOUT_SECONDS, AgentCommand

    agent = None
    if agent_command is not None:
        agent = AgentCommand(agent_command, workplace().working_folder, timeout or TIMEOUT_SECONDS)
    outcome = draft_skill(skill, agent, dry_run)
    finish(output, text=draft_text(outcome, dry_run), dryRun=dry_run, **vars(outcome))
