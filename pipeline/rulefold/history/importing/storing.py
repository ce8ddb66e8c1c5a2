"""Add the new part of one transcript to the archive."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec
from msgspec import Struct, field

from rulefold.history.forgetting import conversation_key, forget_steps, forgotten_periods, is_forgotten
from rulefold.history.importing.files import TranscriptFile
from rulefold.history.importing.keeping import fit_to_store, steps_in
from rulefold.history.importing.lines import RecordStream, SkipReason, checksum_before
from rulefold.history.importing.outcome import ImportCounts
from rulefold.history.moving import move_conversation
from rulefold.history.queries import indexed_terms
from rulefold.history.scope import ProjectScope
from rulefold.history.steps import CUT, SPOKEN, ArchivedStep, fingerprint, milliseconds
from rulefold.model.agents.transcripts import READERS
from rulefold.model.transcript import JsonObject, TranscriptItem, TranscriptReader, TranscriptState, UnknownRecordError

_RECORDS_TO_RECOGNISE = 200
_SLIGHTLY_EARLIER = 600_000  # milliseconds


class ReadingProgress(Struct, omit_defaults=True):
    """How far a transcript has been read. It is stored, and is empty for one of another project."""

    agent: str = ""
    offset: int = 0
    checksum: int = 0
    time: int = 0
    """That of the last step."""
    state: TranscriptState = field(default_factory=TranscriptState)


class _OtherProjectError(Exception):
    """The transcript has turned out to be another project's."""


