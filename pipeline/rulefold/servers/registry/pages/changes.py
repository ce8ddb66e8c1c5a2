"""Diffs as a page shows them: with counts, with the changed words marked, and within what a browser can bear."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import sqlalchemy as sa

from rulefold.base.text import printable
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.servers.registry import documents
from rulefold.servers.registry.diffs import DiffLine, Hunk, LineKind, WordRun, compare_file, compare_words
from rulefold.servers.registry.documents import Write

FILES_OF_A_PAGE = 300
LINES_OF_A_PAGE = 10_000
_LINES_OF_A_FILE_AMONG_OTHERS = 1_000
_UNFOLDED_LINES = 120  # a diff up to this size is shown at once
_MARKED_CHARS = 20_000  # in a larger change, words are not compared
_LEAST_SHARE_KEPT = 0.3  # below this a passage was rewritten, and marks would only be noise


class ShownLine(NamedTuple):
    kind: LineKind
    number: int
    """In the new file or, for a removed line, in the old."""
    runs: list[WordRun]


class ShownChange(NamedTuple):
    """What happened to one file."""

    path: str
    kind: str
    """new, deleted or changed."""
    added: int
    removed: int
    hunks: list[list[ShownLine]]
    lines_left_out: int
    remark: str

    @property
    def lines_shown(self) -> int:
        return sum(map(len, self.hunks))

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path).removeprefix(RULES_FOLDER)

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)


def changes_by(connection: sa.Connection, workspace: str, writes: Sequence[Write]) -> list[ShownChange]:
    """The diffs of the files that share a page."""
    shown = []
    room = LINES_OF_A_PAGE
    for write in writes:
        shown.append(change_by(connection, workspace, write, min(room, _LINES_OF_A_FILE_AMONG_OTHERS)))
        room -= shown[-1].lines_shown
    return shown


def change_by(connection: sa.Connection, workspace: str, write: Write, most_lines: int) -> ShownChange:
    before = documents.content_before(connection, workspace, write)
    return shown_change(write.path, before, write.content, most_lines)


def are_short(shown: Sequence[ShownChange]) -> bool:
    return sum(change.lines_shown for change in shown) <= _UNFOLDED_LINES


def shown_change(path: str, old: bytes | None, new: bytes | None, most_lines: int) -> ShownChange:
    """A file's diff, cut after `most_lines`. The counts are always those of the whole."""
    diff = compare_file(old, new)
    hunks = []
    room = most_lines
    for hunk in diff.hunks:
        if room > 0:
            hunks.append(list(_with_marks(hunk[:room])))
        room -= len(hunk)

    kind = "changed"
    if old is None:
        kind = "new"
    elif new is None:
        kind = "deleted"
    added, removed = diff.lines_that_are("added"), diff.lines_that_are("removed")
    return ShownChange(path, kind, added, removed, hunks, max(-room, 0), diff.remark)


def marked_words(old: str, new: str) -> tuple[list[WordRun], list[WordRun]]:
    """Two versions of a passage, each with the words marked that the other lacks, where that helps a reader."""
    old, new = printable(old), printable(new)  # a reviewer must see what only a model would
    if old and new and len(old) + len(new) <= _MARKED_CHARS:
        old_runs, new_runs = compare_words(old, new)
        kept = sum(len(run.text) for run in old_runs if not run.is_changed)
        if kept >= _LEAST_SHARE_KEPT * min(len(old), len(new)):
            return old_runs, new_runs
    return [WordRun(old, is_changed=False)], [WordRun(new, is_changed=False)]


def _with_marks(hunk: Hunk) -> Iterator[ShownLine]:
    for is_unchanged, group in groupby(hunk, key=lambda line: line.kind == "same"):
        lines = list(group)
        if is_unchanged:
            yield from _as_lines(lines, [WordRun(printable(_text_of(lines)), is_changed=False)])
            continue
        removed = [line for line in lines if line.kind == "removed"]
        added = [line for line in lines if line.kind == "added"]
        old_runs, new_runs = marked_words(_text_of(removed), _text_of(added))
        yield from _as_lines(removed, old_runs)
        yield from _as_lines(added, new_runs)


def _text_of(lines: Sequence[DiffLine]) -> str:
    return "\n".join(line.text for line in lines)


def _as_lines(lines: Sequence[DiffLine], runs: Sequence[WordRun]) -> Iterator[ShownLine]:
    """Share the runs of a passage out among its lines."""
    runs_by_line: list[list[WordRun]] = [[]]
    for run in runs:
        for index, part in enumerate(run.text.split("\n")):
            if index:
                runs_by_line.append([])
            if part:
                runs_by_line[-1].append(WordRun(part, run.is_changed))
    for line, its_runs in zip(lines, runs_by_line, strict=False):
        lines_before = line.old_index if line.kind == "removed" else line.new_index
        yield ShownLine(line.kind, lines_before + 1, its_runs)
