"""The application: its routes, the limit on bodies, and how refusals are told."""

from http import HTTPStatus
from importlib.metadata import version

import sqlalchemy as sa
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rulefold.servers.registry import api, pages
from rulefold.servers.registry.access import Gatekeeper
from rulefold.servers.registry.pages.rendering import PREFIX
from rulefold.servers.registry.pages.signing_in import refusal_page
from rulefold.servers.registry.refusal import Refusal

BODY_BYTES = 2 << 20
PROPOSAL_BYTES = 32 << 20
_MAX_FAULTS_TOLD = 5


def create_app(engine: sa.Engine) -> FastAPI:
    """The registry as an ASGI application, on a database that is open and migrated."""
    app = FastAPI(title="rulefold registry", version=version("rulefold"), docs_url=None, redoc_url=None)
    app.state.engine = engine
    app.state.gatekeeper = Gatekeeper(engine)
    app.include_router(api.router)
    for router in pages.ROUTERS:
        app.include_router(router, include_in_schema=False, dependencies=pages.GUARDS)
    app.add_api_route("/", lambda: RedirectResponse(PREFIX), include_in_schema=False)
    app.add_middleware(_BodyLimit)
    for expected in (Refusal, RequestValidationError, sa.exc.OperationalError, sa.exc.TimeoutError):
        app.add_exception_handler(expected, _tell_refusal)
    return app


async def _tell_refusal(request: Request, error: Exception) -> Response:
    """Answer with a page on the review pages, and with JSON elsewhere."""
    refusal = _as_refusal(error)
    message = str(refusal).encode(errors="replace").decode()  # it may quote half a surrogate pair from the request
    if request.url.path.startswith(PREFIX):
        return refusal_page(request, refusal.status, message)
    headers = {"WWW-Authenticate": "Bearer"} if refusal.status == HTTPStatus.UNAUTHORIZED else None
    return JSONResponse({"detail": message}, refusal.status, headers)


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RequestValidationError):
        faults = []
        for fault in error.errors()[:_MAX_FAULTS_TOLD]:
            field = ".".join(map(str, fault["loc"]))
            faults.append(f"{field}: {fault['msg']}")
        return Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "; ".join(faults))
    return Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the database did not answer; try again")


class _BodyLimit:
    """Middleware that refuses a body which is too large, before it is all in memory."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            receive = _within_limit(scope, receive)
        await self.app(scope, receive, send)


def _within_limit(scope: Scope, receive: Receive) -> Receive:
    """Like `receive`, up to the limit. It counts what arrives too, since a chunked body declares no length."""
    limit = PROPOSAL_BYTES if scope["path"] == "/proposals" else BODY_BYTES
    received = 0

    def check(size: int) -> None:
        if size > limit:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the body passes {limit:,} bytes")

    async def receive_and_count() -> Message:
        nonlocal received
        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        check(declared)
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return receive_and_count
