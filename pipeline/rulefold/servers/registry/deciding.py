"""Approving and rejecting. An approval is the only way that rules change."""

from http import HTTPStatus

import sqlalchemy as sa

from rulefold.project.registry.answers import ProposalDetails
from rulefold.servers.registry import documents, proposals, rule_sets
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.database import writing
from rulefold.servers.registry.proposals import ProposalRow, id_of
from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.rehearsal import PreparedChange


def decide(engine: sa.Engine, caller: Caller, name: str, approve: bool, reason: str) -> ProposalDetails:
    """Approve or reject an open proposal."""
    check_reason(reason)
    with writing(engine, caller.workspace) as connection:
        proposal = proposals.find_open(connection, caller.workspace, name)
        if not approve:
            proposals.close(connection, proposal, "rejected", caller, reason)
            proposals.have_examined_again(connection, sharing_a_file_with=proposal)
        elif is_barred_as_its_author(caller, proposal.author):
            message = (
                "nobody may approve their own proposal here; ask another approver, or allow it on the server with "
                f"`{self_approval_command(caller.workspace)}`"
            )
            raise Refusal(HTTPStatus.FORBIDDEN, message)
        else:
            publish(connection, proposal, caller, reason)
        return proposals.describe(connection, caller.workspace, name)


def check_reason(reason: str) -> None:
    if not reason.strip():
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "a decision needs a reason")


def is_barred_as_its_author(caller: Caller, author: str) -> bool:
    return caller.is_named(author) and not caller.allows_self_approval


def self_approval_command(workspace: str) -> str:
    return f"rulefold registry workspace --workspace {workspace} --self-approval"


def publish(connection: sa.Connection, proposal: ProposalRow, approver: Caller, reason: str) -> None:
    """Make an open proposal's changes, and publish the result as the next rule set. The caller is `writing`.

    Others may have been approved since it was last examined, so it is examined again.
    """
    workspace = proposal.workspace
    _refuse_if_outdated(connection, proposal)
    writes = proposals.writes_of(connection, proposal)
    documents.check_writes(connection, workspace, writes)
    rehearsal = PreparedChange.read(connection, workspace, writes).rehearse()
    if rehearsal.result is None:
        first_error = next(found for found in rehearsal.evidence.diagnostics if found.severity == "error")
        trouble = "no longer builds" if proposal.is_approvable else "does not build, or fails its own examples"
        raise Refusal(HTTPStatus.CONFLICT, f"{id_of(proposal.number)} {trouble}: {first_error}")
    rehearsal.check_that_it_fits(connection)

    message = proposals.version_message(proposal)
    for write in writes:
        documents.store(connection, workspace, write, proposal.author, message, rule_set=rehearsal.result.version)
    rule_sets.publish(connection, workspace, rehearsal.result)
    proposals.amend(connection, proposal, **rehearsal.columns())
    proposals.close(connection, proposal, "approved", approver, reason)


def _refuse_if_outdated(connection: sa.Connection, proposal: ProposalRow) -> None:
    if overtakers := proposals.overtakers_of(connection, proposal):
        path = min(overtakers)
        version = len(documents.history(connection, proposal.workspace, path))
        message = (
            f"{id_of(proposal.number)} is outdated: {', '.join(proposals.all_of(overtakers))} came first, and {path} "
            f"is at version {version}; when {proposal.author} pushes again, the changes are merged"
        )
        raise Refusal(HTTPStatus.CONFLICT, message)
