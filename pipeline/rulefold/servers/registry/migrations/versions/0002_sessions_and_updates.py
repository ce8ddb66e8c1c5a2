"""Sessions, self-approval, and what links one proposal to another.

It only adds, so that a server of the first release can go on running while another is upgraded.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

from rulefold.servers.registry.tables import OPTIONS

revision = "0002"
down_revision = "0001"


# MariaDB commits each step by itself, so a killed migration may have made some.
def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("hash", sa.String(64), primary_key=True, autoincrement=False),
        sa.Column("token", sa.String(64), sa.ForeignKey("tokens.hash"), nullable=False),
        sa.Column("expires", sa.String(20), nullable=False),
        if_not_exists=True,
        **OPTIONS,
    )
    _add("workspaces", sa.Column("allows_self_approval", sa.Boolean, nullable=False, server_default=sa.false()))
    _add("decisions", sa.Column("is_self_approval", sa.Boolean, nullable=False, server_default=sa.false()))
    _add("proposals", sa.Column("examined_on", sa.Integer, nullable=True))
    _add("proposals", sa.Column("is_approvable", sa.Boolean, nullable=True))
    _add("proposals", sa.Column("replaces", sa.Integer, nullable=True))
    _add("proposals", sa.Column("rolls_back", sa.Integer, nullable=True))


def _add(table: str, column: sa.Column[Any]) -> None:
    present = {found["name"] for found in sa.inspect(op.get_bind()).get_columns(table)}
    if column.name not in present:
        op.add_column(table, column)
