"""Connections, migrations, and the one kind of transaction that writes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from rulefold.base.diagnostics import Position, failure
from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.tables import workspaces

_DRIVERS = {
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}
_WAIT_SECONDS = 60
# Beyond the five that a pool keeps open. With these, each of the 40 threads that run routes can have a connection.
_EXTRA_SQLITE_CONNECTIONS = 40
_EXTRA_SERVER_CONNECTIONS = 35
_STATEMENT_BYTES = 32 << 10  # room for the rest of a statement, with its path and its message
_POSTGRESQL_LOCK_ID = 7311  # any number, as long as every release uses the same


def open_database(url_or_path: str, must_exist: bool = False) -> sa.Engine:
    """An engine on a database that has every migration. A bare path names an SQLite file.

    With `must_exist`, a database that holds no registry is refused, and nothing is made in it.
    """
    at = Position("--db")
    try:
        engine = _create_engine(url_or_path)
        if must_exist and not _holds_a_registry(engine):
            engine.dispose()
            hint = "Run this where the server runs, or name its database with --db or RULEFOLD_DB."
            raise failure("no-database", at, f"there is no registry in {place_of(engine)}", hint)
        _migrate(engine)
    except CommandError:
        raise failure("newer-format", at, "a newer rulefold has migrated this database", "Upgrade rulefold.") from None
    except (sa.exc.SQLAlchemyError, ImportError, ValueError) as error:
        drivers_error = getattr(error, "orig", error)
        raise failure("no-database", at, str(drivers_error).strip()) from None
    return engine


def place_of(engine: sa.Engine) -> str:
    """Where a database is, for a message: an SQLite file's whole path, or a URL without its password."""
    if engine.name == "sqlite":
        return str(_sqlite_file(engine).absolute())
    return engine.url.render_as_string(hide_password=True)


@contextmanager
def writing(engine: sa.Engine, workspace: str) -> Iterator[sa.Connection]:
    """A transaction in which nobody else writes to the workspace.

    It starts by updating the workspace's row, which makes writers take turns in every database and across servers.
    """
    with engine.begin() as connection:
        take_turn = workspaces.update().where(workspaces.c.name == workspace).values(writes=workspaces.c.writes + 1)
        connection.execute(take_turn)
        yield connection


def next_number(connection: sa.Connection, table: sa.Table, workspace: str) -> int:
    """The number for a workspace's next row in a table, counting from 1. The caller is `writing`."""
    highest = connection.scalar(sa.select(sa.func.max(table.c.number)).where(table.c.workspace == workspace))
    return (highest or 0) + 1


def now(plus: timedelta = timedelta()) -> str:
    """The time as it is stored: text, which sorts and reads the same in every database."""
    return (datetime.now(UTC) + plus).strftime("%Y-%m-%dT%H:%M:%SZ")


def check_sizes(connection: sa.Connection, sizes: Mapping[str, int]) -> None:
    """Refuse a value that MariaDB would not take, which it says only by hanging up. `sizes` has bytes by name."""
    if connection.dialect.name not in ("mariadb", "mysql"):
        return
    packet = connection.exec_driver_sql("SELECT @@max_allowed_packet").scalar_one()
    largest = (packet - _STATEMENT_BYTES) // 2  # the driver may send each byte as two characters
    for name, size in sizes.items():
        if size > largest:
            message = (
                f"{name} takes {size:,} bytes, and this database stores at most {largest:,} at once; "
                "its administrator can raise max_allowed_packet"
            )
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)


def _holds_a_registry(engine: sa.Engine) -> bool:
    if engine.name == "sqlite" and not _sqlite_file(engine).is_file():
        return False  # connecting would make it
    return sa.inspect(engine).has_table(workspaces.name)


def _sqlite_file(engine: sa.Engine) -> Path:
    name = engine.url.database or ""
    return Path(name.removeprefix("file:") if "uri" in engine.url.query else name)


def _create_engine(url_or_path: str) -> sa.Engine:
    url = sa.make_url(url_or_path if "://" in url_or_path else f"sqlite:///{url_or_path}")
    url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
    if url.get_backend_name() == "sqlite":
        engine = sa.create_engine(url, connect_args={"timeout": _WAIT_SECONDS}, max_overflow=_EXTRA_SQLITE_CONNECTIONS)
        sa.event.listen(engine, "connect", _tune_sqlite)
        return engine
    return sa.create_engine(
        url, isolation_level="READ COMMITTED", pool_pre_ping=True, max_overflow=_EXTRA_SERVER_CONNECTIONS
    )


def _tune_sqlite(connection: Any, _record: object) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")


def _migrate(engine: sa.Engine) -> None:
    config = Config()
    migrations = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", migrations.replace("%", "%%"))  # Alembic would expand a single %
    with engine.begin() as connection:
        connection.exec_driver_sql(_migration_lock(engine.name))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
    engine.dispose()  # MariaDB's lock ends only with its connection


def _migration_lock(dialect: str) -> str:
    """The statement that makes servers take turns when they start together."""
    if dialect == "sqlite":
        return "BEGIN IMMEDIATE"
    if dialect == "postgresql":
        return f"SELECT pg_advisory_xact_lock({_POSTGRESQL_LOCK_ID})"
    return f"SELECT GET_LOCK('rulefold', {_WAIT_SECONDS})"
