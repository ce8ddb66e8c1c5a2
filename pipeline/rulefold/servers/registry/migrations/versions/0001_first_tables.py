"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from rulefold.servers.registry.tables import BYTES, OPTIONS, TEXT

revision = "0001"
down_revision = None

_NAME, _PATH, _TIME, _HASH = sa.String(100), sa.String(400), sa.String(20), sa.String(64)


def upgrade() -> None:
    _create("workspaces", {"name": sa.String(64)}, version=sa.Integer, etag=sa.String(66), writes=sa.BigInteger)
    _create(
        "tokens",
        {"hash": _HASH},
        workspace=None,
        name=_NAME,
        role=sa.String(10),
        is_agent=sa.Boolean,
        is_revoked=sa.Boolean,
        created=_TIME,
    )
    _create(
        "documents", {"workspace": None, "path": _PATH}, version=sa.Integer, is_deleted=sa.Boolean, search_text=TEXT
    )
    _create(
        "versions",
        {"workspace": None, "path": _PATH, "version": sa.Integer},
        content=BYTES,
        hash=_HASH,
        rule_set=sa.Integer,
        author=_NAME,
        message=TEXT,
        created=_TIME,
    )
    _create("rule_sets", {"workspace": None, "version": sa.Integer}, body=BYTES, layers=TEXT)
    numbered = {"workspace": None, "number": sa.Integer}
    _create("proposals", numbered, status=sa.String(10), author=_NAME, message=TEXT, created=_TIME, evidence=TEXT)
    _create("proposed_files", {**numbered, "path": _PATH}, base=sa.Integer, content=BYTES)
    _create("decisions", numbered, action=sa.String(20), subject=_NAME, who=_NAME, reason=TEXT, created=_TIME)
    counted = {"workspace": None, "day": sa.String(10), "machine": _HASH, "ref": sa.String(300), "event": sa.String(12)}
    _create("usage_counts", counted, count=sa.BigInteger)


def _create(table: str, keys: dict[str, Any], **others: Any) -> None:
    columns = [
        sa.Column(
            name,
            sa.String(64) if kind is None else kind,
            *[sa.ForeignKey("workspaces.name")] * (kind is None),
            primary_key=name in keys,
            nullable=name in ("content", "rule_set"),
            autoincrement=False,
        )
        for name, kind in (keys | others).items()
    ]
    # MariaDB commits each table by itself, so a killed migration may have made some.
    op.create_table(table, *columns, if_not_exists=True, **OPTIONS)
