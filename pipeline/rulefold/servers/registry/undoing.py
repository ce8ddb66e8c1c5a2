"""Approved changes that a proposal would take out again. Its author may mean to, but its reviewer must be told."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import sqlalchemy as sa

from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.base.text import canonical
from rulefold.servers.registry.documents import Write
from rulefold.servers.registry.proposals import id_in
from rulefold.servers.registry.tables import versions

UNDOES_APPROVED = "undoes-approved"
_CHANGES_LOOKED_AT = 10  # of each file, from the latest back


def undone_changes(connection: sa.Connection, workspace: str, writes: Sequence[Write]) -> list[Diagnostic]:
    """A warning for each file and each earlier proposal whose change to that file the writes would undo."""
    report = Report()
    for write in writes:
        for proposal_id in _undone_by(connection, workspace, write):
            report.warning(UNDOES_APPROVED, Position(write.path), f"this undoes what {proposal_id} changed here")
    return list(report.diagnostics)


def _undone_by(connection: sa.Connection, workspace: str, write: Write) -> Iterator[str]:
    if write.content is None or write.base <= 1:
        return  # a deletion speaks for itself, and a file's first version changed nothing
    is_recent = versions.c.version.between(write.base - _CHANGES_LOOKED_AT, write.base)
    query = (
        sa.select(*versions.c["content", "message"])
        .where(versions.c.workspace == workspace, versions.c.path == write.path, is_recent)
        .order_by(versions.c.version)
    )
    rows = connection.execute(query).all()
    present, proposed = _lines(rows[-1].content), _lines(write.content)
    taken_out, put_in = present - proposed, proposed - present
    for before, after in pairwise(rows):
        if before.content is None:
            continue
        old, new = _lines(before.content), _lines(after.content)
        added, removed = new - old, old - new
        if (added or removed) and added <= taken_out and removed <= put_in:
            yield id_in(after.message)


def _lines(content: bytes | None) -> Counter[bytes]:
    return Counter(line for line in canonical(content or b"").splitlines() if line.strip())
