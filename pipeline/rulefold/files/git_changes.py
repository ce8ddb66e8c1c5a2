"""What has changed in a project, as git sees it. Nothing in the repository is written, not even its index."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rulefold.base import limits
from rulefold.base.code.passages import CONTEXT_LINES, ChangedFile
from rulefold.base.diagnostics import Position, failure
from rulefold.files.diffs import parse_diff, too_large
from rulefold.files.git import git, git_if_there
from rulefold.files.sources import portable_name

# Whatever the user's git settings are, the diff must be the plain one. Git takes a larger file for binary.
_SETTINGS = ("-c", f"core.bigFileThreshold={limits.FILE_BYTES}", "-c", "core.splitIndex=false")
_PLAIN_DIFF = (
    *("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"),
    *("--find-renames", "--relative", "--ignore-submodules", "--ignore-cr-at-eol"),
)
_ARGUMENTS = Position("arguments")
_EVERY_LINE = limits.FILE_BYTES


class TreeChange(NamedTuple):
    """What the working tree has changed."""

    files: list[ChangedFile]
    oversized: list[str]
    """The new files whose text was needed, but passes the limit."""


class HeadMove(NamedTuple):
    """One entry of git's log of where HEAD has been."""

    before: str
    after: str
    is_new_commit: bool
    """Whether a commit was made here, as against a pull, a merge, a rebase or a checkout."""


@dataclass(frozen=True)
class GitChanges:
    """The changes below one folder of a repository."""

    root: Path
    whole_files: bool = False
    """Whether the passages hold the whole of each file, which a syntax tree needs."""

    def is_a_repository(self) -> bool:
        return bool(self._answer("rev-parse", "--show-toplevel"))

    def prefix(self) -> str:
        """The way from the top of the repository to the root, with a slash at its end. It is empty at the top."""
        return self._answer("rev-parse", "--show-prefix")

    def base_of(self, revision: str = "HEAD") -> str:
        """The commit at which the current branch left a revision. Before the first commit, it is the empty tree."""
        if not self.is_a_repository():
            hint = "Give the change as a file, with --diff."
            raise failure("git-failed", Position("."), "this is no git repository, or git is not installed", hint)
        commit = self._commit(revision)
        if not commit and revision in ("HEAD", self._empty_tree()):
            return self._empty_tree()
        if not commit:
            raise failure("git-failed", _ARGUMENTS, f"git knows no commit `{revision}`")
        base = self._answer("merge-base", commit, "HEAD")
        if not base:
            hint = f"In a shallow clone, fetch more history. `{revision}..HEAD` compares the two as they are."
            raise failure("git-failed", _ARGUMENTS, f"`{revision}` and HEAD have no commit in common", hint)
        return base

    def in_working_tree(self, base: str, needs_text: Callable[[str], bool]) -> TreeChange:
        """From a commit to the files on disk, with new files that git does not ignore.

        Those whose text is needed are entered in a copy of the index, so that git also knows a file that was moved
        without `git mv`. The others are not opened.
        """
        sizes = self._new_files()
        wanted = {name: size for name, size in sizes.items() if needs_text(portable_name(name))}
        entered = {name: size for name, size in wanted.items() if size <= limits.FILE_BYTES}
        if sum(entered.values()) > limits.SOURCE_BYTES:  # many of them may be binary, and take no room in the diff
            raise too_large("new files")

        with tempfile.TemporaryDirectory() as folder:
            index = self.root / self._answer("rev-parse", "--git-path", "index")
            copy = Path(folder, "index")
            if index.is_file():
                shutil.copy2(index, copy)  # git needs its time, to notice an edit that was made in the same second
            env = {**_environment(), "GIT_INDEX_FILE": str(copy)}
            git(self.root, *_SETTINGS, "update-index", "-z", "--index-info", stdin=self._entries(entered), env=env)
            files = self._own_diff(base, env=env)
        files += [ChangedFile(path=portable_name(name), passages=[]) for name in sizes if name not in entered]
        return TreeChange(sorted(files, key=lambda file: file.path), [name for name in wanted if name not in entered])

    def staged(self, base: str) -> list[ChangedFile]:
        return self._own_diff(base, "--cached", "--diff-filter=u")

    def in_range(self, revisions: str) -> list[ChangedFile]:
        """Between two commits, such as `main...HEAD`."""
        return self._diff(revisions)

    def head_moves(self) -> list[HeadMove]:
        """The oldest first."""
        moves = []
        before = self._empty_tree()
        for entry in reversed(self._answer("reflog", "--format=%H %gs").split("\n")):
            after, _, how = entry.partition(" ")
            if after:
                moves.append(HeadMove(before, after, how.startswith("commit") and not how.startswith("commit (merge)")))
                before = after
        return moves

    def _own_diff(self, base: str, *options: str, env: Mapping[str, str] | None = None) -> list[ChangedFile]:
        """During a merge, the lines that the other branch brings are no part of the change."""
        files = self._diff(base, *options, env=env)
        if not self._commit("MERGE_HEAD"):
            return files
        theirs = {file.path: _added_numbers(file) for file in self._diff("MERGE_HEAD", *options, env=env)}
        return [_with_added(file, theirs[file.path]) for file in files if file.path in theirs]

    def _diff(self, revisions: str, *options: str, env: Mapping[str, str] | None = None) -> list[ChangedFile]:
        context = f"--unified={_EVERY_LINE if self.whole_files else CONTEXT_LINES}"
        arguments = [*_SETTINGS, "diff", *_PLAIN_DIFF, context, *options, "--end-of-options", revisions, "--"]
        return parse_diff(git(self.root, *arguments, env=env or _environment()), "git diff")

    def _new_files(self) -> dict[str, int]:
        """The size of each, by its name."""
        listing = git(self.root, "ls-files", "-z", "--others", "--exclude-standard", env=_environment())
        sizes = {}
        for name in map(os.fsdecode, filter(None, listing.split(b"\0"))):
            file = self.root / name
            if file.is_file() and not file.is_symlink():  # a nested repository is listed as a folder
                sizes[name] = file.stat().st_size
        return sizes

    def _entries(self, names: Iterable[str]) -> bytes:
        """Lines for git's index that name each of these as an empty file."""
        start = f"100644 {self._answer('hash-object', '--stdin')}\t{self.prefix()}"
        return os.fsencode("".join(f"{start}{name}\0" for name in names))

    def _empty_tree(self) -> str:
        return self._answer("hash-object", "-t", "tree", "--stdin")

    def _commit(self, revision: str) -> str:
        return self._answer("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def _answer(self, *arguments: str) -> str:
        """What git prints, or nothing where it refuses."""
        return os.fsdecode(git_if_there(self.root, *arguments, env=_environment()) or b"").rstrip("\n")


def _environment() -> dict[str, str]:
    """Git gives a worktree's hooks `GIT_DIR` alone, with which it would take any folder for the top."""
    env = dict(os.environ)
    if "GIT_WORK_TREE" not in env:
        env.pop("GIT_DIR", None)
    return env


def _added_numbers(file: ChangedFile) -> set[int]:
    return {passage.numbers[index] for passage in file.passages if not passage.is_old for index in passage.changed}


def _with_added(file: ChangedFile, numbers: set[int]) -> ChangedFile:
    """The file with no changes but the added lines that have these numbers."""
    added = [passage for passage in file.passages if not passage.is_old]
    return file.with_passages(
        [one.with_changed([index for index in one.changed if one.numbers[index] in numbers]) for one in added]
    )