class TranscriptImport:
    """The import of one file. The caller holds the transaction."""

    def __init__(
        self, archive: sqlite3.Connection, scope: ProjectScope, file: TranscriptFile, counts: ImportCounts
    ) -> None:
        self.archive = archive
        self.scope = scope
        self.file = file
        self.counts = counts
        self.progress = ReadingProgress()
        self.conversation: int | None = None
        """Its row, which is made for its first step."""

    def run(self, stored_progress: str, was_named: bool) -> str:
        """Returns the progress to store. A transcript that the user named is the project's unless it says otherwise."""
        with open(self.file.path, "rb") as opened:
            stream = self._stream(opened, stored_progress)
            records = stream.document() if self.file.path.endswith(".json") else stream.lines()
            try:
                self._store(self._own_items(self._items(records, stream.skipped), was_named))
            except _OtherProjectError:
                self.counts.other_projects[self.progress.state.folder] += 1
                return ""
            self.progress.offset, self.progress.checksum = stream.offset, checksum_before(opened, stream.offset)

        if not self.progress.agent:
            self.counts.not_transcripts += 1
            return ""
        self.counts.transcripts += 1
        self.counts.skipped.update(stream.skipped)
        self.conversation = self.conversation or self._row_of(self.progress.state.conversation)
        return json.dumps(msgspec.to_builtins(self.progress)) if self.conversation else ""

    def _stream(self, opened: BinaryIO, stored_progress: str) -> RecordStream:
        if stored_progress:
            earlier = msgspec.convert(json.loads(stored_progress), ReadingProgress)
            if earlier.offset and checksum_before(opened, earlier.offset) == earlier.checksum:
                self.progress = earlier
        opened.seek(0)
        return RecordStream(opened, self.progress.offset)

    def _items(self, records: Iterable[JsonObject], skipped: Counter[SkipReason]) -> Iterator[TranscriptItem]:
        progress = self.progress
        reader: TranscriptReader | None = None
        for number, record in enumerate(records):
            if not progress.agent:
                progress.agent = next((agent for agent, kind in READERS.items() if kind.recognises(record)), "")
            if not progress.agent:
                if number >= _RECORDS_TO_RECOGNISE:
                    return
                continue
            reader = reader or READERS[progress.agent](self.file.path, progress.state)
            try:
                yield from reader.read(record)
            except (UnknownRecordError, msgspec.ValidationError, RecursionError):
                skipped["unknown"] += 1
        yield from reader.release() if reader else ()

    def _own_items(self, items: Iterator[TranscriptItem], was_named: bool) -> Iterator[TranscriptItem]:
        """A conversation belongs where it began. Another project's is read no further than its first item."""
        is_known_to_be_ours = bool(self.progress.offset)
        for item in items:
            if not is_known_to_be_ours and not self._is_in_scope(was_named):
                raise _OtherProjectError
            is_known_to_be_ours = True
            yield item

    def _is_in_scope(self, was_named: bool) -> bool:
        state = self.progress.state
        if not state.folder and not state.folder_hash:
            return was_named
        return self.scope.holds(state.folder) or self.scope.has_a_folder_with(state.folder_hash)

    def _store(self, items: Iterator[TranscriptItem]) -> None:
        periods = forgotten_periods(self.archive, self.scope.name)
        unwanted = []
        for item in items:
            time = self._time_of(item)
            is_unwanted = any(time in period for period in periods) or self._is_a_forgotten_conversation()
            for step in steps_in(item, self.scope, self.progress.state.folder or self.scope.root):
                file_name = step.file.rpartition("/")[2]  # the rest depends on which worktrees there are
                key = fingerprint(self.progress.agent, item.identity, step.kind, file_name, step.text, step.old)
                if is_unwanted or is_forgotten(self.archive, key):
                    unwanted.append(key)
                    if step.kind in SPOKEN:
                        self.counts.forgotten += 1
                elif not self._note_as_a_copy(key, time):
                    self._add(key, fit_to_store(step._replace(time=time)))
        if unwanted:  # a fork's copy of them has another time and another conversation, and must stay out too
            forget_steps(self.archive, unwanted)
            self.conversation = None

    def _time_of(self, item: TranscriptItem) -> int:
        """Steps are read back in the order of their times, but clients stamp some a little before the one above."""
        last = self.progress.time
        written = milliseconds(item.time) or last or self.file.changed // 1_000_000
        if not last - _SLIGHTLY_EARLIER < written < last:
            self.progress.time = written
        return self.progress.time

    def _is_a_forgotten_conversation(self) -> bool:
        if self.conversation:
            return False
        return is_forgotten(self.archive, conversation_key(self.progress.agent, self._name()))

    def _note_as_a_copy(self, key: int, time: int) -> bool:
        """False for a step that the archive does not have yet."""
        finding = """
            SELECT steps.id, conversation, project, name FROM steps
            JOIN conversations ON conversations.id = conversation WHERE key = ?"""
        known = self.archive.execute(finding, [key]).fetchone()
        if not known:
            return False
        number, holder, project, name = known
        if project != self.scope.name:
            if name == self._name():  # the project had another name then, as before a `git init`
                move_conversation(self.archive, holder, self.scope.name)
            return True

        conversation = self.conversation or self._begin(copied_from=holder)
        if conversation != holder:
            self.archive.execute("INSERT OR IGNORE INTO copies VALUES (?, ?)", [number, conversation])
            self.archive.execute("UPDATE steps SET time = ?1 WHERE id = ?2 AND time > ?1", [time, number])
        return True

    def _add(self, key: int, step: ArchivedStep) -> None:
        conversation = self.conversation or self._begin()
        row = [key, conversation, step.time, step.kind, step.file, step.text, step.old]
        number = self.archive.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        if terms := indexed_terms(step.passage):
            self.archive.execute("INSERT INTO passages (rowid, terms) VALUES (?, ?)", [number, terms])

        self.counts.conversations.add(conversation)
        if step.kind in SPOKEN:
            self.counts.turns += 1
            if step.text.endswith(CUT):
                self.counts.shortened += 1

    def _begin(self, copied_from: int | None = None) -> int:
        """A fork names its parent, or shows it by starting with a copy of its steps."""
        parent = self._row_of(self.progress.state.forked_from) or copied_from
        row = [self.scope.name, self.progress.agent, self._name(), parent]
        self.archive.execute("INSERT OR IGNORE INTO conversations VALUES (NULL, ?, ?, ?, ?)", row)
        self.conversation = self._row_of(self._name())
        assert self.conversation
        return self.conversation

    def _name(self) -> str:
        return _as_a_name(self.progress.state.conversation)

    def _row_of(self, name: str) -> int | None:
        query = "SELECT id FROM conversations WHERE project = ? AND agent = ? AND name = ?"
        row = self.archive.execute(query, [self.scope.name, self.progress.agent, _as_a_name(name)]).fetchone()
        return row and int(row[0])


def _as_a_name(written: str) -> str:
    return "".join(filter(str.isprintable, written[:200]))
