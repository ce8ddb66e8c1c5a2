"""Tokens, and the settings of a workspace. No route leads here: it takes access to the database itself."""

import re
import secrets
from contextlib import suppress
from http import HTTPStatus
from typing import TypedDict

import sqlalchemy as sa

from rulefold.base.diagnostics import did_you_mean
from rulefold.servers.registry.access import hashed
from rulefold.servers.registry.database import now, place_of, writing
from rulefold.servers.registry.decisions import log_decision
from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.tables import NAME_CHARS, tokens, workspaces

_WORKSPACE_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
_TOKEN_BYTES = 32
_ID_DIGITS = 12  # a token's id is the start of its hash
_LOGGED_AS = "administrator"


class ListedToken(TypedDict):
    """What can be shown of a token."""

    id: str
    name: str
    role: str
    agent: bool
    revoked: bool


def create_token(engine: sa.Engine, workspace: str, name: str, role: str, is_agent: bool) -> str:
    """Make a token, of which only the hash is kept. A workspace is made with its first token."""
    _check_new_token(workspace, name, role, is_agent)
    _make_workspace_if_new(engine, workspace)
    token = f"rf_{secrets.token_urlsafe(_TOKEN_BYTES)}"
    token_hash = hashed(token)
    with writing(engine, workspace) as connection:
        connection.execute(
            tokens.insert().values(
                hash=token_hash,
                workspace=workspace,
                name=name.strip(),
                role=role,
                is_agent=is_agent,
                is_revoked=False,
                created=now(),
            )
        )
        log_decision(connection, workspace, "token created", token_hash[:_ID_DIGITS], _LOGGED_AS, f"{name}: {role}")
    return token


def list_tokens(engine: sa.Engine, workspace: str) -> list[ListedToken]:
    """A workspace's tokens, oldest first, the revoked ones too."""
    query = tokens.select().where(tokens.c.workspace == workspace).order_by(tokens.c.created)
    with engine.connect() as connection:
        _check_workspace(connection, workspace)
        rows = connection.execute(query).all()
    return [
        ListedToken(id=row.hash[:_ID_DIGITS], name=row.name, role=row.role, agent=row.is_agent, revoked=row.is_revoked)
        for row in rows
    ]


def revoke_tokens(engine: sa.Engine, workspace: str, id_or_name: str, reason: str) -> int:
    """Revoke the token with this id, or all with this name, and say how many there were."""
    has_id = sa.func.substr(tokens.c.hash, 1, _ID_DIGITS) == id_or_name
    has_name = tokens.c.name == id_or_name
    chosen = tokens.update().where(tokens.c.workspace == workspace, has_id | has_name, ~tokens.c.is_revoked)
    with writing(engine, workspace) as connection:
        _check_workspace(connection, workspace)
        count = connection.execute(chosen.values(is_revoked=True)).rowcount
        if not count:
            raise Refusal(HTTPStatus.NOT_FOUND, f"no live token in `{workspace}` has the id or name `{id_or_name}`")
        log_decision(connection, workspace, "token revoked", id_or_name, _LOGGED_AS, reason)
    return count


def self_approval(engine: sa.Engine, workspace: str, is_allowed: bool | None, reason: str = "") -> bool:
    """Whether people may approve their own proposals here. Unless `is_allowed` is None, it is set first."""
    is_this_workspace = workspaces.c.name == workspace
    with writing(engine, workspace) as connection:
        _check_workspace(connection, workspace)
        was_allowed = bool(connection.scalar(sa.select(workspaces.c.allows_self_approval).where(is_this_workspace)))
        if is_allowed is None or is_allowed == was_allowed:
            return was_allowed
        connection.execute(workspaces.update().where(is_this_workspace).values(allows_self_approval=is_allowed))
        action = "self-approval on" if is_allowed else "self-approval off"
        log_decision(connection, workspace, action, workspace, _LOGGED_AS, reason)
    return is_allowed


def has_workspaces(engine: sa.Engine) -> bool:
    with engine.connect() as connection:
        return connection.execute(workspaces.select()).first() is not None


def _check_workspace(connection: sa.Connection, workspace: str) -> None:
    names = connection.scalars(sa.select(workspaces.c.name)).all()
    if workspace not in names:
        message = f"there is no workspace `{workspace}` in {place_of(connection.engine)}"
        raise Refusal(HTTPStatus.NOT_FOUND, message + did_you_mean(workspace, names))


def _check_new_token(workspace: str, name: str, role: str, is_agent: bool) -> None:
    if not _WORKSPACE_NAME.fullmatch(workspace):
        message = "a workspace's name has up to 64 lower-case letters, digits and hyphens"
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, message)
    if not 1 <= len(name.strip()) <= NAME_CHARS or not name.isprintable():
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, f"a token's name has 1 to {NAME_CHARS} printable characters")
    if is_agent and role == "approve":
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "an agent's token can never approve")


def _make_workspace_if_new(engine: sa.Engine, workspace: str) -> None:
    """Add the workspace's row, unless it is there."""
    # This has a transaction of its own, since in PostgreSQL a refused insert spoils the rest of one.
    with suppress(sa.exc.IntegrityError), engine.begin() as connection:
        connection.execute(workspaces.insert().values(name=workspace, version=0, etag="", writes=0))
