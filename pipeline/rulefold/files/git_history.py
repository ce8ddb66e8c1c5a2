"""What a folder's files have held on the present branch, and where git has taken the folder since some moment."""

import re
from collections.abc import Collection
from pathlib import Path

from rulefold.base.formats import Record
from rulefold.base.text import sha256
from rulefold.files.git import blob_ids, git_if_there, read_blobs
from rulefold.files.sources import portable_name

_COMMITS_LOOKED_AT = 2_000
_CONTENTS_LOOKED_AT = 100  # of each file
_MOVES_LOOKED_AT = 1_000
# One changed file in `git log --raw -z`: the two modes, the two blobs, the kind of change, and the path.
_RAW_CHANGE = re.compile(rb":\d+ (?P<mode>\d+) [0-9a-f]+ (?P<blob>[0-9a-f]+) \w+\0(?P<path>[^\0]+)\0")
_MODE_OF_NO_FILE = b"000000"
_MODE_OF_A_REGULAR_FILE = b"100"  # its start


class GitMark(Record, frozen=True):
    """Where a checkout stood at some moment."""

    commit: str
    branch: str
    moves: int
    """The length of the reflog."""
    stash: str = ""
    """The newest entry."""


BEFORE_ANY_COMMIT = GitMark(commit="", branch="", moves=0)


def git_mark(folder: Path) -> GitMark | None:
    """Where the checkout around a folder stands now. None outside git, and before the first commit."""
    head = git_if_there(folder, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
    if head is None:
        return None
    commit, _, branch = head.decode(errors="replace").strip().partition("\n")
    moves = git_if_there(folder, "rev-list", "--walk-reflogs", "--count", "HEAD", "--")
    stash = git_if_there(folder, "rev-parse", "--quiet", "--verify", "refs/stash") or b""
    return GitMark(commit, branch, int(moves or 0), stash.decode().strip())


def is_tracked(folder: Path, commit: str) -> bool:
    return bool(git_if_there(folder, "ls-tree", "--name-only", "--end-of-options", commit, "."))


def has_gone_back(folder: Path, then: GitMark | None, now: GitMark) -> bool:
    """Whether git has taken changes out of a folder since `then`, as a checkout of an older branch does.

    That is so when a commit that we have been on, or a new stash, has a change to the folder that this branch lacks.
    Where that cannot be known, it is taken to be so.
    """
    if then == now:
        return False
    if then is None or then.moves > now.moves:
        return is_tracked(folder, "HEAD")
    count = min(now.moves - then.moves, _MOVES_LOOKED_AT)
    moves = git_if_there(folder, "rev-list", "--walk-reflogs", f"--max-count={count}", "HEAD", "--") or b""
    visited = [then.commit, *moves.decode().split(), now.stash if now.stash != then.stash else ""]
    request = "".join(f"{commit}\n" for commit in visited if commit).encode()
    left_behind = git_if_there(folder, "rev-list", "-1", "--stdin", "^HEAD", "--", ".", stdin=request)
    return is_tracked(folder, "HEAD") if left_behind is None else bool(left_behind)


def committed_hashes(folder: Path, paths: Collection[str], commits: str) -> dict[str, list[str]]:
    """For each of these files that some commits have changed, the `sha256` of its contents, oldest first.

    `commits` is one commit with all before it, or a range. The hash of a deletion is empty.
    """
    options = ["--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--format=", "--no-show-signature", "--root"]
    order = [f"-{_COMMITS_LOOKED_AT}", "--topo-order", "--reverse"]
    log = git_if_there(folder, "log", *order, *options, "--end-of-options", commits, "--", ".")
    blobs_by_path: dict[str, list[str]] = {}
    for change in _RAW_CHANGE.finditer(log or b""):
        path = portable_name(change["path"].decode(errors="surrogateescape"))
        if path in paths and change["mode"].startswith((_MODE_OF_A_REGULAR_FILE, _MODE_OF_NO_FILE)):
            blob = "" if change["mode"] == _MODE_OF_NO_FILE else change["blob"].decode()
            blobs_by_path.setdefault(path, []).append(blob)
    # The log shows nothing of what a merge made.
    last_commit = commits.rpartition("..")[2]
    for (_, path), blob in blob_ids(folder, [(last_commit, path) for path in blobs_by_path]).items():
        if blobs_by_path[path][-1] != blob:
            blobs_by_path[path].append(blob)

    recent = {path: blobs[-_CONTENTS_LOOKED_AT:] for path, blobs in blobs_by_path.items()}
    wanted = {blob: blob for blobs in recent.values() for blob in blobs if blob}
    hashes = {blob: sha256(content) for blob, content in (read_blobs(folder, wanted) if wanted else {}).items()}
    return {path: [hashes.get(blob, "") for blob in blobs] for path, blobs in recent.items()}
