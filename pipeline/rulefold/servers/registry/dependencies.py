"""What a route can ask FastAPI for by the type of a parameter: the database, and a caller with a certain role."""

from collections.abc import Awaitable, Callable
from typing import Annotated

import sqlalchemy as sa
from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from rulefold.servers.registry.access import Caller, Gatekeeper, hashed


async def admit(request: Request, token_hash: str, role: str) -> Caller:
    """The token's holder, provided that they have this role in the workspace that the request names."""
    gatekeeper: Gatekeeper = request.app.state.gatekeeper
    return await gatekeeper.admit(token_hash, request.query_params.get("workspace"), role)


async def admit_bearer(request: Request, role: str) -> Caller:
    """Like `admit`, for the token in the Authorization header."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return await admit(request, hashed(token.strip() if scheme.lower() == "bearer" else ""), role)


def _caller_with(role: str) -> Callable[..., Awaitable[Caller]]:
    # The last two parameters only put the token and the workspace into the OpenAPI description.
    async def caller(
        request: Request, _token: Annotated[object, Depends(HTTPBearer(auto_error=False))], workspace: str | None = None
    ) -> Caller:
        return await admit_bearer(request, role)

    return caller


async def _engine(request: Request) -> sa.Engine:
    engine: sa.Engine = request.app.state.engine
    return engine


Engine = Annotated[sa.Engine, Depends(_engine)]
Reader = Annotated[Caller, Depends(_caller_with("read"))]
Proposer = Annotated[Caller, Depends(_caller_with("propose"))]
Approver = Annotated[Caller, Depends(_caller_with("approve"))]
