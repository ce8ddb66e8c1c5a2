"""The JSON routes."""

import functools
import gzip
from base64 import b64encode
from collections.abc import Awaitable, Callable
from datetime import date
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPBearer

from rulefold.base.text import as_text
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.servers.registry import bodies, documents, proposals, usage
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.database import Refusal, writing
from rulefold.servers.registry.documents import Write
from rulefold.servers.registry.tables import rule_sets

router = APIRouter()


async def _admit(request: Request, role: str) -> Caller:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    gatekeeper = request.app.state.gatekeeper
    caller: Caller = await gatekeeper.admit(
        token.strip() * (scheme.lower() == "bearer"), request.query_params.get("workspace"), role
    )
    return caller


def _with_role(role: str) -> Callable[..., Awaitable[Caller]]:
    # The last two parameters put the token and the workspace into the OpenAPI description.
    async def admit(
        request: Request, _token: Annotated[object, Depends(HTTPBearer(auto_error=False))], workspace: str | None = None
    ) -> Caller:
        return await _admit(request, role)

    return admit


async def engine_of(request: Request) -> sa.Engine:
    engine: sa.Engine = request.app.state.engine
    return engine


Engine = Annotated[sa.Engine, Depends(engine_of)]
Reader = Annotated[Caller, Depends(_with_role("read"))]
Proposer = Annotated[Caller, Depends(_with_role("propose"))]
Approver = Annotated[Caller, Depends(_with_role("approve"))]
Number = Annotated[int, Query(ge=0, le=bodies.LARGEST)]
OptionalNumber = Annotated[int | None, Query(ge=0, le=bodies.LARGEST)]


@router.get("/health", status_code=204)
async def health() -> Response:
    """Needs no token, and says nothing."""
    return Response(status_code=204)


@router.get(
    "/rules",
    responses={204: {"description": "Nothing is published yet."}, 304: {"description": "The ETag is current."}},
    openapi_extra={
        "security": [{"HTTPBearer": []}],
        "parameters": [{"name": "workspace", "in": "query", "schema": {"type": "string"}}],
    },
)
async def current_rules(request: Request) -> Response:
    """The published rule set, compiled for hooks. The ETag is the SHA-256 of the body."""
    caller = await _admit(request, "read")  # every hook event comes here, and dependencies would halve the throughput
    headers = {"ETag": caller.etag, "Cache-Control": "private, no-cache", "Vary": "Accept-Encoding"}
    if not caller.version:
        return Response(status_code=204)
    if caller.etag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    is_zipped = "gzip" in request.headers.get("accept-encoding", "")
    body = await run_in_threadpool(_published, request.app.state.engine, caller.workspace, caller.version, is_zipped)
    return Response(
        body, media_type="application/json", headers=headers | ({"Content-Encoding": "gzip"} if is_zipped else {})
    )


@functools.lru_cache(maxsize=16)
def _published(engine: sa.Engine, workspace: str, version: int, is_zipped: bool) -> bytes:
    with engine.connect() as connection:
        this = (rule_sets.c.workspace == workspace) & (rule_sets.c.version == version)
        body: bytes = connection.execute(sa.select(rule_sets.c.body).where(this)).scalar_one()
    return body if is_zipped else gzip.decompress(body)


@router.get("/rules/files")
def rule_files(caller: Reader, engine: Engine, version: OptionalNumber = None) -> dict[str, Any]:
    """The sources of a rule set, byte for byte, with the hash of every version that each has had."""
    version = caller.version if version is None else version
    if version > caller.version:
        raise Refusal(404, f"the latest rule set is version {caller.version}")
    with engine.connect() as connection:
        held, hashes = (
            documents.rule_files(connection, caller.workspace, version),
            documents.all_hashes(connection, caller.workspace),
        )
    files = [
        {"path": path, "version": row.version if row else 0, "hashes": known}
        | {"content": b64encode(row.content).decode() if row and row.content is not None else None}
        for path, known in sorted(hashes.items())
        for row in [held.get(path)]
    ]
    return {"version": version, "files": files}


@router.get("/me")
def me(caller: Reader) -> dict[str, Any]:
    return {
        "name": caller.name,
        "workspace": caller.workspace,
        "role": caller.role,
        "canApprove": caller.may("approve"),
    }


@router.get("/docs")
def search(
    caller: Reader, engine: Engine, q: Annotated[str, Query(max_length=200, pattern=bodies.NO_NUL)] = ""
) -> list[dict[str, Any]]:
    with engine.connect() as connection:
        return documents.search(connection, caller.workspace, q)


