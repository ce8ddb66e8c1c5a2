"""What one conversation has changed, however it wrote the files.

That is all that differs from the commit at its start, less the lines that the user had changed by then, and less those
that other people's commits have brought since. Only checksums of lines are remembered, and no code.
"""

import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from rulefold.base.code.passages import ChangedFile, CodePassage
from rulefold.base.code.scanner import CodeScanner
from rulefold.base.diagnostics import RulefoldError
from rulefold.files.git_changes import GitChanges, HeadMove
from rulefold.hooks.memory import Memory
from rulefold.hooks.table import AgentTable

_START = "changes at the start"
_MOST_COMMITS = 100


@dataclass(frozen=True)
class ConversationStart:
    """Where the repository stood when a conversation began."""

    commit: str
    last_move: str
    lines: dict[str, list[int]]
    """By file: the checksums of the lines that were already changed."""

    @classmethod
    def recalled(cls, memory: Memory, git: GitChanges) -> "ConversationStart":
        """Where none was noted, all that is not committed counts."""
        if noted := memory.recall(_START):
            return cls(**json.loads(noted))
        return cls(git.base_of(), git.last_move(), {})

    def base_for_a_receipt(self, git: GitChanges) -> str:
        """The start, unless a change from there would hold other people's work."""
        return git.base_of() if self._has_others_work(git) else git.base_of(self.commit)

    def own_part(self, files: Iterable[ChangedFile], git: GitChanges) -> list[ChangedFile]:
        """Of the files that differ from the start's commit."""
        files = self._without_earlier_lines(list(files))
        if not self._has_others_work(git):
            return files
        written = git.in_working_tree(git.base_of(), needs_text=lambda _path: True).files
        for move in [move for move in self._moves_since(git) if move.is_new_commit][-_MOST_COMMITS:]:
            written += git.in_range(f"{move.before}..{move.after}")
        paths = {file.path for file in written}
        marks = {mark for file in written for mark in _marks_in(file)}
        return [_keeping(file, marks.__contains__) for file in files if file.path in paths]

    def _moves_since(self, git: GitChanges) -> list[HeadMove]:
        return git.moves_since(self.last_move, self.commit)

    def _has_others_work(self, git: GitChanges) -> bool:
        return any(move.before != move.after and not move.is_new_commit for move in self._moves_since(git))

    def _without_earlier_lines(self, files: list[ChangedFile]) -> list[ChangedFile]:
        """The lines of a file that has since been renamed may be in any of the others."""
        paths = {file.path for file in files}
        homeless = Counter(mark for path, marks in self.lines.items() if path not in paths for mark in marks)
        kept = []
        for file in files:
            rest = _without(file, Counter(self.lines[file.path]) if file.path in self.lines else homeless)
            if file.path not in self.lines or any(passage.changed for passage in rest.passages):
                kept.append(rest)
        return kept


def note_start(table: AgentTable, memory: Memory) -> None:
    git = GitChanges(Path(table.root))
    with suppress(RulefoldError):  # the gate says so, if it still holds then
        commit = git.base_of()
        files = git.in_working_tree(commit, CodeScanner(table.rule_set.get("code", [])).looks_at).files
        start = ConversationStart(commit, git.last_move(), {file.path: _marks_in(file) for file in files})
        memory.keep(_START, json.dumps(asdict(start)))


def _without(file: ChangedFile, known: Counter[int]) -> ChangedFile:
    """Each known line serves once."""

    def is_new(mark: int) -> bool:
        known[mark] -= 1
        return known[mark] < 0

    return _keeping(file, is_new) if known else file


def _keeping(file: ChangedFile, is_kept: Callable[[int], bool]) -> ChangedFile:
    """The file with only those lines changed whose checksums are to be kept.

    A seam stays only where a removed line that is kept would stand.
    """
    changed_by_passage = {}
    places_of_removals: set[int] = set()
    for passage in file.passages:
        changed = [index for index in passage.changed if is_kept(_mark(passage, index))]
        changed_by_passage[passage] = changed
        if passage.is_old:
            places_of_removals.update(passage.numbers[index] for index in changed)

    passages = []
    for passage, changed in changed_by_passage.items():
        above_a_line = [seam for seam in passage.seams if seam < len(passage.lines)]
        seams = [seam for seam in above_a_line if passage.numbers[seam] in places_of_removals]
        passages.append(passage.with_changed(changed, seams))
    return file.with_passages(passages)


def _marks_in(file: ChangedFile) -> list[int]:
    return [_mark(passage, index) for passage in file.passages for index in passage.changed]


def _mark(passage: CodePassage, index: int) -> int:
    sign = "-" if passage.is_old else "+"
    return zlib.crc32(f"{sign}{passage.lines[index].strip()}".encode(errors="replace"))
