"""The schema. A change here needs a migration; a test holds the two together."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

metadata = sa.MetaData()
BYTES = sa.LargeBinary().with_variant(mysql.LONGBLOB(), "mysql", "mariadb")
TEXT = sa.Text().with_variant(mysql.LONGTEXT(), "mysql", "mariadb")
# MariaDB would otherwise compare text without regard to case.
OPTIONS: dict[str, Any] = {
    f"{dialect}_{key}": value
    for dialect in ("mysql", "mariadb")
    for key, value in (("engine", "InnoDB"), ("charset", "utf8mb4"), ("collate", "utf8mb4_bin"))
}


def _table(name: str, *columns: sa.Column[Any] | sa.UniqueConstraint) -> sa.Table:
    return sa.Table(name, metadata, *columns, **OPTIONS)


def _column(name: str, kind: Any, key: bool = False) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, primary_key=key, autoincrement=False)


def _workspace(key: bool = True) -> sa.Column[Any]:
    return sa.Column("workspace", sa.String(64), sa.ForeignKey("workspaces.name"), nullable=False, primary_key=key)


workspaces = _table(
    "workspaces",
    _column("name", sa.String(64), key=True),
    _column("version", sa.Integer),
    _column("etag", sa.String(66)),
    _column("writes", sa.BigInteger),
)
tokens = _table(
    "tokens",
    _column("hash", sa.String(64), key=True),
    _workspace(key=False),
    _column("name", sa.String(100)),
    _column("role", sa.String(10)),
    _column("is_agent", sa.Boolean),
    _column("is_revoked", sa.Boolean),
    _column("created", sa.String(20)),
)
documents = _table(
    "documents",
    _workspace(),
    _column("path", sa.String(400), key=True),
    _column("version", sa.Integer),
    _column("is_deleted", sa.Boolean),
    _column("search_text", TEXT),
)
versions = _table(
    "versions",
    _workspace(),
    _column("path", sa.String(400), key=True),
    _column("version", sa.Integer, key=True),
    sa.Column("content", BYTES),
    _column("hash", sa.String(64)),
    sa.Column("rule_set", sa.Integer),
    _column("author", sa.String(100)),
    _column("message", TEXT),
    _column("created", sa.String(20)),
)
rule_sets = _table(
    "rule_sets",
    _workspace(),
    _column("version", sa.Integer, key=True),
    _column("body", BYTES),
    _column("layers", TEXT),
)
proposals = _table(
    "proposals",
    _workspace(),
    _column("number", sa.Integer, key=True),
    _column("status", sa.String(10)),
    _column("author", sa.String(100)),
    _column("message", TEXT),
    _column("created", sa.String(20)),
    _column("evidence", TEXT),
)
proposed_files = _table(
    "proposed_files",
    _workspace(),
    _column("number", sa.Integer, key=True),
    _column("path", sa.String(400), key=True),
    _column("base", sa.Integer),
    sa.Column("content", BYTES),
)
decisions = _table(
    "decisions",
    _workspace(),
    _column("number", sa.Integer, key=True),
    _column("action", sa.String(20)),
    _column("subject", sa.String(100)),
    _column("who", sa.String(100)),
    _column("reason", TEXT),
    _column("created", sa.String(20)),
)
usage = _table(
    "usage_counts",
    _workspace(),
    _column("day", sa.String(10), key=True),
    _column("machine", sa.String(64), key=True),
    _column("ref", sa.String(300), key=True),
    _column("event", sa.String(12), key=True),
    _column("count", sa.BigInteger),
)
