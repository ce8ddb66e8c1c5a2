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
from rulefold.history.moving import move_project
from rulefold.history.scope import ProjectScope
from rulefold.history.steps import fingerprint

_SECONDS_BETWEEN_COMMITS = 2  # each waits for the disk, and a killed import loses only what came after the last


def import_history(scope: ProjectScope, named: str | None = None) -> ImportCounts:
    """From the clients' usual folders, or from the file or folder that the user named."""
    if named and not os.path.exists(named):
        raise failure("no-transcripts", Position(named), "there is no such file or folder")
    for former in filter(scope.is_another_project, scope.former):
        hint = "--was is for a folder that this project has left. To archive that one, run the import there."
        raise failure("not-this-project", Position(former), "the folder is another project's, or holds several", hint)
    files = transcript_files(named)
    counts = ImportCounts(found=len(files))
    if not files and not scope.former:
        return counts

    with opened_archive(create=True) as archive:
        for former in scope.former:
            move_project(archive, former, scope.name)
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
