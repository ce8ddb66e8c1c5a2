"""Bring the archive up to date with a project's transcripts."""

import os
import sqlite3
import time
from collections.abc import Iterator

from rulefold.base import progress
from rulefold.base.diagnostics import Diagnostic, Position, failure
from rulefold.history.archive import changing, opened_archive
from rulefold.history.importing.files import TranscriptFile, transcript_files
from rulefold.history.importing.outcome import ImportCounts
from rulefold.history.scope import ProjectScope
from rulefold.history.steps import fingerprint

_SECONDS_BETWEEN_COMMITS = 2  # each waits for the disk, and a killed import loses only what came after the last


def import_history(scope: ProjectScope, named: str | None = None) -> ImportCounts:
    """From the clients' usual folders, or from the file or folder that the user named."""
    if named and not os.path.exists(named):
        raise failure("no-transcripts", Position(named), "there is no such file or folder")
    files = transcript_files(named)
    counts = ImportCounts(found=len(files))
    if not files and not scope.former:
        return counts

    with opened_archive(create=True) as archive:
        if scope.former:
            _take_over(archive, scope)
        # What was passed over before may be wanted, now that the user names it or its folder.
        looks_again = bool(scope.former or named)
        read = "SELECT key, stamp FROM transcripts WHERE NOT ? OR conversation IS NOT NULL"
        stamps = dict(archive.execute(read, [looks_again]))
        changed = [file for file in files if stamps.get(_key(scope, file)) != file.stamp]

        waiting = iter(progress.counted(changed, "importing", at_least=20))
        has_more = bool(changed)
        while has_more:
            with changing(archive):
                has_more = _import_some(archive, scope, waiting, counts, was_named=bool(named))

    if named and os.path.isfile(named) and counts.not_transcripts:
        hint = "It must be a transcript as the client wrote it, in UTF-8."
        raise failure("no-transcripts", Position(named), "the file is no transcript of a known client", hint)
    return counts


def _import_some(
    archive: sqlite3.Connection,
    scope: ProjectScope,
    waiting: Iterator[TranscriptFile],
    counts: ImportCounts,
    was_named: bool,
) -> bool:
    """Returns whether files may be left."""
    from rulefold.history.importing.storing import TranscriptImport  # its patterns take long to load

    deadline = time.monotonic() + _SECONDS_BETWEEN_COMMITS
    for file in waiting:
        key = _key(scope, file)
        [earlier] = archive.execute("SELECT progress FROM transcripts WHERE key = ?", [key]).fetchone() or [""]
        one = TranscriptImport(archive, scope, file, counts)
        try:
            reached = one.run(earlier, was_named)
        except OSError as error:
            message = f"the transcript cannot be read: {error.strerror}"
            counts.warnings.append(Diagnostic("unreadable-transcript", "warning", file.path, 1, message))
            continue
        archive.execute("REPLACE INTO transcripts VALUES (?, ?, ?, ?)", [key, file.stamp, reached, one.conversation])
        if time.monotonic() > deadline:
            return True
    return False


def _key(scope: ProjectScope, file: TranscriptFile) -> int:
    return fingerprint(scope.name, file.path)


def _take_over(archive: sqlite3.Connection, scope: ProjectScope) -> None:
    """What was archived or forgotten before the project moved goes with it."""
    with changing(archive):
        for former in scope.former:
            archive.execute("UPDATE OR IGNORE conversations SET project = ? WHERE project = ?", [scope.name, former])
            copying = "INSERT INTO forgotten_periods SELECT ?, start, end FROM forgotten_periods WHERE project_key = ?"
            archive.execute(copying, [fingerprint(scope.name), fingerprint(former)])
