"""Commands between this machine's files and the registry."""

import hashlib
import platform
from collections import Counter
from pathlib import Path

import click

from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.commands.registry.connecting import message_option, plain, with_client
from rulefold.cli.commands.registry.proposals import problems_of, proposal_text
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
    from rulefold.reports.copies import Copy

    proposal = Copy(client, Path(settings.skills)).push(message, base)
    text = proposal_text(proposal, with_diff=False) if proposal else "Nothing has changed here."
    finish(output, problems_of(proposal) if proposal else (), text, proposal=proposal)


@click.command("pull")
@click.option("--version", type=click.IntRange(0), metavar="N", help="[default: the latest]")
@click.option("--force", is_flag=True, help="Replace copies that were edited here.")
@with_client
@with_settings("skills")
def pull(client: Client, settings: Settings, version: int | None, force: bool, output: str) -> None:
    """Write the approved rules into a folder of skills, byte for byte."""
    from rulefold.reports.copies import Copy

    version, changes = Copy(client, Path(settings.skills)).pull(version, force)
    text = f"{settings.skills} is at version {version}: {plural(len(changes), 'file')} changed."
    finish(output, text=text, version=version, changed=[change.path for change in changes])


@click.command("doctor")
@project_option
@with_client
@with_settings("skills")
def doctor(client: Client, settings: Settings, root: Path, output: str) -> None:
    """Find stale or edited read copies, and project files that still point to one."""
    from rulefold.files.project_files import ProjectFiles
    from rulefold.reports.copies import Copy

    found = Copy(client, Path(settings.skills)).diagnose(ProjectFiles.open(root)).diagnostics
    finish(output, found, "" if found else "Every read copy is current.")


@click.command("stats")
@project_option
@click.option("--send", is_flag=True, help="First send this machine's counts: a day, a rule, an event and a number.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD")
@with_client
def stats(client: Client, root: Path, send: bool, since: object, output: str) -> None:
    """Show the team's counts of each rule's use, by day."""
    from rulefold.files.usage_log import RULE_EVENTS, read_log

    if send:
        counts = Counter((u.day, u.subject, u.event) for u in read_log(str(root)) if u.event in RULE_EVENTS)
        machine = hashlib.sha256(f"{platform.node()} {root.resolve()}".encode(errors="replace")).hexdigest()
        rows = [{"day": day, "ref": ref, "event": event, "count": count} for (day, ref, event), count in counts.items()]
        for start in range(0, len(rows), 4_000):  # each request stays under the limit on bodies
            client.call("PUT", "/usage", {"machine": machine, "counts": rows[start : start + 4_000]})
    totals = client.call("GET", "/usage", since=since and str(since)[:10])
    text = table(("day", "rule", "event", "count", "machines"), (row.values() for row in totals))
    finish(output, text=plain(text), totals=totals)


COMMANDS = (push, pull, doctor, stats)
