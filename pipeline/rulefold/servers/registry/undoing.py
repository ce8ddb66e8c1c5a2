"""Approved changes that a proposal would take out again. Its author may mean to, but its reviewer must be told."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import sqlalchemy as sa

from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.servers.registry.diffs import LineEdit, line_edits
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
    present = rows[-1].content
    taken_out, put_in, deleted = Counter[str](), Counter[str](), Counter[str]()
    for edit in line_edits(present, write.content):
        taken_out.update(edit.taken_out)
        put_in.update(edit.put_in)
        if len(edit.taken_out) > len(edit.put_in):  # otherwise, its lines are only reworded
            deleted.update(edit.taken_out)

    # Going back one version at a time, each step adds the edits that would undo the proposal after it.
    seen: set[LineEdit] = set()
    for before, after in reversed(list(pairwise(rows))):
        way_back = line_edits(present, before.content) if before.content is not None else []
        for edit in (edit for edit in way_back if edit not in seen):
            if Counter(edit.put_in) <= put_in and Counter(edit.taken_out) <= (taken_out if edit.put_in else deleted):
                yield id_in(after.message)
                break
        seen = set(way_back)
