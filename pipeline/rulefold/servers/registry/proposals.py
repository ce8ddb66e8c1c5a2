"""The only way that rules change: someone proposes, and someone else approves."""

import json
import re
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import sqlalchemy as sa

from rulefold.base.formats import encode_json
from rulefold.project.registry.answers import ProposalDetails, ProposalStatus, ProposalSummary
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.servers.registry import documents, rule_sets
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.database import next_number, now, writing
from rulefold.servers.registry.decisions import decision_on, log_decision
from rulefold.servers.registry.documents import Write
from rulefold.servers.registry.evidence import Evidence, examine
from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.tables import proposals, proposed_files

_MAX_LISTED = 200
# `P-12`, `p12` or `12`. Nine digits fit every database's integer.
_PROPOSAL_NAME = re.compile(r"(?:P-?)?(?P<number>[0-9]{1,9})", re.IGNORECASE)


def propose(engine: sa.Engine, caller: Caller, writes: Sequence[Write], message: str) -> ProposalDetails:
    """Store a change to the rules for review, with the evidence of what it would do."""
    workspace = caller.workspace
    _check_paths(writes)
    with engine.connect() as connection:
        documents.check_writes(connection, workspace, writes)
        latest = rule_sets.latest(connection, workspace)
    old, new = _before_and_after(latest.contents, writes)
    if old == new:
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "this would change nothing")
    evidence, _ = examine(workspace, old, new, latest.tokens_by_layer)

    with writing(engine, workspace) as connection:
        documents.check_writes(connection, workspace, writes)  # others could write while the change was examined
        number = next_number(connection, proposals, workspace)
        connection.execute(
            proposals.insert().values(
                workspace=workspace,
                number=number,
                status="open",
                author=caller.name,
                message=message,
                created=now(),
                evidence=encode_json(evidence).decode(),
            )
        )
        files = [{"workspace": workspace, "number": number, **write._asdict()} for write in writes]
        connection.execute(proposed_files.insert(), files)
        return describe(connection, workspace, _id_of(number))


def decide(engine: sa.Engine, caller: Caller, name: str, approve: bool, reason: str) -> ProposalDetails:
    """Approve or reject an open proposal. An approval publishes the whole rule set in the same transaction."""
    if not reason.strip():
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "a decision needs a reason")
    with writing(engine, caller.workspace) as connection:
        proposal = _find(connection, caller.workspace, name)
        proposal_id = _id_of(proposal.number)
        if proposal.status != "open":
            raise Refusal(HTTPStatus.CONFLICT, f"{proposal_id} is already {proposal.status}")

        if approve:
            if proposal.author.casefold() == caller.name.casefold():
                raise Refusal(HTTPStatus.FORBIDDEN, "nobody may approve their own proposal")
            evidence = _publish(connection, proposal)
            outcome = {"status": "approved", "evidence": encode_json(evidence).decode()}
        else:
            outcome = {"status": "rejected"}
        connection.execute(proposals.update().where(_belongs_to(proposal, proposals)).values(outcome))
        log_decision(connection, caller.workspace, outcome["status"], proposal_id, caller.name, reason)
        return describe(connection, caller.workspace, name)


def describe(connection: sa.Connection, workspace: str, name: str) -> ProposalDetails:
    """One proposal, with its files, its evidence and what was decided."""
    proposal = _find(connection, workspace, name)
    paths = connection.scalars(sa.select(proposed_files.c.path).where(_belongs_to(proposal, proposed_files)))
    return {
        **_summary(proposal),
        "files": sorted(paths),
        "evidence": json.loads(proposal.evidence),
        "decision": decision_on(connection, workspace, _id_of(proposal.number)),
    }


def summaries(connection: sa.Connection, workspace: str, status: ProposalStatus | None = None) -> list[ProposalSummary]:
    """The proposals with this status, or with any: the open ones first, and then the newest."""
    is_decided = proposals.c.status != "open"
    query = (
        sa.select(*proposals.c["number", "status", "author", "message", "created"])
        .where(proposals.c.workspace == workspace)
        .order_by(is_decided, proposals.c.number.desc())
        .limit(_MAX_LISTED)
    )
    if status:
        query = query.where(proposals.c.status == status)
    return [_summary(row) for row in connection.execute(query)]


def _check_paths(writes: Sequence[Write]) -> None:
    paths = [write.path for write in writes]
    for path in paths:
        documents.check_path(path)
    are_all_rules = all(path.startswith(RULES_FOLDER) for path in paths)
    if not are_all_rules or len(set(paths)) < len(paths):
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, f"a proposal changes files under {RULES_FOLDER}, each once")


def _publish(connection: sa.Connection, proposal: sa.Row[Any]) -> Evidence:
    """Make a proposal's changes, and publish the result as the next rule set.

    Others may have been approved since it was made, so it is examined again. The new evidence is returned.
    """
    workspace = proposal.workspace
    proposal_id = _id_of(proposal.number)
    if not json.loads(proposal.evidence)["approvable"]:
        raise Refusal(HTTPStatus.CONFLICT, f"{proposal_id} does not build, or fails its own examples")
    rows = connection.execute(proposed_files.select().where(_belongs_to(proposal, proposed_files)))
    writes = [Write(row.path, row.base, row.content) for row in rows]
    documents.check_writes(connection, workspace, writes)

    latest = rule_sets.latest(connection, workspace)
    old, new = _before_and_after(latest.contents, writes)
    evidence, build = examine(workspace, old, new, latest.tokens_by_layer)
    if build is None:
        first_error = next(found for found in evidence.diagnostics if found.severity == "error")
        raise Refusal(HTTPStatus.CONFLICT, f"{proposal_id} no longer builds: {first_error}")

    version = latest.version + 1
    message = f"{proposal_id} {proposal.message}"
    for write in writes:
        documents.store(connection, workspace, write, proposal.author, message, rule_set=version)
    rule_sets.publish(connection, workspace, version, build)
    return evidence


def _before_and_after(
    contents: Mapping[str, bytes | None], writes: Sequence[Write]
) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The folder of skills as it is, and as the writes would leave it."""
    written = {write.path: write.content for write in writes}
    return _as_folder_of_skills(contents), _as_folder_of_skills({**contents, **written})


def _as_folder_of_skills(contents: Mapping[str, bytes | None]) -> dict[str, bytes]:
    """Documents as the compiler takes them: sorted, by their path in the folder, and without the deleted ones."""
    in_order = sorted(contents.items())
    return {path.removeprefix(RULES_FOLDER): content for path, content in in_order if content is not None}


def _find(connection: sa.Connection, workspace: str, name: str) -> sa.Row[Any]:
    named = _PROPOSAL_NAME.fullmatch(name)
    if named:
        query = proposals.select().where(proposals.c.workspace == workspace, proposals.c.number == int(named["number"]))
        row = connection.execute(query).first()
        if row is not None:
            return row
    raise Refusal(HTTPStatus.NOT_FOUND, "there is no such proposal")


def _belongs_to(proposal: sa.Row[Any], table: sa.Table) -> sa.ColumnElement[bool]:
    """The condition that picks a proposal's rows in a table."""
    return sa.and_(table.c.workspace == proposal.workspace, table.c.number == proposal.number)


def _summary(row: sa.Row[Any]) -> ProposalSummary:
    return ProposalSummary(
        id=_id_of(row.number), status=row.status, author=row.author, message=row.message, created=row.created
    )


def _id_of(number: int) -> str:
    return f"P-{number}"
