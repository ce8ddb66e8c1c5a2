"""Proposals as they are stored and read. `proposing`, `deciding` and `rollbacks` make and close them."""

import json
import re
from collections.abc import Collection, Mapping
from http import HTTPStatus
from typing import Any

import sqlalchemy as sa

from rulefold.project.registry.answers import ProposalDetails, ProposalStatus, ProposalSummary
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.decisions import decision_on, log_decision
from rulefold.servers.registry.documents import Write, is_stale
from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.tables import documents, proposals, proposed_files, versions

ProposalRow = sa.Row[Any]

_MAX_LISTED = 200
# `P-12`, `p12` or `12`. Nine digits fit every database's integer.
_PROPOSAL_NAME = re.compile(r"(?:P-?)?(?P<number>[0-9]{1,9})", re.IGNORECASE)


def id_of(number: int) -> str:
    return f"P-{number}"


def version_message(proposal: ProposalRow) -> str:
    """The message of each version that a proposal publishes. It is also what links the two."""
    return f"{id_of(proposal.number)} {proposal.message}"


def id_in(version_message: str) -> str:
    """The proposal that published a version of a rule."""
    return version_message.partition(" ")[0]


def find(connection: sa.Connection, workspace: str, name: str) -> ProposalRow:
    named = _PROPOSAL_NAME.fullmatch(name)
    if named:
        query = proposals.select().where(proposals.c.workspace == workspace, proposals.c.number == int(named["number"]))
        row = connection.execute(query).first()
        if row is not None:
            return row
    raise Refusal(HTTPStatus.NOT_FOUND, "there is no such proposal")


def find_open(connection: sa.Connection, workspace: str, name: str) -> ProposalRow:
    proposal = find(connection, workspace, name)
    if proposal.status != "open":
        message = f"{id_of(proposal.number)} is already {proposal.status}"
        if successor := _linked(connection, proposal, proposals.c.replaces):
            message += f" by {successor}"
        raise Refusal(HTTPStatus.CONFLICT, message)
    return proposal


def writes_of(connection: sa.Connection, proposal: ProposalRow) -> list[Write]:
    """What a proposal asks for, by path."""
    rows = connection.execute(proposed_files.select().where(_belongs_to(proposal, proposed_files)))
    return sorted((Write(row.path, row.base, row.content) for row in rows), key=lambda write: write.path)


def amend(connection: sa.Connection, proposal: ProposalRow, **columns: object) -> None:
    """Change what is known of a proposal. Its files never change."""
    connection.execute(proposals.update().where(_belongs_to(proposal, proposals)).values(columns))


def have_examined_again(connection: sa.Connection, sharing_a_file_with: ProposalRow) -> None:
    """Open proposals may carry the change that was just rejected, and their evidence is to say so."""
    workspace = sharing_a_file_with.workspace
    theirs = proposed_files.alias()
    sharing = (
        sa.select(theirs.c.number)
        .join_from(proposed_files, theirs, _is_the_same_file(theirs))
        .where(_belongs_to(sharing_a_file_with, proposed_files))
    )
    is_concerned = proposals.c.workspace == workspace, proposals.c.status == "open", proposals.c.number.in_(sharing)
    connection.execute(proposals.update().where(*is_concerned).values(examined_on=None))


def close(connection: sa.Connection, proposal: ProposalRow, status: ProposalStatus, by: Caller, reason: str) -> None:
    """End an open proposal, and log that. The caller is `writing`."""
    amend(connection, proposal, status=status)
    is_self_approval = status == "approved" and by.is_named(proposal.author)
    log_decision(connection, by.workspace, status, id_of(proposal.number), by.name, reason, is_self_approval)


def describe(connection: sa.Connection, workspace: str, name: str) -> ProposalDetails:
    """One proposal, with its files, its evidence as it was stored, and what has become of it."""
    proposal = find(connection, workspace, name)
    paths = connection.scalars(sa.select(proposed_files.c.path).where(_belongs_to(proposal, proposed_files)))
    overtakers = overtakers_of(connection, proposal)
    evidence = json.loads(proposal.evidence)
    return {
        **_summary(proposal, overtakers, _published_rollbacks(connection, workspace)),
        "approvable": evidence["approvable"],
        "files": sorted(paths),
        "evidence": evidence,
        "decision": decision_on(connection, workspace, id_of(proposal.number)),
        "outdatedFiles": sorted(overtakers),
        "replaces": id_of(proposal.replaces) if proposal.replaces else None,
        "replacedBy": _linked(connection, proposal, proposals.c.replaces),
        "rollsBack": id_of(proposal.rolls_back) if proposal.rolls_back else None,
        "isRepeat": False,
        "leftOut": [],
        "openRollback": _linked(connection, proposal, proposals.c.rolls_back, status="open"),
        "rivals": [] if overtakers else _rivals_of(connection, proposal),
    }


def summaries(
    connection: sa.Connection,
    workspace: str,
    status: ProposalStatus | None = None,
    skipped: int = 0,
    count: int = _MAX_LISTED,
) -> list[ProposalSummary]:
    """The proposals with this status, or with any: the open ones first, and then the newest."""
    is_decided = proposals.c.status != "open"
    query = (
        sa.select(*proposals.c["workspace", "number", "status", "author", "message", "created", "is_approvable"])
        .where(proposals.c.workspace == workspace)
        .order_by(is_decided, proposals.c.number.desc())
        .offset(skipped)
        .limit(count)
    )
    if status:
        query = query.where(proposals.c.status == status)
    rollbacks = _published_rollbacks(connection, workspace)
    return [_summary(row, overtakers_of(connection, row), rollbacks) for row in connection.execute(query).all()]


