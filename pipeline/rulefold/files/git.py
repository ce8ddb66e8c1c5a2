"""Files as git has them. Nothing in the repository is changed."""

import io
import os
import re
import subprocess
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rulefold.base import limits
from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.files.sources import is_hidden, portable_name

_REGULAR_FILE_MODES = ("100644", "100755")
# In git's output, each commit starts with a byte that no subject holds, and a NUL ends its header and each file.
_COMMIT_FORMAT = "--format=%x01%H %s"
_COMMIT_START = b"\x01"

FileAt = tuple[str, str]
"""A revision, which is empty for the index, and a path from the folder in which git runs."""


class Commit(NamedTuple):
    id: str
    subject: str
    files: list[str]


class ConflictSides(NamedTuple):
    """The versions of a file that a merge could not join. One is None where that side lacks the file."""

    base: bytes | None
    ours: bytes | None
    theirs: bytes | None


def git(folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    """Run the user's git in a folder, and return what it prints."""
    command = ["git", "-C", str(folder), *arguments]
    done = subprocess.run(command, input=stdin, env=env, capture_output=True, check=False)
    if done.returncode:
        problem = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise failure("git-failed", Position(folder.as_posix()), f"git says: {problem}")
    return done.stdout


def git_if_there(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes | None:
    """Like `git`, but None where git is not installed or refuses, as it does outside a repository."""
    try:
        return git(folder, *arguments, stdin=stdin, env=env)
    except (RulefoldError, FileNotFoundError):
        return None


def listed_files(folder: Path) -> list[str] | None:
    """The files below a folder that git tracks, or would track. None where git has no say."""
    listing = git_if_there(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if not listing:
        return None
    # A nested repository or worktree is listed as a folder.
    return sorted({name for name in _names(listing) if not name.endswith("/")})


def ignored_paths(folder: Path, paths: Collection[str], may_be_tracked: bool = True) -> set[str]:
    """Those of these paths that git ignores. They need not exist, but none may lie beyond a symlink.

    A tracked file is never ignored. Git searches its whole index for each path, unless told that none can be tracked.
    """
    options = ["-z", "--stdin"] if may_be_tracked else ["-z", "--stdin", "--no-index"]
    request = b"".join(os.fsencode(f"./{path}") + b"\0" for path in paths)
    answer = git_if_there(folder, "check-ignore", *options, stdin=request) if paths else None
    return {name.removeprefix("./") for name in _names(answer or b"")}


def recent_commits(folder: Path, count: int, with_first: bool = True) -> list[Commit]:
    """Those of the last commits that touch a file below a folder, without merges. Files are named from there.

    The first commit of a shallow clone holds every file, so `with_first` can leave it out.
    """
    options = ["--no-merges", "--no-show-signature", "--relative", "--name-only", "-z", _COMMIT_FORMAT]
    if not with_first:
        options += ["--min-parents=1", "--", "."]
    _before_the_first, *records = git(folder, "log", f"-{count}", *options).split(_COMMIT_START)
    commits = []
    for record in records:
        header, _, names = record.partition(b"\0")
        commit_id, _, subject = header.decode(errors="replace").strip().partition(" ")
        if files := _names(names.strip(b"\n")):
            commits.append(Commit(commit_id, subject, files))
    return commits


def conflict_sides(folder: Path, path: str) -> ConflictSides | None:
    """None when git has no unresolved conflict in this file."""
    sides = ConflictSides(*(git_if_there(folder, "cat-file", "blob", f":{stage}:./{path}") for stage in (1, 2, 3)))
    return None if sides.ours is None and sides.theirs is None else sides


def blob_ids(folder: Path, files: Sequence[FileAt]) -> dict[FileAt, str]:
    """Git's name for the content of each of these files that exists, and is within the limit on outputs."""
    files = [(revision, path) for revision, path in files if "\n" not in path]
    request = b"".join(f"{revision}:./{path}\n".encode() for revision, path in files)
    answer = git_if_there(folder, "cat-file", "--batch-check", stdin=request) if files else None
    blobs = {}
    for file, row in zip(files, (answer or b"").splitlines(), strict=False):
        found = re.fullmatch(rb"([0-9a-f]+) blob (\d+)", row)
        if found and int(found[2]) <= limits.OUTPUT_BYTES:
            blobs[file] = found[1].decode()
    return blobs


def files_at(folder: Path, files: Sequence[FileAt]) -> dict[FileAt, bytes]:
    """The content of each of these files that git has."""
    blobs = blob_ids(folder, files)
    contents = read_blobs(folder, {blob: blob for blob in blobs.values()}) if blobs else {}
    return {file: contents[blob] for file, blob in blobs.items()}


def deleted_since(folder: Path, commit: str) -> set[str]:
    """The files below a folder that some commit after this one has deleted."""
    options = ["--no-show-signature", "--format=", "-z", "--relative", "--name-only", "--no-renames", "--diff-filter=D"]
    return set(_names(git_if_there(folder, "log", *options, f"{commit}..HEAD", "--") or b""))


def _names(listing: bytes) -> list[str]:
    return [portable_name(os.fsdecode(name)) for name in listing.split(b"\0") if name]


def tree_at(revision: str, path: Path) -> dict[str, bytes]:
    """The visible files under `path` at a revision. A single file is keyed by the empty string."""
    # The path may be gone from the working tree, so git runs in the nearest folder that is there.
    folder = next(parent for parent in (path, *path.parents) if parent.is_dir())
    inside = path.relative_to(folder).as_posix()
    listing = git(folder, "--literal-pathspecs", "ls-tree", "-r", "-z", "-l", "--end-of-options", revision, inside)

    blobs = {}
    total_bytes = 0
    for row in filter(None, listing.decode(errors="surrogateescape").split("\0")):
        about, _, name = row.partition("\t")
        mode, _type, blob, size = about.split()
        if inside != ".":
            name = name.removeprefix(inside).lstrip("/")
        name = portable_name(name)
        if mode in _REGULAR_FILE_MODES and not any(is_hidden(part) for part in name.split("/")):
            blobs[name] = blob
            total_bytes += int(size)
    if total_bytes > limits.SOURCE_BYTES or len(blobs) > limits.SOURCE_FILES:
        raise failure("too-large", Position(f"{revision}:{path}"), "the files pass the limit on sources")
    return read_blobs(folder, blobs)


def read_blobs(folder: Path, blobs: Mapping[str, str], env: Mapping[str, str] | None = None) -> dict[str, bytes]:
    """The content for each name, from a single git process."""
    request = "".join(f"{blob}\n" for blob in blobs.values())
    stream = io.BytesIO(git(folder, "cat-file", "--batch", stdin=request.encode(), env=env))
    files = {}
    for name in blobs:
        _blob, _type, size = stream.readline().split()
        files[name] = stream.read(int(size))
        stream.readline()  # a line break follows each blob
    return files
