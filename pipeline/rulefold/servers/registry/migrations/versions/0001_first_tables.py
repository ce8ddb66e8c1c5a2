"""The first tables. They are spelled out here, since this must make the same schema however `tables` changes."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from rulefold.servers.registry.tables import BYTES, OPTIONS, TEXT

revision = "0001"
down_revision = None

_WORKSPACE = sa.String(64)
_NAME = sa.String(100)
_PATH = sa.String(400)
_SHA256 = sa.String(64)
_TIME = sa.String(20)


def upgrade() -> None:
    _create(
        "workspaces",
        _key("name", _WORKSPACE),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("etag", sa.String(66), nullable=False),
        sa.Column("writes", sa.BigInteger, nullable=False),
    )
    _create(
        "tokens",
        _key("hash", _SHA256),
        sa.Column("workspace", _WORKSPACE, sa.ForeignKey("workspaces.name"), nullable=False),
        sa.Column("name", _NAME, nullable=False),
        sa.Column("role", sa.String(10), nullable=False),
        sa.Column("is_agent", sa.Boolean, nullable=False),
        sa.Column("is_revoked", sa.Boolean, nullable=False),
        sa.Column("created", _TIME, nullable=False),
    )
    _create(
        "documents",
        _workspace_key(),
        _key("path", _PATH),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("is_deleted", sa.Boolean, nullable=False),
        sa.Column("search_text", TEXT, nullable=False),
    )
    _create(
        "versions",
        _workspace_key(),
        _key("path", _PATH),
        _key("version", sa.Integer),
        sa.Column("content", BYTES, nullable=True),
        sa.Column("hash", _SHA256, nullable=False),
        sa.Column("rule_set", sa.Integer, nullable=True),
        sa.Column("author", _NAME, nullable=False),
        sa.Column("message", TEXT, nullable=False),
        sa.Column("created", _TIME, nullable=False),
    )
    _create(
        "rule_sets",
        _workspace_key(),
        _key("version", sa.Integer),
        sa.Column("body", BYTES, nullable=False),
        sa.Column("layers", TEXT, nullable=False),
    )
    _create(
        "proposals",
        _workspace_key(),
        _key("number", sa.Integer),
        sa.Column("status", sa.String(10), nullable=False),
        sa.Column("author", _NAME, nullable=False),
        sa.Column("message", TEXT, nullable=False),
        sa.Column("created", _TIME, nullable=False),
        sa.Column("evidence", TEXT, nullable=False),
    )
    _create(
        "proposed_files",
        _workspace_key(),
        _key("number", sa.Integer),
        _key("path", _PATH),
        sa.Column("base", sa.Integer, nullable=False),
        sa.Column("content", BYTES, nullable=True),
    )
    _create(
        "decisions",
        _workspace_key(),
        _key("number", sa.Integer),
        sa.Column("action", sa.String(20), nullable=False),
        sa.Column("subject", _NAME, nullable=False),
        sa.Column("who", _NAME, nullable=False),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("created", _TIME, nullable=False),
    )
    _create(
        "usage_counts",
        _workspace_key(),
        _key("day", sa.String(10)),
        _key("machine", _SHA256),
        _key("ref", sa.String(300)),
        _key("event", sa.String(12)),
        sa.Column("count", sa.BigInteger, nullable=False),
    )


def _create(table: str, *columns: sa.Column[Any]) -> None:
    # MariaDB commits each table by itself, so a killed migration may have made some.
    op.create_table(table, *columns, if_not_exists=True, **OPTIONS)


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _workspace_key() -> sa.Column[Any]:
    return sa.Column("workspace", _WORKSPACE, sa.ForeignKey("workspaces.name"), primary_key=True)
