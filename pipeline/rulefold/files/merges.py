"""What a merge does to generated files, and to the record that says which files are ours.

A record that was in conflict may have been resolved to either side, and git may have joined two versions of a file into
a third that no record knows. The earlier records, which git still has, tell all of this from a person's work.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from rulefold.base.gist import gist, may_be_formatted, page_gist
from rulefold.files.checkouts import Checkout
from rulefold.files.conflicts import sides_of
from rulefold.files.ownership import OwnedFiles
from rulefold.files.writer import Target

_BEING_MERGED = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_SET_ASIDE = ("ORIG_HEAD", "refs/stash")
_COMMITS_SEARCHED = 300
_BRANCHES_SEARCHED = 6
_RECORDS_READ = 16
_COMMIT_ID = re.compile("[0-9a-f]+")
_NOTHING = OwnedFiles()


class RecordHistory(Struct, frozen=True):
    """The latest versions of a record. Outside a repository there are none."""

    root: Path
    revisions: Mapping[bytes, Sequence[str]] = {}
    """For each version, the revisions that hold it, the newest first."""
    merges: Mapping[str, Sequence[str]] = {}
    """Each merge commit, with its parents."""
    being_merged: Sequence[str] = ()
    """The two sides of the merge, rebase or the like that is under way."""

    @classmethod
    def of(cls, root: Path, record: str) -> "RecordHistory":
        if Checkout.around(root) is None:
            return cls(root)
        from rulefold.files.git import blob_ids, git_if_there, read_blobs

        log = git_if_there(root, "rev-list", "--parents", f"-{_COMMITS_SEARCHED}", "HEAD", "--") or b""
        commits = [line.split() for line in log.decode().splitlines()]
        # A squash leaves no trace of the branch that it came from, which is likely among the latest.
        newest = ["--sort=-committerdate", f"--count={_BRANCHES_SEARCHED}", "--format=%(refname)"]
        tips = git_if_there(root, "for-each-ref", *newest, "refs/heads", "refs/remotes")
        heads = ["HEAD", *_BEING_MERGED, *_SET_ASIDE, *(tips or b"").decode(errors="replace").split()]
        names = dict.fromkeys([*heads, *(name for line in commits for name in line)])
        blobs = blob_ids(root, [(revision, record) for revision in names])

        by_blob: dict[str, list[str]] = {}
        for (revision, _path), blob in blobs.items():
            by_blob.setdefault(blob, []).append(revision)
        latest = list(by_blob)[:_RECORDS_READ]
        versions = read_blobs(root, {blob: blob for blob in latest}) if latest else {}
        others = [head for head in _BEING_MERGED if (head, record) in blobs]
        return cls(
            root,
            revisions={data: by_blob[blob] for blob, data in versions.items()},
            merges={commit: parents for commit, *parents in commits if len(parents) > 1},
            being_merged=["HEAD", *others] if others else [],
        )


class PastOwnership(Struct, frozen=True):
    """The files that the versions in a record's history name."""

    history: RecordHistory
    versions: Mapping[bytes, OwnedFiles]

    def lost_files(self, owned: OwnedFiles, is_never_the_users: Callable[[str], bool]) -> OwnedFiles:
        """The files that are still there, although the record no longer names them.

        A user may have taken a file over on purpose. Where that could be, it counts only if a merge has dropped it.
        """
        named = {path for past in self.versions.values() for path in past.paths - owned.paths}
        present = set(filter(Target(self.history.root).holds_file, named))
        doubtful = {path for path in present if not is_never_the_users(path)}
        paths = (present - doubtful) | self._dropped_by_a_merge(doubtful)

        lost = OwnedFiles()
        for past in self.versions.values():
            lost = lost.joined(OwnedFiles({path: past.hashes[path] for path in sorted(paths & past.paths)}))
        return lost

    def hold_no_work(
        self, present: Mapping[str, bytes], wanted: Mapping[str, bytes], our_part: Callable[[bytes], bytes] = bytes
    ) -> set[str]:
        """Those of these files that are an earlier version, or a mix of the lines of several."""
        known = {path for path in present for past in self.versions.values() if _vouches(past, path, present[path])}
        earlier = self._unedited_versions(present.keys() - known, our_part)
        for path, versions in earlier.items():
            is_formatted = may_be_formatted(path) and gist(path, present[path]) in {gist(path, one) for one in versions}
            if is_formatted or _is_a_mix(present[path], versions, wanted.get(path)):
                known.add(path)
        return known

    def _unedited_versions(self, paths: Collection[str], our_part: Callable[[bytes], bytes]) -> dict[str, set[bytes]]:
        """The oldest commit with a record has the files as they were written. A newer one may be a merge."""
        if not paths or not self.versions:
            return {}
        from rulefold.files.git import files_at

        witnesses = {}
        for data, past in self.versions.items():
            revisions = self.history.revisions[data]
            heads = [revision for revision in revisions if not _COMMIT_ID.fullmatch(revision)]
            witnesses.update(dict.fromkeys([revisions[0], revisions[-1], *heads], past))
        asked = [(revision, path) for revision, past in witnesses.items() for path in paths if path in past.paths]

        versions: dict[str, set[bytes]] = {}
        for (revision, path), data in files_at(self.history.root, asked).items():
            if _vouches(witnesses[revision], path, our_part(data)):
                versions.setdefault(path, set()).add(our_part(data))
        return versions

    def _dropped_by_a_merge(self, paths: set[str]) -> set[str]:
        """Those that were ours on every side of a merge that had them, and that nobody has deleted since."""
        if not paths:
            return set()
        from rulefold.files.git import blob_ids, deleted_since

        root = self.history.root
        owned_at = {name: past for data, past in self.versions.items() for name in self.history.revisions[data]}
        dropped = set()
        for merge, sides in (("", self.history.being_merged), *self.history.merges.items()):
            of_a_side = {path for side in sides for path in paths & owned_at.get(side, _NOTHING).paths}
            lost = of_a_side - owned_at.get(merge, _NOTHING).paths
            if not lost or (merge and merge not in owned_at):
                continue
            there = blob_ids(root, [(revision, path) for revision in filter(None, (merge, *sides)) for path in lost])
            lost -= {path for side, path in there if side != merge and path not in owned_at.get(side, _NOTHING).paths}
            if merge:
                lost = {path for path in lost if (merge, path) in there} - deleted_since(root, merge)
            dropped |= lost
        return dropped


def _vouches(past: OwnedFiles, path: str, content: bytes) -> bool:
    return past.standing(path, content) == "ours"


def _is_a_mix(present: bytes, versions: set[bytes], wanted: bytes | None) -> bool:
    """Whether each line comes from some version, and none is gone that all of them have."""
    if len(versions) < 2:
        return False
    lines_by_version = [_lines(version) for version in (*versions, wanted) if version is not None]
    lines = {line for side in sides_of(present.decode(errors="replace")) for line in _lines(side.encode())}
    return set.intersection(*lines_by_version) <= lines <= set.union(*lines_by_version)


def _lines(data: bytes) -> set[bytes]:
    """An item of a list in JSON gains and loses its comma as others come and go."""
    return {page_gist(line).rstrip(b",") for line in data.splitlines()} - {b""}
