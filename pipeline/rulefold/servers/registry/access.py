"""Tokens: who is calling, and what they may do."""

import asyncio
import hashlib
import re
import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from rulefold.servers.registry.database import Refusal, log_decision, now, writing
from rulefold.servers.registry.tables import tokens, workspaces

ROLES = ("read", "propose", "approve")
_ID_DIGITS = 12
_LOOKUP = (
    sa.select(*tokens.c["hash", "workspace", "name", "role", "is_agent"], *workspaces.c["version", "etag"])
    .join_from(tokens, workspaces)
    .where(tokens.c.hash.in_(sa.bindparam("hashes", expanding=True)), ~tokens.c.is_revoked)
)


@dataclass(frozen=True)
class Caller:
    hash: str
    workspace: str
    name: str
    role: str
    is_agent: bool
    version: int
    """The workspace's rule set at the time of the call, with its ETag."""
    etag: str

    def may(self, role: str) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role) and not (role == "approve" and self.is_agent)


def hashed(token: str) -> str:
    """Tokens are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Gatekeeper:
    """Looks tokens up in batches. Each lookup starts after its request came, so no revocation or approval is missed."""

    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine
        self._next: tuple[set[str], asyncio.Task[dict[str, Caller]]] | None = None
        self._turn = asyncio.Lock()

    async def admit(self, token: str, workspace: str | None, role: str) -> Caller:
        if self._next is None:
            hashes: set[str] = set()
            self._next = hashes, asyncio.create_task(self._look_up(hashes))
        self._next[0].add(digest := hashed(token))
        if not (caller := (await asyncio.shield(self._next[1])).get(digest)):
            raise Refusal(401, "the token is missing, unknown or revoked")
        if workspace not in (None, caller.workspace):
            raise Refusal(403, "the token is for another workspace")
        if not caller.may(role):
            raise Refusal(
                403,
                f"this needs a person's token with the role `{role}`"
                if role == "approve"
                else f"this needs the role `{role}`",
            )
        return caller

    async def _look_up(self, hashes: set[str]) -> dict[str, Caller]:
        async with self._turn:
            self._next = None
            return await asyncio.to_thread(self._query, hashes)

    def _query(self, hashes: Collection[str]) -> dict[str, Caller]:
        with self.engine.connect() as connection:
            return {row.hash: Caller(*row) for row in connection.execute(_LOOKUP, {"hashes": list(hashes)})}


def create_token(engine: sa.Engine, workspace: str, name: str, role: str, is_agent: bool) -> str:
    """The workspace is made with its first token."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", workspace):
        raise Refusal(422, "a workspace's name has up to 64 lower-case letters, digits and hyphens")
    if not 0 < len(name.strip()) <= 100 or not name.isprintable():
        raise Refusal(422, "a token's name has 1 to 100 printable characters")
    if is_agent and role == "approve":
        raise Refusal(422, "an agent's token can never approve")
    with suppress(sa.exc.IntegrityError), engine.begin() as connection:
        connection.execute(workspaces.insert().values(name=workspace, version=0, etag="", writes=0))
    token = f"rf_{secrets.token_urlsafe(32)}"
    with writing(engine, workspace) as connection:
        about = {"name": name.strip(), "role": role, "is_agent": is_agent, "is_revoked": False, "created": now()}
        connection.execute(tokens.insert().values(hash=hashed(token), workspace=workspace, **about))
        log_decision(
            connection, workspace, "token created", hashed(token)[:_ID_DIGITS], "administrator", f"{name}: {role}"
        )
    return token


def list_tokens(engine: sa.Engine, workspace: str) -> list[dict[str, Any]]:
    with engine.connect() as connection:
        rows = connection.execute(tokens.select().where(tokens.c.workspace == workspace).order_by(tokens.c.created))
        return [
            {
                "id": row.hash[:_ID_DIGITS],
                "name": row.name,
                "role": row.role,
                "agent": row.is_agent,
                "revoked": row.is_revoked,
            }
            for row in rows
        ]


def revoke_tokens(engine: sa.Engine, workspace: str, which: str, reason: str) -> int:
    """By id, or all of one name."""
    with writing(engine, workspace) as connection:
        named = (sa.func.substr(tokens.c.hash, 1, _ID_DIGITS) == which) | (tokens.c.name == which)
        chosen = tokens.update().where(tokens.c.workspace == workspace, named, ~tokens.c.is_revoked)
        if not (count := connection.execute(chosen.values(is_revoked=True)).rowcount):
            raise Refusal(404, f"no live token in `{workspace}` has the id or name `{which}`")
        log_decision(connection, workspace, "token revoked", which, "administrator", reason)
    return count
