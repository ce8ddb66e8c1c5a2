"""Who is calling, and what their token lets them do."""

import asyncio
import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from http import HTTPStatus
from typing import NamedTuple

import sqlalchemy as sa

from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.tables import tokens, workspaces

ROLES = ("read", "propose", "approve")
"""Each may do all that those before it may."""

_LIVE_CALLERS = (
    sa.select(
        *tokens.c["hash", "workspace", "name", "role", "is_agent"],
        *workspaces.c["version", "etag", "allows_self_approval"],
    )
    .join_from(tokens, workspaces)
    .where(tokens.c.hash.in_(sa.bindparam("hashes", expanding=True)), ~tokens.c.is_revoked)
)


@dataclass(frozen=True)
class Caller:
    """The holder of a live token, with the state of their workspace at the time of the call."""

    hash: str
    workspace: str
    name: str
    role: str
    is_agent: bool
    version: int
    """Of the workspace's latest rule set. It is 0 until one is published."""
    etag: str
    """Of that rule set."""
    allows_self_approval: bool

    def may(self, role: str) -> bool:
        if role == "approve" and self.is_agent:
            return False
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, role: str) -> None:
        if not self.may(role):
            needed = "a person's token with the role" if role == "approve" else "the role"
            raise Refusal(HTTPStatus.FORBIDDEN, f"this needs {needed} `{role}`")

    def is_named(self, name: str) -> bool:
        """Whether an author or approver of this name is the caller. One person may hold several tokens."""
        return self.name.casefold() == name.casefold()


def hashed(token: str) -> str:
    """What is stored in place of a token. Tokens are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class _TokenBatch(NamedTuple):
    """The tokens that wait for the next query, and that query's result."""

    hashes: set[str]
    callers: asyncio.Task[dict[str, Caller]]


class Gatekeeper:
    """Admits or refuses each request by its token.

    Requests that come while one query runs share the next. So a request's query always starts after it came, and no
    revocation or approval is missed, as it could be with a cache.
    """

    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine
        self._waiting: _TokenBatch | None = None
        self._one_query_at_a_time = asyncio.Lock()

    async def admit(self, token_hash: str, workspace: str | None, role: str) -> Caller:
        """The token's holder, provided that they have this role, and belong to the workspace if one is named."""
        caller = await self._holder_of(token_hash)
        if caller is None:
            raise Refusal(HTTPStatus.UNAUTHORIZED, "the token is missing, unknown or revoked")
        if workspace is not None and workspace != caller.workspace:
            raise Refusal(HTTPStatus.FORBIDDEN, "the token is for another workspace")
        caller.require(role)
        return caller

    async def _holder_of(self, token_hash: str) -> Caller | None:
        if self._waiting is None:
            hashes: set[str] = set()
            self._waiting = _TokenBatch(hashes, asyncio.create_task(self._look_up(hashes)))
        self._waiting.hashes.add(token_hash)
        callers = await asyncio.shield(self._waiting.callers)  # a cancelled request must not cancel the others' query
        return callers.get(token_hash)

    async def _look_up(self, hashes: set[str]) -> dict[str, Caller]:
        async with self._one_query_at_a_time:
            self._waiting = None  # from here on, requests gather in a new batch
            return await asyncio.to_thread(self._query, hashes)

    def _query(self, hashes: Collection[str]) -> dict[str, Caller]:
        with self.engine.connect() as connection:
            rows = connection.execute(_LIVE_CALLERS, {"hashes": list(hashes)})
            return {row.hash: Caller(**row._asdict()) for row in rows}
