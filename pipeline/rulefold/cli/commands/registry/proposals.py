"""Reviewing from the command line."""

from typing import Any

import click
import msgspec

from rulefold.base.diagnostics import Diagnostic
from rulefold.base.text import plural
from rulefold.cli.commands.registry.connecting import plain, with_client
from rulefold.cli.output import finish
from rulefold.project.registry.client import Client

reason_option = click.option("--reason", required=True, metavar="TEXT", help="Logged with your name.")


@click.command("proposals")
@click.argument("name", required=False, metavar="[ID]")
@click.option("--status", type=click.Choice(["open", "approved", "rejected"]))
@with_client
def proposals(client: Client, name: str | None, status: str | None, output: str) -> None:
    """List the proposals, or show one with its evidence."""
    if name:
        proposal = client.call("GET", f"/proposals/{name}")
        return finish(output, text=proposal_text(proposal, with_diff=True), proposal=proposal)
    found = client.call("GET", "/proposals", status=status)
    return finish(output, text=plain("\n".join(map(_line, found))), proposals=found)


@click.command("approve")
@click.argument("name", metavar="ID")
@reason_option
@with_client
def approve(client: Client, name: str, reason: str, output: str) -> None:
    """Publish someone else's proposal as the next version of the rules."""
    proposal = client.decide(name, True, reason)
    finish(output, text=plain(_line(proposal)), proposal=proposal)


@click.command("reject")
@click.argument("name", metavar="ID")
@reason_option
@with_client
def reject(client: Client, name: str, reason: str, output: str) -> None:
    """Close a proposal without publishing it."""
    proposal = client.decide(name, False, reason)
    finish(output, text=plain(_line(proposal)), proposal=proposal)


@click.command("log")
@with_client
def log(client: Client, output: str) -> None:
    """List every decision, with who made it and why."""
    found = client.call("GET", "/log")
    lines = (f"{row['created']}  {row['subject']} {row['action']} by {row['who']}: {row['reason']}" for row in found)
    finish(output, text=plain("\n".join(lines)), decisions=found)


def problems_of(proposal: dict[str, Any]) -> list[Diagnostic]:
    return msgspec.convert(proposal["evidence"]["diagnostics"], list[Diagnostic])


def proposal_text(proposal: dict[str, Any], with_diff: bool) -> str:
    evidence = proposal["evidence"]
    lines = [
        _line(proposal),
        f"{plural(len(proposal['files']), 'file')}; {'builds' if evidence['approvable'] else 'cannot be approved'}.",
    ]
    lines += map(str, problems_of(proposal) * with_diff)
    lines += (
        f"{row['name']}: {row['after']:,} tokens ({row['after'] - row['before']:+,})" for row in evidence["tokens"]
    )
    lines += (
        f"{loss['kind']} at {loss['old']['file']}:{loss['old']['line']}: {loss['message']}"
        for loss in evidence["losses"]
    )
    lines += (f"guard of {t['rule']} on `{t['example']}`: {t['before']} → {t['after']}" for t in evidence["guards"])
    return plain("\n".join([*lines, *["", evidence["diff"].rstrip()] * with_diff]))


def _line(proposal: dict[str, Any]) -> str:
    return f"{proposal['id']}  {proposal['status']}  {proposal['author']}  {proposal['message']}".rstrip()


COMMANDS = (proposals, approve, reject, log)
