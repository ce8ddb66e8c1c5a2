"""Commands that review proposals, and how a proposal is shown in a terminal."""

from collections.abc import Iterator
from typing import get_args

import click
import msgspec

from rulefold.base.diagnostics import Diagnostic
from rulefold.base.text import one_line, plural, printable
from rulefold.cli.commands.registry.connecting import with_client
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
        finish(output, text=proposal_text(client, proposal, in_full=True), proposal=proposal)
    else:
        summaries = client.proposals(status)
        finish(output, text=printable("\n".join(map(_summary_line, summaries))), proposals=summaries)


@click.command("approve")
@click.argument("name", metavar="ID")
@reason_option
@with_client
def approve(client: Client, name: str, reason: str, output: str) -> None:
    """Publish a proposal as the next version of the rules."""
    proposal = client.decide(name, approve=True, reason=reason)
    finish(output, text=printable(_summary_line(proposal)), proposal=proposal)


@click.command("reject")
@click.argument("name", metavar="ID")
@reason_option
@with_client
def reject(client: Client, name: str, reason: str, output: str) -> None:
    """Close a proposal without publishing it."""
    proposal = client.decide(name, approve=False, reason=reason)
    finish(output, text=printable(_summary_line(proposal)), proposal=proposal)


@click.command("withdraw")
@click.argument("name", metavar="ID")
@click.option("--reason", default="", metavar="TEXT", help="Logged with your name.")
@with_client
def withdraw(client: Client, name: str, reason: str, output: str) -> None:
    """Close a proposal of your own. Its changes stay in your folder."""
    proposal = client.withdraw(name, reason)
    finish(output, text=printable(_summary_line(proposal)), proposal=proposal)


@click.command("revert")
@click.argument("name", metavar="ID")
@reason_option
@with_client
def revert(client: Client, name: str, reason: str, output: str) -> None:
    """Roll a whole approved proposal back, and keep what later ones changed.

    That makes a proposal. It is published at once if you approved ID, and every later change to its files.
    """
    proposal = client.roll_back_proposal(name, reason)
    errors = [found for found in diagnostics_of(proposal) if found.severity == "error"]
    finish(output, errors, proposal_text(client, proposal, in_full=False), proposal=proposal)


@click.command("log")
@with_client
def log(client: Client, output: str) -> None:
    """List every decision, with who made it and why."""
    decisions = client.decisions()
    finish(output, text=printable("\n".join(map(_decision_line, decisions))), decisions=decisions)


def diagnostics_of(proposal: ProposalDetails) -> list[Diagnostic]:
    """What the server found when it built the proposal."""
    return msgspec.convert(proposal["evidence"]["diagnostics"], list[Diagnostic])


def proposal_text(client: Client, proposal: ProposalDetails, in_full: bool) -> str:
    """A proposal and its evidence. Only the full form has the diagnostics and the diff."""
    evidence = proposal["evidence"]
    lines = [_summary_line(proposal), *_standing(proposal), client.page_of(proposal["id"])]
    if in_full:
        lines += [str(diagnostic) for diagnostic in diagnostics_of(proposal)]
    for layer in evidence["tokens"]:
        lines.append(f"{layer['name']}: {layer['after']:,} tokens ({layer['after'] - layer['before']:+,})")
    for loss in evidence["losses"]:
        passage = loss["old"]
        lines.append(f"{loss['kind']} at {passage['file']}:{passage['line']}: {loss['message']}")
    for trial in evidence["guards"]:
        lines.append(f"guard of {trial['rule']} on `{trial['example']}`: {trial['before']} → {trial['after']}")
    for rule in evidence.get("untriedGuards", ()):
        lines.append(f"guard of {rule}: it has changed, and no example shows the difference")
    if in_full:
        lines += ["", evidence["diff"].rstrip()]
    return printable("\n".join(lines))


def _standing(proposal: ProposalDetails) -> Iterator[str]:
    """What has become of a proposal, or what stands in its way."""
    files = plural(len(proposal["files"]), "file")
    if decision := proposal["decision"]:
        yield f"{files}; {_what_was_decided(decision)}"
    elif overtakers := proposal.get("outdatedBy"):
        overtaken = proposal["outdatedFiles"][0]
        yield f"{files}; cannot be approved, since {', '.join(overtakers)} changed {overtaken} first."
        if original := proposal.get("rollsBack"):
            yield f"If {original} is still to be undone, run `rulefold registry revert {original}` again."
        else:
            yield "When its author pushes again, the changes are merged."
    else:
        yield f"{files}; {'builds' if proposal['evidence']['approvable'] else 'cannot be approved'}."

    if proposal.get("isRepeat"):
        yield "You had already proposed just this."
    if replaced := proposal.get("replaces"):
        yield f"It replaces {replaced}."
    if rollback := proposal.get("rolledBackBy"):
        yield f"{rollback} rolled it back."
    if restorer := proposal.get("restoredBy"):
        yield f"It was rolled back, and {restorer} restored it."
    if proposed := proposal.get("openRollback"):
        yield f"{proposed} proposes to roll it back."
    if rivals := proposal.get("rivals"):
        yield f"Also open on its files: {', '.join(rivals)}. The first to be approved outdates the others."


def _summary_line(proposal: ProposalSummary) -> str:
    status: str = proposal["status"]
    if proposal.get("outdatedBy"):
        status += " (outdated)"
    elif status == "open" and proposal.get("approvable") is False:
        status += " (failing)"
    elif proposal.get("rolledBackBy"):
        status += " (rolled back)"
    return f"{proposal['id']}  {status}  {proposal['author']}  {one_line(proposal['message']) or '(no message)'}"


def _what_was_decided(entry: LoggedDecision) -> str:
    return f"{entry['action']} by {_who(entry)} at {entry['created']}: {entry['reason']}".removesuffix(": ")


def _decision_line(entry: LoggedDecision) -> str:
    line = f"{entry['created']}  {entry['subject']} {entry['action']} by {_who(entry)}: {one_line(entry['reason'])}"
    return line.removesuffix(": ")


def _who(entry: LoggedDecision) -> str:
    return f"{entry['who']} (self-approved)" if entry.get("selfApproved") else entry["who"]


COMMANDS = (proposals, approve, reject, withdraw, revert, log)