def headings(connection: sa.Connection, workspace: str, ids: Collection[str]) -> dict[str, ProposalRow]:
    """The author and the message of each of a few proposals, and what it rolls back."""
    numbers = [int(proposal_id.removeprefix("P-")) for proposal_id in ids]
    query = sa.select(*proposals.c["number", "author", "message", "rolls_back"]).where(
        proposals.c.workspace == workspace, proposals.c.number.in_(numbers)
    )
    return {id_of(row.number): row for row in connection.execute(query)}


def overtakers_of(connection: sa.Connection, proposal: ProposalRow) -> dict[str, list[str]]:
    """For each file of an open proposal that has changed since it was made, the proposals that changed it."""
    if proposal.status != "open":
        return {}
    query = (
        sa.select(*proposed_files.c["path", "base"], *documents.c["version", "is_deleted"], versions.c.message)
        .join_from(proposed_files, documents, _is_the_same_file(documents))
        .join(versions, _is_the_same_file(versions) & (versions.c.version > proposed_files.c.base))
        .where(_belongs_to(proposal, proposed_files))
        .order_by(versions.c.rule_set)
    )
    overtakers: dict[str, list[str]] = {}
    for row in connection.execute(query):
        if is_stale(row.base, row.version, row.is_deleted):
            overtakers.setdefault(row.path, []).append(id_in(row.message))
    return overtakers


def all_of(overtakers: dict[str, list[str]]) -> list[str]:
    """Each of the proposals that overtook any file, once."""
    return list(dict.fromkeys(name for names in overtakers.values() for name in names))


def is_the_proposal_of(files: sa.FromClause) -> sa.ColumnElement[bool]:
    """The condition that joins proposed files to their proposals."""
    return sa.and_(proposals.c.workspace == files.c.workspace, proposals.c.number == files.c.number)


def _rivals_of(connection: sa.Connection, proposal: ProposalRow) -> list[str]:
    """The other open proposals that start from the same version of one of this one's files."""
    if proposal.status != "open":
        return []
    theirs = proposed_files.alias()
    from_the_same_version = sa.and_(*(theirs.c[key] == proposed_files.c[key] for key in ("workspace", "path", "base")))
    query = (
        sa.select(proposals.c.number)
        .distinct()
        .join_from(proposed_files, theirs, from_the_same_version)
        .join(proposals, is_the_proposal_of(theirs))
        .where(_belongs_to(proposal, proposed_files), proposals.c.number != proposal.number)
        .where(proposals.c.status == "open")
        .order_by(proposals.c.number)
    )
    return [id_of(number) for number in connection.scalars(query)]


def _published_rollbacks(connection: sa.Connection, workspace: str) -> dict[int, int]:
    """The number of each approved rollback, oldest first, with that of the proposal that it rolls back."""
    query = (
        sa.select(*proposals.c["number", "rolls_back"])
        .where(proposals.c.workspace == workspace, proposals.c.status == "approved")
        .where(proposals.c.rolls_back.is_not(None))
        .order_by(proposals.c.number)
    )
    return {row.number: row.rolls_back for row in connection.execute(query)}


def _last_reversal(number: int, rollbacks: Mapping[int, int]) -> tuple[str | None, bool]:
    """The last rollback that took a proposal out or brought it back, and whether it took it out.

    A rollback can be rolled back in turn, and each step does the opposite of the one before.
    """
    takes_it_out = {number: False}
    last = None
    for rollback, target in rollbacks.items():
        if target in takes_it_out:
            takes_it_out[rollback] = not takes_it_out[target]
            last = rollback
    return (id_of(last), takes_it_out[last]) if last else (None, False)


def _linked(
    connection: sa.Connection, proposal: ProposalRow, link: sa.ColumnElement[int], status: ProposalStatus | None = None
) -> str | None:
    """The latest proposal that names this one in the column `link`."""
    query = sa.select(sa.func.max(proposals.c.number)).where(
        proposals.c.workspace == proposal.workspace, link == proposal.number
    )
    if status:
        query = query.where(proposals.c.status == status)
    number = connection.scalar(query)
    return id_of(number) if number else None


def _belongs_to(proposal: ProposalRow, table: sa.Table) -> sa.ColumnElement[bool]:
    """The condition that picks a proposal's rows in a table."""
    return sa.and_(table.c.workspace == proposal.workspace, table.c.number == proposal.number)


def _is_the_same_file(table: sa.FromClause) -> sa.ColumnElement[bool]:
    return sa.and_(table.c.workspace == proposed_files.c.workspace, table.c.path == proposed_files.c.path)


def _summary(row: ProposalRow, overtakers: dict[str, list[str]], rollbacks: Mapping[int, int]) -> ProposalSummary:
    reversal, is_rolled_back = _last_reversal(row.number, rollbacks)
    return ProposalSummary(
        id=id_of(row.number),
        status=row.status,
        author=row.author,
        message=row.message,
        created=row.created,
        approvable=row.is_approvable,
        outdatedBy=all_of(overtakers),
        rolledBackBy=reversal if is_rolled_back else None,
        restoredBy=None if is_rolled_back else reversal,
    )
