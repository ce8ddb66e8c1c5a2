"""What this machine remembers of a copy. It is kept outside the folder, which holds only what was pushed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import field

from rulefold.base.diagnostics import Position, Report, RulefoldError, failure
from rulefold.base.formats import Record, encode_json, load_json
from rulefold.base.places import file_name, state_folder
from rulefold.files.git_history import GitMark
from rulefold.files.writer import Change, Target, update_file
from rulefold.project.registry.client import Client
from rulefold.project.registry.merging import NO_CONTENT

_FORMAT = 2
_FORMAT_OF_THE_FIRST_RELEASE = 1  # its file holds only `released_hashes`, and no number
_FILE = "record.json"


class FileBase(Record, frozen=True):
    """What a file of a copy started from. Whatever differs from this is the copy's own change."""

    version: int
    """The file's version in the registry, or 0 before its first."""
    hash: str
    content: bytes | None = None
    """Set where that version is a merge of this, which the copy pushed, with what others had changed."""


NO_FILE = FileBase(0, NO_CONTENT)


class PushedProposal(Record, frozen=True):
    """A proposal that came from this copy, and that was not yet approved when we last looked."""

    id: str
    created: str
    files: dict[str, FileBase]
    """The base that each of its files gets when it is approved."""
    git: GitMark | None = None


class CopyRecord(Record, frozen=True):
    """The state of a copy after its last pull or push."""

    format: int
    files: dict[str, FileBase]
    pushes: list[PushedProposal]
    git: GitMark | None = None
    merged_pushes: list[tuple[str, FileBase]] = field(default_factory=list)
    """The latest approved files that were merged on their way. Some branch may still hold one as it was pushed."""
    released_hashes: dict[str, list[str]] = field(default_factory=dict)
    """For each file, the hashes that the first release pulled and then pushed, until they are no longer needed."""

    @classmethod
    def empty(cls) -> "CopyRecord":
        return cls(_FORMAT, files={}, pushes=[])

    @property
    def is_from_the_first_release(self) -> bool:
        return self.format == _FORMAT_OF_THE_FIRST_RELEASE


class RecordStore:
    """The place of one copy's record. The registry's address is no part of its name, since one may have several."""

    def __init__(self, client: Client, folder: Path) -> None:
        self.folder = folder
        copies = Path(state_folder(), "copies")
        self._target = Target(copies / file_name(f"{client.workspace} {folder.resolve()}"))
        self._released_file = copies / file_name(f"{client.url} {client.workspace} {folder.resolve()}")

    @contextmanager
    def locked(self) -> Iterator["RecordStore"]:
        """Let one pull or push at a time work on the copy."""
        with self._target.locked():
            yield self

    def load(self, report: Report) -> CopyRecord | None:
        """The record. A damaged one is passed over, since the bases can also be worked out."""
        at = self._target.at(_FILE)
        data = self._target.read(_FILE)
        try:
            if data is None:
                return self._load_released()
            stated_format = load_json(data, dict[str, Any], at.file).get("format")
            if not isinstance(stated_format, int) or stated_format <= _FORMAT:
                return load_json(data, CopyRecord, at.file)
        except RulefoldError as error:
            at = Position(error.diagnostics[0].file)
            report.warning("unknown-base", at, "the record of this copy is damaged, and is made anew")
            return None
        raise failure("newer-format", at, "a newer rulefold wrote the record of this copy", "Upgrade rulefold.")

    def save(self, record: CopyRecord) -> None:
        self._target.apply([Change(_FILE, self._target.read(_FILE), encode_json(record))])
        if self._released_file.is_file():
            update_file(self._released_file, self._released_file.read_bytes(), None)

    def keep_discarded(self, files: Mapping[str, bytes]) -> Path:
        """Save files that a pull is about to take away, and return their folder."""
        folder = f"discarded-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
        self._target.apply([Change(f"{folder}/{path}", None, content) for path, content in files.items()])
        return self._target.root / folder

    def _load_released(self) -> CopyRecord | None:
        if not self._released_file.is_file():
            return None
        hashes = load_json(self._released_file.read_bytes(), dict[str, list[str]], str(self._released_file))
        return CopyRecord(_FORMAT_OF_THE_FIRST_RELEASE, files={}, pushes=[], released_hashes=hashes)
