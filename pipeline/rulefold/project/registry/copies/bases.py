"""Finding what each file of a copy started from.

The record of the last pull or push usually says so. But git moves a folder without telling us: a clone has no record,
`git pull` brings newer rules, and an older branch brings older ones. So the record is held against git's history.
Where that leaves a doubt, we side with the approved rules, and name the doubt so that the user is told.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from rulefold.base.likeness import distance, likeness
from rulefold.base.text import canonical
from rulefold.project.registry.copies.branch import BranchEvidence
from rulefold.project.registry.copies.published import PublishedPast
from rulefold.project.registry.copies.record import NO_FILE, FileBase
from rulefold.project.registry.merging import content_hash, lacks_part_of, merge_file

_VERSIONS_COMPARED = 20  # of each file, when its base is guessed; each costs a request
_LEAST_LIKENESS = 0.5  # as in git's test for a renamed file

BaseDoubt = Literal["older branch", "put back", "rolled back", "guessed", "missing"]
"""Why a base may be wrong. `doubts` has the words for each."""


class FoundBase(NamedTuple):
    base: FileBase
    doubt: BaseDoubt | None = None


@dataclass
class BaseFinder:
    """Weighs what is known of one copy."""

    local: Mapping[str, bytes]
    published: PublishedPast
    recorded: Mapping[str, FileBase] | None
    """None when there is no record. A file that a record lacks was not there."""
    branch: BranchEvidence
    meant: Collection[tuple[str, str]]
    """The paths and hashes of files that are surely meant as they stand, even if that undoes something."""

    def base_of(self, path: str) -> FoundBase:
        latest = self.published.base(path)
        if self._hash(path) == latest.hash or not self.published.versions(path):
            return FoundBase(latest)

        if self.recorded is None:
            found = self._without_a_record(path)
        elif self.branch.has_gone_back:
            found = self._on_another_branch(path, self.recorded.get(path, NO_FILE))
        else:
            found = self._on_the_same_branch(path, self.recorded.get(path, NO_FILE))
        return self._later_version_that_it_is(path, found.base) or found

    def _without_a_record(self, path: str) -> FoundBase:
        history = self.branch.whole_history.get(path, []) if self.branch.is_tracked else []
        committed = self._reached_in_git(path, history, NO_FILE)
        if committed != NO_FILE:
            return self._inferred(path, committed)
        if path not in self.local:
            should_be_here = 0 < self.published.rule_set_of(path, 1) <= self._earliest_rule_set
            return FoundBase(NO_FILE, "missing" if should_be_here else None)
        same = self.published.last_reached(path, [self._hash(path)])
        if same != NO_FILE:
            return self._inferred(path, same)
        if self.branch.is_tracked and not history:
            return FoundBase(NO_FILE)  # it is new here, whoever else has added one of its name
        return self._guess(path)

    def _on_another_branch(self, path: str, recorded: FileBase) -> FoundBase:
        """The record is of a state that git has left, unless the file was carried over without a commit."""
        committed = self._reached_in_git(path, self.branch.whole_history.get(path, []), NO_FILE)
        if committed.hash == recorded.hash:
            return FoundBase(recorded)
        if committed.version > recorded.version:
            return self._inferred(path, committed)
        is_unknown_to_git = committed == NO_FILE and path in self.local
        if is_unknown_to_git or self._holds(path, self.local.get(path), committed, recorded):
            return FoundBase(recorded)
        return FoundBase(committed, "older branch")

    def _on_the_same_branch(self, path: str, recorded: FileBase) -> FoundBase:
        commits_since = self.branch.history_since_the_record.get(path, [])
        brought_by_git = self._reached_in_git(path, commits_since, recorded)
        if brought_by_git != recorded:
            return self._inferred(path, brought_by_git)

        has_been_committed = recorded.hash in commits_since or (commits_since and path not in self.local)
        if has_been_committed or self._hash(path) == recorded.hash or (path, self._hash(path)) in self.meant:
            return FoundBase(recorded)
        # `git restore` and `git clean` leave no trace but this: a pull was not committed, and all of it is gone.
        if (before := self.branch.history_before_the_record) is not None:
            committed = self.published.last_reached(path, before.get(path, []))
            is_older = committed.version < recorded.version and committed.hash != recorded.hash
            if is_older and self._has_lost_all(path, committed, recorded):
                return FoundBase(committed, "put back")
        return FoundBase(recorded)

    def _reached_in_git(self, path: str, history: list[str], start: FileBase) -> FileBase:
        """The latest version that these commits have held, if only together with an edit."""
        reached = self.published.last_reached(path, history, start)
        if not history or history[-1] in (reached.hash, NO_FILE.hash):
            return reached
        later_ones = self.published.versions(path)[reached.version :]
        committed = self.branch.committed_content(path) if later_ones else None
        for later in later_ones:
            if not self._holds(path, committed, reached, later):
                break
            reached = later
        return reached

    def _inferred(self, path: str, base: FileBase) -> FoundBase:
        """A change that was rolled back looks the same whether git brought it, or the user has made it anew."""
        return FoundBase(base, "rolled back" if self.published.was_rolled_back(path, base) else None)

    def _later_version_that_it_is(self, path: str, base: FileBase) -> FoundBase | None:
        """A file that is exactly a later version came here somehow. One that was rolled back may be the user's work."""
        later = self.published.last_reached(path, [self._hash(path)], base)
        if later == base or path not in self.local or self.published.was_rolled_back(path, later):
            return None
        return FoundBase(later)

    def _guess(self, path: str) -> FoundBase:
        """The version that a file is most like. In a tie it is the oldest, which errs towards a conflict."""
        versions = self.published.versions(path)
        known_by_then = sum(
            0 < self.published.rule_set_of(path, old.version) <= self._earliest_rule_set for old in versions
        )
        superseded_by_then = max(known_by_then - 1, 0)
        possible = [version for version in versions[superseded_by_then:] if version.hash][-_VERSIONS_COMPARED:]
        if not possible:
            return FoundBase(NO_FILE)

        ours = _lines(self.local[path])
        closest = min(possible, key=lambda version: distance(ours, _lines(self.published.content(path, version))))
        if not known_by_then and likeness(ours, _lines(self.published.content(path, closest))) < _LEAST_LIKENESS:
            return FoundBase(NO_FILE)
        return FoundBase(closest, "guessed" if len(versions) > 1 else None)

    @cached_property
    def _earliest_rule_set(self) -> int:
        """The folder is at least as new as this, since it has a file that only came with it."""
        reached = {path: self.published.last_reached(path, [self._hash(path)]) for path in self.local}
        return max((self.published.rule_set_of(path, base.version) for path, base in reached.items()), default=0)

    def _holds(self, path: str, content: bytes | None, start: FileBase, end: FileBase) -> bool:
        """Whether some content already has all that changed from one base to another."""
        if content_hash(content) in (start.hash, end.hash):
            return content_hash(content) == end.hash
        merged = merge_file(self.published.content(path, start), content, self.published.content(path, end))
        return not merged.is_conflict and content_hash(merged.content) == content_hash(content)

    def _has_lost_all(self, path: str, start: FileBase, end: FileBase) -> bool:
        """Whether a file has none of what changed from one base to another.

        Lines that the user has rewritten say nothing either way: they may be a conflict's resolution.
        """
        ours = self.local.get(path)
        if content_hash(ours) == start.hash:
            return True
        before, after = self.published.content(path, start), self.published.content(path, end)
        return lacks_part_of(ours, before, after) and not lacks_part_of(ours, after, before)

    def _hash(self, path: str) -> str:
        return content_hash(self.local.get(path))


def _lines(content: bytes | None) -> list[bytes]:
    return canonical(content or b"").splitlines()
