"""Connections, migrations, and the one kind of transaction that writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from rulefold.base.diagnostics import Position, failure
from rulefold.servers.registry import tables

_DRIVERS = {
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}
_MIGRATION_LOCKS = {"postgresql": "SELECT pg_advisory_xact_lock(7311)", "sqlite": "BEGIN IMMEDIATE"}
_WAIT_SECONDS = 60


class Refusal(Exception):
    """A request that cannot be granted, with its HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def open_database(written: str) -> sa.Engine:
    """An engine on a database that has every migration."""
    at = Position("--db")
    try:
        url = sa.make_url(written if "://" in written else f"sqlite:///{written}")
        url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
        if url.get_backend_name() == "sqlite":
            engine = sa.create_engine(url, connect_args={"timeout": _WAIT_SECONDS}, max_overflow=40)
            sa.event.listen(engine, "connect", _tune_sqlite)
        else:
            engine = sa.create_engine(url, isolation_level="READ COMMITTED", pool_pre_ping=True, max_overflow=35)
        _migrate(engine)
    except CommandError:
        raise failure("newer-format", at, "a newer rulefold has migrated this database", "Upgrade rulefold.") from None
    except (sa.exc.SQLAlchemyError, ImportError, ValueError) as error:
        raise failure("no-database", at, str(getattr(error, "orig", error)).strip()) from None
    return engine


def _tune_sqlite(connection: Any, _record: object) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")


def _migrate(engine: sa.Engine) -> None:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    with engine.begin() as connection:
        # Servers that start together take turns. MariaDB's lock ends with the connection, below.
        connection.exec_driver_sql(_MIGRATION_LOCKS.get(engine.name, f"SELECT GET_LOCK('rulefold', {_WAIT_SECONDS})"))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
    engine.dispose()


@contextmanager
def writing(engine: sa.Engine, workspace: str) -> Iterator[sa.Connection]:
    """Updating the workspace's row first makes its writers take turns, in every database and across servers."""
    with engine.begin() as connection:
        row = tables.workspaces
        connection.execute(row.update().where(row.c.name == workspace).values(writes=row.c.writes + 1))
        yield connection


def next_number(connection: sa.Connection, table: sa.Table, workspace: str) -> int:
    return (connection.scalar(sa.select(sa.func.max(table.c.number)).where(table.c.workspace == workspace)) or 0) + 1


def log_decision(connection: sa.Connection, workspace: str, action: str, subject: str, who: str, reason: str) -> None:
    number = next_number(connection, tables.decisions, workspace)
    values = {"action": action, "subject": subject, "who": who, "reason": reason, "created": now()}
    connection.execute(tables.decisions.insert().values(workspace=workspace, number=number, **values))


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
