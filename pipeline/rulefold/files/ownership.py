"""Which files are ours. A build, a sync and a site each store this record in their own file, and all use it alike."""

from collections.abc import KeysView, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from rulefold.base.text import sha256
from rulefold.files.writer import Change, Target

Hashes = dict[str, list[str]]
Standing = Literal["ours", "edited", "foreign"]


@dataclass(frozen=True)
class OwnedFiles:
    """Each path that rulefold wrote, with the hashes of what it may have left there.

    A path has two hashes while a write is under way, since a kill may leave either the old or the new content.
    """

    hashes: Hashes = field(default_factory=dict)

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
        return "ours" if sha256(content) in self.hashes[path] else "edited"

    def joined(self, other: "OwnedFiles") -> "OwnedFiles":
        paths = {**self.hashes, **other.hashes}
        return OwnedFiles({path: [*self.hashes.get(path, ()), *other.hashes.get(path, ())] for path in paths})


def apply_on_record(target: Target, changes: Sequence[Change], record: Change, meanwhile: bytes) -> None:
    """Make the changes so that the next run can finish them after a kill. The caller holds the lock.

    The record's file first gets `meanwhile`, which owns both the old and the new files. It gets its final content last.
    """
    first = Change(record.path, record.before, meanwhile)
    last = Change(record.path, meanwhile, record.after)
    target.apply([first, *changes, last])