@router.get("/docs/{path:path}")
def read_document(caller: Reader, engine: Engine, path: str, version: OptionalNumber = None) -> dict[str, Any]:
    with engine.connect() as connection:
        row = documents.read(connection, caller.workspace, path, version)
    if row.content is None:
        raise Refusal(404, f"{path} was deleted in version {row.version}")
    return {
        "path": path,
        "version": row.version,
        "author": row.author,
        "created": row.created,
        "text": as_text(row.content),
    }


@router.put("/docs/{path:path}")
def write_document(
    caller: Proposer, engine: Engine, path: str, body: bodies.DocumentWrite, response: Response
) -> dict[str, Any]:
    """A note or guide is written at once. For a file under skills/, the answer is 202 and a proposal."""
    return _write(engine, caller, Write(path, body.base, body.text.encode()), body.message, response)


@router.delete("/docs/{path:path}")
def delete_document(caller: Proposer, engine: Engine, path: str, base: Number, response: Response) -> dict[str, Any]:
    return _write(engine, caller, Write(path, base, None), f"Delete {path}", response)


@router.post("/rollback/{path:path}")
def roll_back(caller: Proposer, engine: Engine, path: str, body: bodies.Rollback, response: Response) -> dict[str, Any]:
    """An earlier version's content becomes a new version."""
    with engine.connect() as connection:
        content = documents.read(connection, caller.workspace, path, body.to).content
    return _write(
        engine,
        caller,
        Write(path, body.base, content),
        body.message or f"Roll {path} back to version {body.to}",
        response,
    )


def _write(engine: sa.Engine, caller: Caller, write: Write, message: str, response: Response) -> dict[str, Any]:
    documents.check_path(write.path)
    if write.path.startswith(RULES_FOLDER):
        response.status_code = 202
        proposal = proposals.propose(engine, caller, [write], message)
        return {"path": write.path, "proposal": proposal["id"], "approvable": proposal["evidence"]["approvable"]}
    with writing(engine, caller.workspace) as connection:
        documents.check_writes(connection, caller.workspace, [write])
        return {
            "path": write.path,
            "version": documents.store(connection, caller.workspace, write, caller.name, message),
        }


@router.get("/history/{path:path}")
def history(caller: Reader, engine: Engine, path: str) -> list[dict[str, Any]]:
    with engine.connect() as connection:
        return documents.history(connection, caller.workspace, path)


@router.get("/diff/{path:path}")
def diff(caller: Reader, engine: Engine, path: str, old: Number, new: OptionalNumber = None) -> dict[str, str]:
    with engine.connect() as connection:
        before, after = (documents.read(connection, caller.workspace, path, version).content for version in (old, new))
    return {"diff": documents.diff(path, before, after)}


@router.post("/proposals", status_code=202)
def propose(caller: Proposer, engine: Engine, body: bodies.Proposal) -> dict[str, Any]:
    writes = [Write(change.path, change.base, change.content) for change in body.changes]
    return proposals.propose(engine, caller, writes, body.message)


@router.get("/proposals")
def list_proposals(
    caller: Reader, engine: Engine, status: Literal["open", "approved", "rejected"] | None = None
) -> list[dict[str, Any]]:
    with engine.connect() as connection:
        return proposals.listed(connection, caller.workspace, status)


@router.get("/proposals/{name}")
def read_proposal(caller: Reader, engine: Engine, name: str) -> dict[str, Any]:
    with engine.connect() as connection:
        return proposals.describe(connection, caller.workspace, name)


@router.post("/proposals/{name}/decision")
def decide(caller: Approver, engine: Engine, name: str, body: bodies.Decision) -> dict[str, Any]:
    return proposals.decide(engine, caller, name, body.approve, body.reason)


@router.get("/log")
def decision_log(caller: Reader, engine: Engine) -> list[dict[str, Any]]:
    with engine.connect() as connection:
        return proposals.decision_log(connection, caller.workspace)


@router.put("/usage", status_code=204)
def send_usage(caller: Reader, engine: Engine, body: bodies.Usage) -> None:
    usage.receive(engine, caller, body)


@router.get("/usage")
def usage_totals(caller: Reader, engine: Engine, since: date = date.min) -> list[dict[str, Any]]:
    with engine.connect() as connection:
        return usage.totals(connection, caller.workspace, since.isoformat())
