"""Who is signed in to the review pages. Sessions are in the database, so that they end on every server at once."""

import secrets
from datetime import timedelta

import sqlalchemy as sa

from rulefold.servers.registry.access import Caller, hashed
from rulefold.servers.registry.database import now, writing
from rulefold.servers.registry.tables import sessions

LIFETIME = timedelta(hours=12)
_COOKIE_BYTES = 32


def begin(engine: sa.Engine, caller: Caller) -> str:
    """Start a session, and return the value for its cookie."""
    cookie = secrets.token_urlsafe(_COOKIE_BYTES)
    with writing(engine, caller.workspace) as connection:
        connection.execute(sessions.delete().where(sessions.c.token == caller.hash, sessions.c.expires <= now()))
        connection.execute(sessions.insert().values(hash=hashed(cookie), token=caller.hash, expires=now(LIFETIME)))
    return cookie


def token_hash_of(engine: sa.Engine, cookie: str) -> str | None:
    """The token with which a session was started. None when there is no such session, or it has ended."""
    query = sa.select(sessions.c.token).where(sessions.c.hash == hashed(cookie), sessions.c.expires > now())
    with engine.connect() as connection:
        token_hash: str | None = connection.scalar(query)
    return token_hash


def end(engine: sa.Engine, cookie: str) -> None:
    with engine.begin() as connection:
        connection.execute(sessions.delete().where(sessions.c.hash == hashed(cookie)))
