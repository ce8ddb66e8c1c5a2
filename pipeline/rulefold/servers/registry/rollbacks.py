"""Undoing a whole approved proposal, while keeping what later ones changed."""

from collections.abc import Sequence
from http import HTTPStatus

import sqlalchemy as sa

from rulefold.base.diagnostics import RulefoldError
from rulefold.project.registry.answers import ProposalDetails
from rulefold.project.registry.merging import merge_file
from rulefold.servers.registry import deciding, documents, proposals, proposing
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.database import writing
from rulefold.servers.registry.decisions import decision_on
from rulefold.servers.registry.documents import Write
from rulefold.servers.registry.proposals import ProposalRow, id_in, id_of
from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.tables import documents as latest_documents
from rulefold.servers.registry.tables import versions


def roll_back(engine: sa.Engine, caller: Caller, name: str, reason: str) -> ProposalDetails:
    """Propose the rollback and, if it builds and the caller needs nobody else's approval, publish it."""
    deciding.check_reason(reason)
    with engine.connect() as connection:
        original = proposals.find(connection, caller.workspace, name)
        writes = undoing_writes(connection, original)
        is_at_once = needs_no_other_approval(connection, caller, original)
    message = f"Roll back {id_of(original.number)}: {reason}"
    rollback = proposing.propose(engine, caller, writes, message, rolls_back=original.number)
    if not (is_at_once and rollback["evidence"]["approvable"]):
        return rollback

    with writing(engine, caller.workspace) as connection:
        deciding.publish(connection, proposals.find_open(connection, caller.workspace, rollback["id"]), caller, reason)
        return proposals.describe(connection, caller.workspace, rollback["id"])


def needs_no_other_approval(connection: sa.Connection, caller: Caller, original: ProposalRow) -> bool:
    """Whoever approved a proposal could as well have rejected it, so they may take their approval back alone.

    That ends once someone else has approved a change to one of its files.
    """
    if not caller.may("approve") or caller.allows_self_approval:
        return caller.may("approve")
    concerned = {id_of(original.number)}
    for path, published, _latest in _published_by(connection, original):
        concerned.update(_later_proposals(connection, caller.workspace, path, published))
    approvals = [decision_on(connection, caller.workspace, proposal_id) for proposal_id in concerned]
    return all(approval is not None and caller.is_named(approval["who"]) for approval in approvals)


def undoing_writes(connection: sa.Connection, original: ProposalRow) -> list[Write]:
    """What would take an approved proposal's changes out of the latest rules. It refuses if nothing can."""
    workspace, proposal_id = original.workspace, id_of(original.number)
    if original.status != "approved":
        raise Refusal(HTTPStatus.CONFLICT, f"{proposal_id} is {original.status}, so there is nothing to roll back")

    writes = []
    for path, published, latest in _published_by(connection, original):
        before = documents.content_at(connection, workspace, path, published - 1) if published > 1 else None
        after = documents.content_at(connection, workspace, path, published)
        present = documents.content_at(connection, workspace, path, latest)
        try:
            undone = merge_file(base=after, ours=present, theirs=before)
        except RulefoldError as error:
            raise Refusal(HTTPStatus.CONFLICT, f"on the server, {error.diagnostics[0].message}") from None
        if undone.is_conflict:
            later = _later_proposals(connection, workspace, path, published)
            message = (
                f"{proposal_id} cannot be rolled back by itself, since {', '.join(later)} changed the same part of "
                f"{path}; roll that back first, or push the text that you want"
            )
            raise Refusal(HTTPStatus.CONFLICT, message)
        if undone.content != present:
            writes.append(Write(path, latest, undone.content))

    if not writes:
        raise Refusal(HTTPStatus.CONFLICT, f"the changes of {proposal_id} are already undone")
    if _would_delete_everything(connection, workspace, writes):
        raise Refusal(HTTPStatus.CONFLICT, f"{proposal_id} cannot be rolled back, since no rule would be left")
    return writes


def _later_proposals(connection: sa.Connection, workspace: str, path: str, version: int) -> list[str]:
    return [id_in(item["message"]) for item in documents.history(connection, workspace, path)[version:]]


def _published_by(connection: sa.Connection, proposal: ProposalRow) -> list[tuple[str, int, int]]:
    """Each file's path, the version that the proposal gave it, and its latest version."""
    is_the_same_file = sa.and_(*(versions.c[key] == latest_documents.c[key] for key in ("workspace", "path")))
    query = (
        sa.select(versions.c.path, versions.c.version, latest_documents.c.version.label("latest"))
        .join_from(versions, latest_documents, is_the_same_file)
        .where(versions.c.workspace == proposal.workspace, versions.c.rule_set.is_not(None))
        .where(versions.c.message.startswith(f"{id_of(proposal.number)} "))
        .order_by(versions.c.path)
    )
    return [(row.path, row.version, row.latest) for row in connection.execute(query)]


def _would_delete_everything(connection: sa.Connection, workspace: str, writes: Sequence[Write]) -> bool:
    if any(write.content is not None for write in writes):
        return False
    return len(writes) == len(documents.sources(connection, workspace))
