"""The JSON routes. Their names, docstrings and types are published in the OpenAPI description."""

from collections.abc import Mapping, Sequence
from datetime import date
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from rulefold.project.registry.answers import ProposalStatus, TokenHolder, WriteAnswer
from rulefold.servers.registry import (
    bodies,
    deciding,
    decisions,
    documents,
    edits,
    proposals,
    proposing,
    rollbacks,
    rule_sets,
    usage,
)
from rulefold.servers.registry.dependencies import Approver, Engine, Proposer, Reader, admit_bearer
from rulefold.servers.registry.documents import Write

router = APIRouter()

RouteAnswer = Mapping[str, Any]
"""The description promises only an object. The shapes are in `rulefold.project.registry.answers`."""

VersionInQuery = Annotated[int, Query(ge=0, le=bodies.LARGEST_INTEGER)]
VersionOrLatest = Annotated[int | None, Query(ge=0, le=bodies.LARGEST_INTEGER)]
SearchWords = Annotated[str, Query(max_length=200, pattern=bodies.NO_NUL)]


@router.get("/health", status_code=HTTPStatus.NO_CONTENT)
async def health() -> Response:
    """Needs no token, and says nothing."""
    return Response(status_code=HTTPStatus.NO_CONTENT)


# Every hook event comes here, and FastAPI's dependencies would halve the throughput. So this route admits its caller
# by itself, and spells out what they would have added to the description.
@router.get(
    "/rules",
    responses={
        HTTPStatus.NO_CONTENT: {"description": "Nothing is published yet."},
        HTTPStatus.NOT_MODIFIED: {"description": "The ETag is current."},
    },
    openapi_extra={
        "security": [{"HTTPBearer": []}],
        "parameters": [{"name": "workspace", "in": "query", "schema": {"type": "string"}}],
    },
)
async def current_rules(request: Request) -> Response:
    """The published rule set, compiled for hooks. The ETag is the SHA-256 of the body."""
    caller = await admit_bearer(request, "read")
    if not caller.version:
        return Response(status_code=HTTPStatus.NO_CONTENT)
    headers = {"ETag": caller.etag, "Cache-Control": "private, no-cache", "Vary": "Accept-Encoding"}
    if caller.etag in request.headers.get("if-none-match", ""):
        return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)

    is_zipped = "gzip" in request.headers.get("accept-encoding", "")
    if is_zipped:
        headers["Content-Encoding"] = "gzip"
    engine = request.app.state.engine
    body = await run_in_threadpool(rule_sets.published_body, engine, caller.workspace, caller.version, is_zipped)
    return Response(body, media_type="application/json", headers=headers)


@router.get("/rules/files")
def rule_files(caller: Reader, engine: Engine, version: VersionOrLatest = None) -> RouteAnswer:
    """The sources of a rule set, byte for byte, with the hash of every version that each has had."""
    return rule_sets.sources(engine, caller, version)


@router.get("/me")
def me(caller: Reader) -> RouteAnswer:
    return TokenHolder(name=caller.name, workspace=caller.workspace, role=caller.role, canApprove=caller.may("approve"))


@router.get("/docs")
def search(caller: Reader, engine: Engine, q: SearchWords = "") -> Sequence[RouteAnswer]:
    with engine.connect() as connection:
        matches = documents.search(connection, caller.workspace, q)
    return [{**match, "excerpt": match["excerpt"].casefold()} for match in matches]  # as this route was released


@router.get("/docs/{path:path}")
def read_document(caller: Reader, engine: Engine, path: str, version: VersionOrLatest = None) -> RouteAnswer:
    with engine.connect() as connection:
        return documents.read(connection, caller.workspace, path, version)


@router.put("/docs/{path:path}")
def write_document(
    caller: Proposer, engine: Engine, path: str, body: bodies.DocumentWrite, response: Response
) -> RouteAnswer:
    """A note or guide is written at once. For a file under skills/, the answer is 202 and a proposal."""
    answer = edits.write_or_propose(engine, caller, Write(path, body.base, body.text.encode()), body.message)
    response.status_code = _status_of(answer)
    return answer


