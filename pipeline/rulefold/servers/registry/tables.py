"""The schema. A change here needs a migration; a test holds the two together."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

metadata = sa.MetaData()

NAME_CHARS = 100
PATH_CHARS = 400
REF_CHARS = 300

# MariaDB's plain BLOB and TEXT end at 64 KiB.
BYTES = sa.LargeBinary().with_variant(mysql.LONGBLOB(), "mysql", "mariadb")
TEXT = sa.Text().with_variant(mysql.LONGTEXT(), "mysql", "mariadb")
_WORKSPACE = sa.String(64)
_NAME = sa.String(NAME_CHARS)
_PATH = sa.String(PATH_CHARS)
_SHA256 = sa.String(64)
_TIME = sa.String(20)

# MariaDB would otherwise compare text without regard to case.
OPTIONS: dict[str, Any] = {
    "mysql_engine": "InnoDB",
    "mysql_charset": "utf8mb4",
    "mysql_collate": "utf8mb4_bin",
    "mariadb_engine": "InnoDB",
    "mariadb_charset": "utf8mb4",
    "mariadb_collate": "utf8mb4_bin",
}


def _table(name: str, *columns: sa.Column[Any]) -> sa.Table:
    return sa.Table(name, metadata, *columns, **OPTIONS)


def _key(name: str, kind: Any) -> sa.Column[Any]:
    """A part of the primary key."""
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _optional(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=True)


def _switch(name: str) -> sa.Column[Any]:
    """A column that is off unless it is set."""
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def _workspace(is_key: bool = True) -> sa.Column[Any]:
    return sa.Column("workspace", _WORKSPACE, sa.ForeignKey("workspaces.name"), nullable=False, primary_key=is_key)


# One team's part of the registry. Every other row belongs to one.
workspaces = _table(
    "workspaces",
    _key("name", _WORKSPACE),
    _required("version", sa.Integer),  # of the latest rule set, or 0
    _required("etag", sa.String(66)),  # of the latest rule set: its SHA-256, in quotes
    _required("writes", sa.BigInteger),  # raised by each writer, only to lock the row
    _switch("allows_self_approval"),
)

tokens = _table(
    "tokens",
    _key("hash", _SHA256),
    _workspace(is_key=False),
    _required("name", _NAME),
    _required("role", sa.String(10)),
    _required("is_agent", sa.Boolean),
    _required("is_revoked", sa.Boolean),
    _required("created", _TIME),
)

# Who is signed in to the review pages. The cookie is a random value of its own, and is stored hashed too.
sessions = _table(
    "sessions",
    _key("hash", _SHA256),
    sa.Column("token", _SHA256, sa.ForeignKey("tokens.hash"), nullable=False),
    _required("expires", _TIME),
)

# Each document's latest state, for checking a write and for searching.
documents = _table(
    "documents",
    _workspace(),
    _key("path", _PATH),
    _required("version", sa.Integer),
    _required("is_deleted", sa.Boolean),
    _required("search_text", TEXT),
)

# Every version of every document. Rows are only ever added.
versions = _table(
    "versions",
    _workspace(),
    _key("path", _PATH),
    _key("version", sa.Integer),
    _optional("content", BYTES),  # null for a deletion
    _required("hash", _SHA256),  # empty for a deletion
    _optional("rule_set", sa.Integer),  # the one that published this version; null for a note or guide
    _required("author", _NAME),
    _required("message", TEXT),  # of a rule, it starts with the id of the proposal and a space
    _required("created", _TIME),
)

# The compiled rules, as each approval published them.
rule_sets = _table(
    "rule_sets",
    _workspace(),
    _key("version", sa.Integer),
    _required("body", BYTES),  # the answer to `GET /rules`, zipped
    _required("layers", TEXT),  # JSON: the tokens in each layer
)

proposals = _table(
    "proposals",
    _workspace(),
    _key("number", sa.Integer),
    _required("status", sa.String(10)),
    _required("author", _NAME),
    _required("message", TEXT),
    _required("created", _TIME),
    _required("evidence", TEXT),  # JSON
    # The next two are null in a proposal that the first release stored, until it is examined again.
    _optional("examined_on", sa.Integer),  # the rule set on which the evidence holds; a rejection clears it
    _optional("is_approvable", sa.Boolean),  # as the evidence says, which is too large for a list to read
    _optional("replaces", sa.Integer),  # the number of the proposal that this one updates
    _optional("rolls_back", sa.Integer),  # the number of the proposal that this one undoes
)

# The writes that each proposal asks for.
proposed_files = _table(
    "proposed_files",
    _workspace(),
    _key("number", sa.Integer),
    _key("path", _PATH),
    _required("base", sa.Integer),
    _optional("content", BYTES),  # null for a deletion
)

decisions = _table(
    "decisions",
    _workspace(),
    _key("number", sa.Integer),
    _required("action", sa.String(20)),
    _required("subject", _NAME),  # a proposal's id, a token's id or name, or the workspace
    _required("who", _NAME),
    _required("reason", TEXT),
    _required("created", _TIME),
    _switch("is_self_approval"),
)

# How often one thing happened to one rule, by day and machine.
usage = _table(
    "usage_counts",
    _workspace(),
    _key("day", sa.String(10)),
    _key("machine", _SHA256),
    _key("ref", sa.String(REF_CHARS)),
    _key("event", sa.String(12)),
    _required("count", sa.BigInteger),
)
