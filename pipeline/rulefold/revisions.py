"""Files as git has them. Nothing in the repository is changed."""

import io
import subprocess
from pathlib import Path

from rulefold import limits
from rulefold.diagnostics import Position, failure
from rulefold.sources import is_hidden, portable_name


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    done = subprocess.run(["git", "-C", str(folder), *arguments], input=stdin, capture_output=True, check=False)
    if done.returncode:
        problem = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise failure("git-failed", Position(folder.as_posix()), f"git says: {problem}")
    return done.stdout


def tree_at(revision: str, path: Path) -> dict[str, bytes]:
    """The visible files under `path` at a revision. A single file is keyed by the empty string."""
    folder = next(parent for parent in (path, *path.parents) if parent.is_dir())
    inside = path.relative_to(folder).as_posix()
    listing = git(folder, "--literal-pathspecs", "ls-tree", "-r", "-z", "-l", "--end-of-options", revision, inside)
    blobs, total = {}, 0
    for row in filter(None, listing.decode(errors="surrogateescape").split("\0")):
        about, _, name = row.partition("\t")
        mode, _, blob, size = about.split()
        name = portable_name(name if inside == "." else name.removeprefix(inside).lstrip("/"))
        if mode.startswith("100") and not any(map(is_hidden, name.split("/"))):
            blobs[name], total = blob, total + int(size)
    if total > limits.SOURCE_BYTES or len(blobs) > limits.SOURCE_FILES:
        raise failure("too-large", Position(f"{revision}:{path}"), "the files pass the limit on sources")

    stream = io.BytesIO(git(folder, "cat-file", "--batch", stdin="".join(f"{b}\n" for b in blobs.values()).encode()))
    return {name: stream.read(int(stream.readline().split()[2]) + 1)[:-1] for name in blobs}
