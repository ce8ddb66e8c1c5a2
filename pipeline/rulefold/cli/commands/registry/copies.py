"""Commands between this machine's files and the registry."""

from datetime import datetime
from pathlib import Path

import click

from rulefold.base.settings import Settings
from rulefold.base.text import plural, printable
from rulefold.cli.commands.registry.connecting import message_option, with_client
from rulefold.cli.commands.registry.proposals import diagnostics_of, proposal_text
from rulefold.cli.options import with_settings
from rulefold.cli.output import finish, table
from rulefold.cli.paths import PATH, project_option
from rulefold.project.registry.client import Client

_FILES_NAMED = 10

base_option = click.option(
    "--base",
    type=click.IntRange(0),
    metavar="VERSION",
    help="The version of the rules that this folder started from. [default: found by itself]",
)


@click.command("push")
@message_option
@click.option("--update", metavar="ID", help="Replace this proposal of yours. [default: this folder's open one]")
@click.option("--new", "is_separate", is_flag=True, help="Leave this folder's open proposal, and propose the rest.")
@base_option
@click.option("--allow-undo", "allows_undo", is_flag=True, help="Also propose files that are back at an older version.")
@with_client
@with_settings("skills")
def push(
    client: Client,
    settings: Settings,
    message: str,
    update: str | None,
    is_separate: bool,
    base: int | None,
    allows_undo: bool,
    output: str,
) -> None:
    """Propose the changes in a folder of skills, merged with what others have changed."""
    from rulefold.project.registry.copies import pushing

    if update and is_separate:
        raise click.UsageError("--update and --new exclude each other.")
    request = pushing.PushRequest(message, base, update, is_separate, allows_undo)
    proposal, diagnostics = pushing.push(client, Path(settings.skills), request)
    if proposal:
        text = proposal_text(client, proposal, in_full=False)
        finish(output, [*diagnostics, *diagnostics_of(proposal)], text, proposal=proposal)
    else:
        text = "Nothing else has changed here." if is_separate else "Nothing has changed here."
        finish(output, diagnostics, text, proposal=None)


@click.command("pull")
@click.option("--version", type=click.IntRange(0), metavar="N", help="[default: the latest]")
@click.option("--force", is_flag=True, help="Drop this folder's own changes and files. They are saved aside.")
@base_option
@with_client
@with_settings("skills")
def pull(client: Client, settings: Settings, version: int | None, force: bool, base: int | None, output: str) -> None:
    """Merge the approved rules into a folder of skills."""
    from rulefold.project.registry.copies import pulling

    pulled = pulling.pull(client, Path(settings.skills), version, force, base)
    lines = [f"{settings.skills} is at version {pulled.version}: {plural(len(pulled.changed), 'file')} changed."]
    if pulled.edited:
        lines.append(f"It keeps your own changes to {plural(len(pulled.edited), 'file')}:")
        lines += [f"  {path}" for path in pulled.edited[:_FILES_NAMED]]
        if pulled.edited[_FILES_NAMED:]:
            lines.append("  …")
    text = printable("\n".join(lines))
    finish(output, pulled.diagnostics, text, version=pulled.version, changed=pulled.changed, edited=pulled.edited)


@click.command("discard")
@click.argument("paths", nargs=-1, required=True, type=PATH)
@with_client
@with_settings("skills")
def discard(client: Client, settings: Settings, paths: tuple[Path, ...], output: str) -> None:
    """Make some files or subfolders equal the approved rules. Your versions are saved aside."""
    from rulefold.project.registry.copies import pulling

    changed, diagnostics = pulling.discard(client, Path(settings.skills), paths)
    finish(output, diagnostics, f"{plural(len(changed), 'file')} changed.", changed=changed)


@click.command("doctor")
@project_option
@with_client
@with_settings("skills")
def doctor(client: Client, settings: Settings, root: Path, output: str) -> None:
    """Find pulled files that are out of date or edited, and agent files that point to them."""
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
    finish(output, text=printable(table(("day", "rule", "event", "count", "machines"), rows)), totals=totals)


COMMANDS = (push, pull, discard, doctor, stats)
