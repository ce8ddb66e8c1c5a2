"""Commands between this machine's files and the registry."""

from datetime import datetime
from pathlib import Path

import click

from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.commands.registry.connecting import message_option, plain, with_client
from rulefold.cli.commands.registry.proposals import diagnostics_of, proposal_text
from rulefold.cli.options import with_settings
from rulefold.cli.output import finish, table
from rulefold.cli.paths import project_option
from rulefold.project.registry.client import Client


@click.command("push")
@message_option
@click.option("--base", type=click.IntRange(0), metavar="VERSION", help="[default: what this folder last pulled]")
@with_client
@with_settings("skills")
def push(client: Client, settings: Settings, message: str, base: int | None, output: str) -> None:
    """Propose the changes in a folder of skills."""
    from rulefold.project.registry import copies

    proposal = copies.push(client, Path(settings.skills), message, base)
    if proposal:
        finish(output, diagnostics_of(proposal), proposal_text(proposal, in_full=False), proposal=proposal)
    else:
        finish(output, text="Nothing has changed here.", proposal=None)


@click.command("pull")
@click.option("--version", type=click.IntRange(0), metavar="N", help="[default: the latest]")
@click.option("--force", is_flag=True, help="Replace copies that were edited here.")
@with_client
@with_settings("skills")
def pull(client: Client, settings: Settings, version: int | None, force: bool, output: str) -> None:
    """Write the approved rules into a folder of skills, byte for byte."""
    from rulefold.project.registry import copies

    pulled = copies.pull(client, Path(settings.skills), version, force)
    text = f"{settings.skills} is at version {pulled.version}: {plural(len(pulled.changes), 'file')} changed."
    finish(output, text=text, version=pulled.version, changed=[change.path for change in pulled.changes])


@click.command("doctor")
@project_option
@with_client
@with_settings("skills")
def doctor(client: Client, settings: Settings, root: Path, output: str) -> None:
    """Find stale or edited read copies, and project files that still point to one."""
    from rulefold.files.project_files import ProjectFiles
    from rulefold.reports.doctor import diagnose

    diagnostics = diagnose(client, Path(settings.skills), ProjectFiles.open(root))
    finish(output, diagnostics, "" if diagnostics else "Every read copy is current.")


@click.command("stats")
@project_option
@click.option("--send", is_flag=True, help="First send this machine's counts: a day, a rule, an event and a number.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD")
@with_client
def stats(client: Client, root: Path, send: bool, since: datetime | None, output: str) -> None:
    """Show the team's counts of each rule's use, by day."""
    from rulefold.project.registry.usage import team_usage

    totals = team_usage(client, root, since=since.date() if since else None, send_first=send)
    rows = [(total["day"], total["ref"], total["event"], total["count"], total["machines"]) for total in totals]
    finish(output, text=plain(table(("day", "rule", "event", "count", "machines"), rows)), totals=totals)


COMMANDS = (push, pull, doctor, stats)
