"""Add the new part of one transcript to the archive."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec
from msgspec import Struct, field

from rulefold.history.forgetting import conversation_key, forgotten_periods, is_forgotten
from rulefold.history.importing.files import TranscriptFile
from rulefold.history.importing.keeping import CUT, fit_to_store, steps_in
from rulefold.history.importing.lines import RecordStream, SkipReason, checksum_before
from rulefold.history.importing.outcome import ImportCounts
from rulefold.history.queries import indexed_terms
from rulefold.history.scope import ProjectScope
from rulefold.history.steps import SPOKEN, ArchivedStep, fingerprint, milliseconds
from rulefold.model.agents.transcripts import READERS
from rulefold.model.transcript import JsonObject, TranscriptItem, TranscriptReader, TranscriptState, UnknownRecordError

_RECORDS_TO_RECOGNISE = 200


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
            except (UnknownRecordError, msgspec.ValidationError):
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
        progress = self.progress
        periods = forgotten_periods(self.archive, self.scope.name)
        for item in items:
            is_unwanted = not self.conversation and self._is_a_forgotten_conversation()
            # Steps are read back in the order of their times, which must not differ from the order in the file.
            written_time = milliseconds(item.time) or progress.time or self.file.changed // 1_000_000
            progress.time = max(progress.time, written_time)
            for step in steps_in(item, self.scope, progress.state.folder or self.scope.root):
                file_name = step.file.rpartition("/")[2]  # the rest depends on which worktrees there are
                key = fingerprint(progress.agent, item.identity, step.kind, file_name, step.text, step.old)
                if is_unwanted:  # nor may a fork's copy of it come in
                    self.archive.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", [key])
                if any(written_time in period for period in periods) or is_forgotten(self.archive, key):
                    self.counts.forgotten += step.kind in SPOKEN
                else:
                    self._add(key, step._replace(time=progress.time))

    def _is_a_forgotten_conversation(self) -> bool:
        return is_forgotten(self.archive, conversation_key(self.progress.agent, self._name()))

    def _add(self, key: int, step: ArchivedStep) -> None:
        archive = self.archive
        finding = """
            SELECT steps.id, conversation, project FROM steps JOIN conversations ON conversations.id = conversation
            WHERE key = ?"""
        if known := archive.execute(finding, [key]).fetchone():
            number, holder, project = known
            if project == self.scope.name and (conversation := self.conversation or self._begin(holder)) != holder:
                archive.execute("INSERT OR IGNORE INTO copies VALUES (?, ?)", [number, conversation])
            return

        conversation, step = self.conversation or self._begin(), fit_to_store(step)
        row = [key, conversation, step.time, step.kind, step.file, step.text, step.old]
        number = archive.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        if terms := indexed_terms(step.passage):
            archive.execute("INSERT INTO passages (rowid, terms) VALUES (?, ?)", [number, terms])
        self.counts.conversations.add(conversation)
        self.counts.turns += step.kind in SPOKEN
        self.counts.steps += 1
        self.counts.shortened += step.kind in SPOKEN and step.text.endswith(CUT)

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
