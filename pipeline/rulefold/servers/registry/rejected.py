"""Rejected changes that a proposal brings back, from its author's folder or, through git, from a teammate's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.base.text import plural
from rulefold.servers.registry import documents
from rulefold.servers.registry.diffs import line_edits
from rulefold.servers.registry.documents import Write
from rulefold.servers.registry.proposals import id_of, is_the_proposal_of
from rulefold.servers.registry.tables import proposals, proposed_files

PROPOSED_AGAIN = "proposed-again"
_REJECTIONS_LOOKED_AT = 10  # of each file, from the latest back


def rejected_changes(connection: sa.Connection, workspace: str, writes: Sequence[Write]) -> list[Diagnostic]:
    """A warning for each rejected proposal that had a change which the writes have too."""
    ever_rejected = set(connection.scalars(_of_rejected_files(workspace, proposed_files.c.path).distinct()))
    paths_by_number: dict[int, list[str]] = {}
    for write in writes:
        if write.path in ever_rejected:
            for number in _repeated_by(connection, workspace, write):
                paths_by_number.setdefault(number, []).append(write.path)

    report = Report()
    for number, paths in paths_by_number.items():
        others = f" and {plural(len(paths) - 1, 'other file')}" if paths[1:] else ""
        message = f"a change to this file{others} was rejected in {id_of(number)}, and is proposed again"
        hint = "If that is not meant, undo it and push again. `rulefold registry discard FILE` undoes a whole file."
        report.warning(PROPOSED_AGAIN, Position(min(paths)), message, hint)
    return list(report.diagnostics)


def _repeated_by(connection: sa.Connection, workspace: str, write: Write) -> Iterator[int]:
    """The numbers of the rejected proposals that made one of a write's edits."""
    taken_out, put_in = Counter[str](), Counter[str]()
    for edit in line_edits(documents.content_before(connection, workspace, write), write.content):
        taken_out.update(edit.taken_out)
        put_in.update(edit.put_in)

    query = (
        _of_rejected_files(workspace, *proposed_files.c["number", "base", "content"])
        .where(proposed_files.c.path == write.path)
        .order_by(proposed_files.c.number.desc())
        .limit(_REJECTIONS_LOOKED_AT)
    )
    for row in connection.execute(query).all():
        before = documents.content_before(connection, workspace, Write(write.path, row.base, row.content))
        is_any_edit_repeated = any(
            Counter(edit.put_in) <= put_in and Counter(edit.taken_out) <= taken_out
            for edit in line_edits(before, row.content)
        )
        if is_any_edit_repeated or row.content == write.content:
            yield row.number


def _of_rejected_files(workspace: str, *columns: sa.ColumnElement[Any]) -> sa.Select[Any]:
    return (
        sa.select(*columns)
        .join_from(proposed_files, proposals, is_the_proposal_of(proposed_files))
        .where(proposals.c.workspace == workspace, proposals.c.status == "rejected")
    )
