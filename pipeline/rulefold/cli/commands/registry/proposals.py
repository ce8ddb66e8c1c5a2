"""Commands that review proposals, and how a proposal is shown in a terminal."""

from typing import get_args

import click
import msgspec

from rulefold.base.diagnostics import Diagnostic
from rulefold.base.text import plural
from rulefold.cli.commands.registry.connecting import plain, with_client
from rulefold.cli.output import finish
from rulefold.project.registry.answers import LoggedDecision, ProposalDetails, ProposalStatus, ProposalSummary
from rulefold.project.registry.client import Client

reason_option = click.option("--reason", required=True, metavar="TEXT", help="Logged with your name.")


@click.command("proposals")
@click.argument("name", required=False, metavar="[ID]")
@click.option("--status", type=click.Choice(get_args(ProposalStatus)))
@with_client
def proposals(client: Client, name: str | None, status: ProposalStatus | None, output: str) -> None:
    """List the proposals, or show one with its evidence."""
    if name:
        proposal = client.proposal(name)
        finish(output, text=proposal_text(proposal, in_full=True), proposal=proposal)
    else:
        summaries = client.proposals(status)
        finish(output, text=plain("\n".join(map(_summary_line, summaries))), proposals=summaries)


@click.command("approve")
@click.argument("name", metavar="ID")
@reason_option
@with_client
def approve(client: Client, name: str, reason: str, output: str) -> None:
    """Publish someone else's proposal as the next version of the rules."""
    proposal = client.decide(name, approve=True, reason=reason)
    finish(output, text=plain(_summary_line(proposal)), proposal=proposal)


@click.command("reject")
@click.argument("name", metavar="ID")
@reason_option
@with_client
def reject(client: Client, name: str, reason: str, output: str) -> None:
    """Close a proposal without publishing it."""
    proposal = client.decide(name, approve=False, reason=reason)
    finish(output, text=plain(_summary_line(proposal)), proposal=proposal)


@click.command("log")
@with_client
def log(client: Client, output: str) -> None:
    """List every decision, with who made it and why."""
    decisions = client.decisions()
    finish(output, text=plain("\n".join(map(_decision_line, decisions))), decisions=decisions)


def diagnostics_of(proposal: ProposalDetails) -> list[Diagnostic]:
    """What the server found when it built the proposal."""
    return msgspec.convert(proposal["evidence"]["diagnostics"], list[Diagnostic])


def proposal_text(proposal: ProposalDetails, in_full: bool) -> str:
    """A proposal and its evidence. Only the full form has the diagnostics and the diff."""
    evidence = proposal["evidence"]
    verdict = "builds" if evidence["approvable"] else "cannot be approved"
    lines = [_summary_line(proposal), f"{plural(len(proposal['files']), 'file')}; {verdict}."]
    if in_full:
        lines += [str(diagnostic) for diagnostic in diagnostics_of(proposal)]
    for layer in evidence["tokens"]:
        lines.append(f"{layer['name']}: {layer['after']:,} tokens ({layer['after'] - layer['before']:+,})")
    for loss in evidence["losses"]:
        passage = loss["old"]
        lines.append(f"{loss['kind']} at {passage['file']}:{passage['line']}: {loss['message']}")
    for trial in evidence["guards"]:
        lines.append(f"guard of {trial['rule']} on `{trial['example']}`: {trial['before']} → {trial['after']}")
    if in_full:
        lines += ["", evidence["diff"].rstrip()]
    return plain("\n".join(lines))


def _summary_line(proposal: ProposalSummary) -> str:
    return f"{proposal['id']}  {proposal['status']}  {proposal['author']}  {proposal['message']}".rstrip()


def _decision_line(entry: LoggedDecision) -> str:
    return f"{entry['created']}  {entry['subject']} {entry['action']} by {entry['who']}: {entry['reason']}"


COMMANDS = (proposals, approve, reject, log)
