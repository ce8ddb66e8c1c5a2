"""The application: routes, the limit on bodies, and how refusals are told."""

from importlib.metadata import version

import sqlalchemy as sa
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rulefold.servers.registry import api, pages
from rulefold.servers.registry.access import Gatekeeper
from rulefold.servers.registry.database import Refusal

BODY_BYTES = 2 << 20
PROPOSAL_BYTES = 32 << 20


def create_app(engine: sa.Engine) -> FastAPI:
    app = FastAPI(title="rulefold registry", version=version("rulefold"), docs_url=None, redoc_url=None)
    app.state.engine, app.state.gatekeeper = engine, Gatekeeper(engine)
    app.include_router(api.router)
    app.include_router(pages.router)
    app.add_api_route("/", lambda: RedirectResponse(pages.PREFIX), include_in_schema=False)
    app.add_middleware(_BodyLimit)
    for kind in (Refusal, RequestValidationError, sa.exc.OperationalError, sa.exc.TimeoutError):
        app.add_exception_handler(kind, _refused)
    return app


async def _refused(request: Request, error: Exception) -> Response:
    status, message = 503, "the database did not answer; try again"
    if isinstance(error, Refusal):
        status, message = error.status, str(error)
    elif isinstance(error, RequestValidationError):
        status, message = (
            422,
            "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:5]),
        )
    message = message.encode(errors="replace").decode()
    if request.url.path.startswith(pages.PREFIX):
        return pages.page(
            "sign_in" if status == 401 else "refused",
            status,
            message=message * (status != 401 or request.method == "POST"),
        )
    return JSONResponse({"detail": message}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)


class _BodyLimit:
    """Counts what arrives, since a chunked body declares no length."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counting() -> Message:
            nonlocal received
            limit = PROPOSAL_BYTES if scope["path"] == "/proposals" else BODY_BYTES
            declared = int(dict(scope["headers"]).get(b"content-length", 0))
            message = await receive() if declared <= limit else {}
            received += len(message.get("body", b""))
            if max(declared, received) > limit:
                raise HTTPException(413, f"the body passes {limit:,} bytes")
            return message

        await self.app(scope, counting if scope["type"] == "http" else receive, send)
