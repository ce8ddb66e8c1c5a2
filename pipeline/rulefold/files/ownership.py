"""Which files are ours. A build, a sync and a site each store this record in their own file, and all use it alike."""

from collections.abc import KeysView, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from rulefold.base.gist import gist_checksum, is_formatted_form, may_be_formatted
from rulefold.base.text import sha256
from rulefold.files.writer import Change, Target

Hashes = dict[str, list[str]]
Standing = Literal["ours", "edited", "foreign"]


class OwnedFiles(Struct, frozen=True):
    """Each path that rulefold wrote, with the hashes of what it may have left there.

    A path has two hashes while a write is under way, since a kill may leave either the old or the new content. A
    record that is committed also holds the checksum of each file's gist, by which it knows a file that was formatted.
    """

    hashes: Hashes = {}

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> "OwnedFiles":
        return cls({path: [sha256(content)] for path, content in files.items()})

    @property
    def paths(self) -> KeysView[str]:
        return self.hashes.keys()

    def standing(self, path: str, content: bytes) -> Standing:
        """Whether this content is as we wrote it, was edited since, or stands at a path that we never wrote."""
        if path not in self.hashes:
            return "foreign"
        known = self.hashes[path]
        if sha256(content) in known or (may_be_formatted(path) and gist_checksum(path, content) in known):
            return "ours"
        return "edited"

    def would_only_undo_formatting(self, change: Change) -> bool:
        """Whether a change brings back just what we last wrote, which a formatter has laid out anew since."""
        if change.before is None or change.after is None or not may_be_formatted(change.path):
            return False
        known = self.hashes.get(change.path, ())
        if not change.alters_content or sha256(change.after) not in known or sha256(change.before) in known:
            return False
        return is_formatted_form(change.path, change.before, change.after)

    def lasting_hashes(self, path: str, content: bytes, gist: str = "") -> list[str]:
        """What a record holds of a file that may meet a formatter. A `gist` that is given spares working it out."""
        content_hash = sha256(content)
        if not may_be_formatted(path):
            return [content_hash]
        known = self.hashes.get(path, [])
        is_known = len(known) == 2 and known[0] == content_hash and known[1].startswith("~")
        return known if is_known else [content_hash, gist or gist_checksum(path, content)]

    def joined(self, other: "OwnedFiles") -> "OwnedFiles":
        paths = {**self.hashes, **other.hashes}
        both = {path: [*self.hashes.get(path, ()), *other.hashes.get(path, ())] for path in paths}
        return OwnedFiles({path: list(dict.fromkeys(known)) for path, known in both.items()})


def apply_on_record(target: Target, changes: Sequence[Change], record: Change, meanwhile: bytes) -> None:
    """Make the changes so that the next run can finish them after a kill. The caller holds the lock.

    The record's file first gets `meanwhile`, which owns both the old and the new files. It gets its final content last.
    """
    first = Change(record.path, record.before, meanwhile)
    last = Change(record.path, meanwhile, record.after)
    target.apply([first, *changes, last])
