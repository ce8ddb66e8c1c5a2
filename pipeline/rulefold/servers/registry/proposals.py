"""The only way that rules change: someone proposes, and someone else approves."""

import gzip
import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from rulefold.agents.sync.hook_table import rule_set_of
from rulefold.base.formats import encode_json
from rulefold.model.build import Build
from rulefold.model.hook_formats import in_format_1
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.servers.registry import documents
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.database import Refusal, log_decision, next_number, now, writing
from rulefold.servers.registry.documents import Write
from rulefold.servers.registry.evidence import Evidence, examine, layers_of
from rulefold.servers.registry.tables import decisions, proposals, proposed_files, rule_sets, workspaces

_LISTED = 200


def propose(engine: sa.Engine, caller: Caller, writes: Sequence[Write], message: str) -> dict[str, Any]:
    for write in writes:
        documents.check_path(write.path)
    if not all(write.path.startswith(RULES_FOLDER) for write in writes) or len({w.path for w in writes}) < len(writes):
        raise Refusal(422, f"a proposal changes files under {RULES_FOLDER}, each once")
    with engine.connect() as connection:
        documents.check_writes(connection, caller.workspace, writes)
        _, old, new, layers = _sides(connection, caller.workspace, writes)
    if old == new:
        raise Refusal(422, "this would change nothing")
    evidence, _ = examine(caller.workspace, old, new, layers)
    with writing(engine, caller.workspace) as connection:
        documents.check_writes(connection, caller.workspace, writes)
        key = {"workspace": caller.workspace, "number": next_number(connection, proposals, caller.workspace)}
        about = {"status": "open", "author": caller.name, "message": message, "created": now()}
        connection.execute(proposals.insert().values(**key, **about, evidence=_encoded(evidence)))
        connection.execute(proposed_files.insert(), [key | write._asdict() for write in writes])
        return describe(connection, caller.workspace, f"P-{key['number']}")


def decide(engine: sa.Engine, caller: Caller, name: str, approve: bool, reason: str) -> dict[str, Any]:
    """An approval publishes the whole rule set in the same transaction."""
    if not reason.strip():
        raise Refusal(422, "a decision needs a reason")
    with writing(engine, caller.workspace) as connection:
        row = _find(connection, caller.workspace, name)
        if row.status != "open":
            raise Refusal(409, f"P-{row.number} is already {row.status}")
        if approve and row.author.casefold() == caller.name.casefold():
            raise Refusal(403, "nobody may approve their own proposal")
        status = "approved" if approve else "rejected"
        values = {"status": status} | ({"evidence": _encoded(_publish(connection, row))} if approve else {})
        connection.execute(proposals.update().where(*_key(proposals, row)).values(values))
        log_decision(connection, caller.workspace, status, f"P-{row.number}", caller.name, reason)
        return describe(connection, caller.workspace, name)


def describe(connection: sa.Connection, workspace: str, name: str) -> dict[str, Any]:
    row = _find(connection, workspace, name)
    paths = connection.scalars(sa.select(proposed_files.c.path).where(*_key(proposed_files, row)))
    found = _summary(row) | {"files": sorted(paths), "evidence": json.loads(row.evidence)}
    return found | {"decision": next(iter(decision_log(connection, workspace, f"P-{row.number}")), None)}


def listed(connection: sa.Connection, workspace: str, status: str | None) -> list[dict[str, Any]]:
    query = sa.select(*proposals.c["number", "status", "author", "message", "created"]).where(
        proposals.c.workspace == workspace
    )
    query = query.where(proposals.c.status == status) if status else query
    rows = connection.execute(query.order_by(proposals.c.status != "open", proposals.c.number.desc()).limit(_LISTED))
    return [_summary(row) for row in rows]


def decision_log(connection: sa.Connection, workspace: str, subject: str | None = None) -> list[dict[str, Any]]:
    query = sa.select(*decisions.c["created", "action", "subject", "who", "reason"]).where(
        decisions.c.workspace == workspace
    )
    query = (
        query.where(decisions.c.subject == subject, decisions.c.action.in_(["approved", "rejected"]))
        if subject
        else query
    )
    return [row._asdict() for row in connection.execute(query.order_by(decisions.c.number))]