@router.delete("/docs/{path:path}")
def delete_document(
    caller: Proposer, engine: Engine, path: str, base: VersionInQuery, response: Response
) -> RouteAnswer:
    answer = edits.write_or_propose(engine, caller, Write(path, base, content=None), f"Delete {path}")
    response.status_code = _status_of(answer)
    return answer


@router.post("/rollback/{path:path}")
def roll_back(caller: Proposer, engine: Engine, path: str, body: bodies.Rollback, response: Response) -> RouteAnswer:
    """An earlier version's content becomes a new version."""
    answer = edits.roll_back(engine, caller, path, body.to, body.base, body.message)
    response.status_code = _status_of(answer)
    return answer


def _status_of(answer: WriteAnswer) -> HTTPStatus:
    return HTTPStatus.ACCEPTED if "proposal" in answer else HTTPStatus.OK


@router.get("/history/{path:path}")
def history(caller: Reader, engine: Engine, path: str) -> Sequence[RouteAnswer]:
    with engine.connect() as connection:
        return documents.history(connection, caller.workspace, path)


@router.get("/diff/{path:path}")
def diff(caller: Reader, engine: Engine, path: str, old: VersionInQuery, new: VersionOrLatest = None) -> dict[str, str]:
    with engine.connect() as connection:
        return {"diff": documents.diff(connection, caller.workspace, path, old, new)}


@router.post("/proposals", status_code=HTTPStatus.ACCEPTED)
def propose(caller: Proposer, engine: Engine, body: bodies.Proposal) -> RouteAnswer:
    """If you have already proposed just this, and it is still open, the answer is that proposal."""
    writes = [Write(change.path, change.base, change.content) for change in body.changes]
    return proposing.propose(engine, caller, writes, body.message, replaces=body.replaces)


@router.get("/proposals")
def list_proposals(caller: Reader, engine: Engine, status: ProposalStatus | None = None) -> Sequence[RouteAnswer]:
    with engine.connect() as connection:
        return proposals.summaries(connection, caller.workspace, status)


@router.get("/proposals/{name}")
def read_proposal(caller: Reader, engine: Engine, name: str) -> RouteAnswer:
    return proposing.describe_afresh(engine, caller.workspace, name)


@router.post("/proposals/{name}/decision")
def decide(caller: Approver, engine: Engine, name: str, body: bodies.Decision) -> RouteAnswer:
    return deciding.decide(engine, caller, name, body.approve, body.reason)


@router.post("/proposals/{name}/withdrawal")
def withdraw(caller: Proposer, engine: Engine, name: str, body: bodies.Grounds) -> RouteAnswer:
    """Close an open proposal of your own."""
    return proposing.withdraw(engine, caller, name, body.reason)


@router.post("/proposals/{name}/rollback")
def roll_back_proposal(caller: Proposer, engine: Engine, name: str, body: bodies.Grounds) -> RouteAnswer:
    """Propose undoing an approved proposal.

    That is published at once if the caller approved it, and every later change to its files.
    """
    return rollbacks.roll_back(engine, caller, name, body.reason)


@router.get("/log")
def decision_log(caller: Reader, engine: Engine) -> Sequence[RouteAnswer]:
    with engine.connect() as connection:
        return decisions.all_decisions(connection, caller.workspace)


@router.put("/usage", status_code=HTTPStatus.NO_CONTENT)
def send_usage(caller: Reader, engine: Engine, body: bodies.Usage) -> None:
    usage.receive(engine, caller, body)


@router.get("/usage")
def usage_totals(caller: Reader, engine: Engine, since: date = date.min) -> Sequence[RouteAnswer]:
    with engine.connect() as connection:
        return usage.totals(connection, caller.workspace, since)
