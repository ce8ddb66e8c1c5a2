"""Finding what each file of a copy started from.

The record of the last pull or push usually says so. But git moves a folder without telling us: a clone has no record,
`git pull` brings newer rules, and an older branch brings older ones. So the record is held against git's history.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from rulefold.base.text import canonical
from rulefold.files.git_history import committed_hashes
from rulefold.project.registry.copies.published import PublishedPast
from rulefold.project.registry.copies.record import NO_FILE, FileBase
from rulefold.project.registry.merging import content_hash, merge_file

_VERSIONS_COMPARED = 20  # of each file; each costs a request
_LEAST_LIKENESS = 0.5  # as in git's test for a renamed file

BaseSource = Literal["record", "git", "guess"]


class FoundBase(NamedTuple):
    base: FileBase
    source: BaseSource


class GitStanding(NamedTuple):
    """What git may have done to a folder since its record was written."""

    is_tracked: bool = False
    has_moved: bool = False
    may_have_gone_back: bool = False


@dataclass
class BaseFinder:
    """Weighs what is known of one copy."""

    folder: Path
    local: Mapping[str, bytes]
    published: PublishedPast
    recorded: Mapping[str, FileBase] | None
    """None when there is no record. A file that a record lacks was not there."""
    git: GitStanding
    proposed: Collection[tuple[str, str]]
    """The paths and hashes in open proposals of this copy. These are changes for certain."""

    def find(self) -> dict[str, FoundBase]:
        found = {}
        doubtful = []
        for path in sorted({*self.local, *self.published.sources.files}):
            if evident := self._evident_base(path):
                found[path] = FoundBase(evident, "record")
            else:
                doubtful.append(path)

        committed = self._committed_bases(doubtful)
        was_put_back = any(self._is_put_back(path, base) for path, base in committed.items())
        earliest = self.earliest_rule_set() if self.recorded is None else 0
        for path in doubtful:
            base, source = self._likeliest_base(path, committed.get(path), was_put_back, earliest)
            if path in self.local:  # two people may well delete one file, each for a reason of their own
                base = self._past_all_that_it_holds(path, base)
            found[path] = FoundBase(base, source)
        return dict(sorted(found.items()))

    def earliest_rule_set(self) -> int:
        """The folder is at least as new as this, since it has a file that only came with it."""
        reached = {path: self.published.last_reached(path, [content_hash(held)]) for path, held in self.local.items()}
        return max((self.published.rule_set_of(path, base.version) for path, base in reached.items()), default=0)

    def _hash(self, path: str) -> str:
        return content_hash(self.local.get(path))

    def _recorded(self, path: str) -> FileBase | None:
        return None if self.recorded is None else self.recorded.get(path, NO_FILE)

    def _evident_base(self, path: str) -> FileBase | None:
        local_hash, recorded = self._hash(path), self._recorded(path)
        if local_hash == self.published.base(path).hash:
            return self.published.base(path)
        if not self.published.versions(path):
            return NO_FILE
        if recorded and (local_hash == recorded.hash or (path, local_hash) in self.proposed):
            return recorded
        return None

    def _committed_bases(self, paths: Collection[str]) -> dict[str, FileBase]:
        """For each file of which git can tell, the latest published version that this branch has held."""
        if not paths or not (self.git.is_tracked or self.git.may_have_gone_back):
            return {}
        histories = committed_hashes(self.folder, set(paths))
        bases = {}
        for path in paths:
            if path in histories:
                reached = self.published.last_reached(path, histories[path])
                if reached != NO_FILE:
                    bases[path] = reached
            elif path not in self.local or self.recorded is None:  # otherwise, a pull has written it
                bases[path] = NO_FILE
        return bases

    def _is_put_back(self, path: str, committed: FileBase) -> bool:
        """Whether a file is as committed although a pull had changed it, as after `git restore`."""
        recorded = self._recorded(path)
        is_as_committed = path in self.local and self._hash(path) == committed.hash
        return is_as_committed and recorded is not None and recorded.version > committed.version

    def _likeliest_base(self, path: str, committed: FileBase | None, was_put_back: bool, earliest: int) -> FoundBase:
        recorded = self._recorded(path)
        if recorded is None:
            return FoundBase(committed, "git") if committed else FoundBase(self._guess(path, earliest), "guess")
        if committed is None or committed.hash == recorded.hash:
            return FoundBase(recorded, "record")

        if committed.version > recorded.version:
            git_may_be_right = self.git.has_moved
        else:
            git_may_be_right = self.git.may_have_gone_back or (was_put_back and path in self.local)
        if git_may_be_right and self._distance(path, committed) <= self._distance(path, recorded):
            return FoundBase(committed, "git")
        return FoundBase(recorded, "record")

    def _guess(self, path: str, earliest: int) -> FileBase:
        """The version that a file is most like. In a tie it is the oldest, which errs towards a conflict."""
        if path not in self.local:
            return NO_FILE  # nothing shows that it was ever here
        same = self.published.last_reached(path, [self._hash(path)])
        if same != NO_FILE:
            return same

        versions = self.published.versions(path)
        came_by_then = [old for old in versions if 0 < self.published.rule_set_of(path, old.version) <= earliest]
        possible = [version for version in versions[max(len(came_by_then) - 1, 0) :] if version.hash]
        if not possible:
            return NO_FILE
        closest = min(possible[-_VERSIONS_COMPARED:], key=lambda version: self._distance(path, version))
        likeness = Indel.normalized_similarity(_lines(self.local[path]), _lines(self.published.content(path, closest)))
        return closest if came_by_then or likeness >= _LEAST_LIKENESS else NO_FILE

    def _past_all_that_it_holds(self, path: str, base: FileBase) -> FileBase:
        """A file that already holds a later version's change is based on that, however the change got there.

        Otherwise it would propose the change again after a rollback.
        """
        local, local_hash = self.local.get(path), self._hash(path)
        for later in self.published.versions(path)[base.version :][-_VERSIONS_COMPARED:]:
            if local_hash == base.hash:
                break
            merged = merge_file(self.published.content(path, base), local, self.published.content(path, later))
            if later.hash != base.hash and not merged.is_conflict and content_hash(merged.content) == local_hash:
                base = later
        return base

    def _distance(self, path: str, base: FileBase) -> int:
        """How many lines a file has lost and gained, if it started from this base."""
        return Indel.distance(_lines(self.local.get(path)), _lines(self.published.content(path, base)))


def _lines(content: bytes | None) -> list[bytes]:
    return canonical(content or b"").splitlines()