def _publish(connection: sa.Connection, proposal: sa.Row[Any]) -> Evidence:
    """Other proposals may have been approved since this one was made, so it is examined again."""
    workspace = proposal.workspace
    query = sa.select(*proposed_files.c["path", "base", "content"]).where(*_key(proposed_files, proposal))
    writes = [Write(*row) for row in connection.execute(query)]
    if not json.loads(proposal.evidence)["approvable"]:
        raise Refusal(409, f"P-{proposal.number} does not build, or fails its own examples")
    documents.check_writes(connection, workspace, writes)
    version, old, new, layers = _sides(connection, workspace, writes)
    evidence, build = examine(workspace, old, new, layers)
    if not build:
        error = next(found for found in evidence.diagnostics if found.severity == "error")
        raise Refusal(409, f"P-{proposal.number} no longer builds: {error}")

    version += 1
    for write in writes:
        documents.store(
            connection, workspace, write, proposal.author, f"P-{proposal.number} {proposal.message}", version
        )
    body = _body(build, workspace, version)
    published = {"body": gzip.compress(body, 6, mtime=0), "layers": json.dumps(layers_of(build))}
    connection.execute(rule_sets.insert().values(workspace=workspace, version=version, **published))
    etag = f'"{hashlib.sha256(body).hexdigest()}"'
    connection.execute(workspaces.update().where(workspaces.c.name == workspace).values(version=version, etag=etag))
    return evidence


def _body(build: Build, workspace: str, version: int) -> bytes:
    """What `GET /rules` sends: the hook's table, and the pages that hooks and selection read."""
    handbooks = {f"{name}/{skill.handbook}" for name, skill in build.catalog.skills.items()}
    wanted = (path for path in build.files if path.endswith((".md", "/routing.json")) and path not in handbooks)
    pages = {path: build.files[path].decode(errors="replace") for path in wanted}
    return encode_json({"workspace": workspace, "version": version, **in_format_1(rule_set_of(build)), "pages": pages})


def _sides(
    connection: sa.Connection, workspace: str, writes: Sequence[Write]
) -> tuple[int, dict[str, bytes], dict[str, bytes], dict[str, int]]:
    """The current version, its files, those after the writes, and its layers' tokens."""
    version = connection.execute(sa.select(workspaces.c.version).where(workspaces.c.name == workspace)).scalar_one()
    before = {path: row.content for path, row in documents.rule_files(connection, workspace, version).items()}
    old, new = (
        {path.removeprefix(RULES_FOLDER): content for path, content in sorted(side.items()) if content is not None}
        for side in (before, before | {write.path: write.content for write in writes})
    )
    this = (rule_sets.c.workspace == workspace) & (rule_sets.c.version == version)
    return version, old, new, json.loads(connection.scalar(sa.select(rule_sets.c.layers).where(this)) or "{}")


def _find(connection: sa.Connection, workspace: str, name: str) -> sa.Row[Any]:
    number = re.fullmatch(r"(?i)(?:P-?)?([0-9]{1,9})", name)
    query = proposals.select().where(
        proposals.c.workspace == workspace, proposals.c.number == int(number[1] if number else 0)
    )
    if not (row := connection.execute(query).first()):
        raise Refusal(404, "there is no such proposal")
    return row


def _key(table: sa.Table, proposal: sa.Row[Any]) -> tuple[sa.ColumnElement[bool], ...]:
    return table.c.workspace == proposal.workspace, table.c.number == proposal.number


def _summary(row: sa.Row[Any]) -> dict[str, Any]:
    return {
        "id": f"P-{row.number}",
        "status": row.status,
        "author": row.author,
        "message": row.message,
        "created": row.created,
    }


def _encoded(evidence: Evidence) -> str:
    return encode_json(evidence).decode()
