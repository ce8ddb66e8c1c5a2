"""What has changed in a project, as git sees it. Nothing in the repository is written, not even its index."""

import hashlib
import os
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from rulefold.base import limits
from rulefold.base.code.passages import CONTEXT_LINES, ChangedFile
from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.files.diffs import parse_diff, too_large
from rulefold.files.git import git, git_if_there
from rulefold.files.sources import portable_name

# Whatever the user's git settings are, the diff must be the plain one. Git takes a larger file for binary.
_SETTINGS = ("-c", f"core.bigFileThreshold={limits.FILE_BYTES}", "-c", "core.splitIndex=false")
_PLAIN_DIFF = (
    *("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"),
    *("--find-renames", "--relative", "--ignore-submodules", "--ignore-cr-at-eol"),
)
_LOG_OF_MOVES = ("reflog", "--date=unix", "--format=%H %gd %gs")
_ARGUMENTS = Position("arguments")
_EVERY_LINE = limits.FILE_BYTES
_FILES_IN_A_COMMAND = 50
_EMPTY_BLOB = b"blob 0\0"
_SHA256_DIGITS = 64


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


class _GitPlaces(NamedTuple):
    """Where a folder lies in its repository, and where git keeps two of its files."""

    prefix: str
    index_file: Path
    merge_head: Path


@dataclass(frozen=True)
class GitChanges:
    """The changes below one folder of a repository."""

    root: Path
    needs_all_of: Callable[[ChangedFile], bool] | None = None
    """Whether a file's passages must hold all its lines, and not only those near its changes."""

    def is_a_repository(self) -> bool:
        try:
            return bool(self._places)
        except RulefoldError:
            return False

    def prefix(self) -> str:
        """The way from the top of the repository to the root, with a slash at its end. It is empty at the top."""
        return self._places.prefix if self.is_a_repository() else ""

    def base_of(self, revision: str = "HEAD") -> str:
        """The commit at which the current branch left a revision. Before the first commit, it is the empty tree."""
        if not self.is_a_repository():
            raise _no_repository()
        commit = self._commit(revision)
        if not commit and revision in ("HEAD", self._empty_tree()):
            return self._empty_tree()
        if not commit:
            raise failure("git-failed", _ARGUMENTS, f"git knows no commit `{revision}`")
        base = commit if revision == "HEAD" else self._answer("merge-base", commit, "HEAD")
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
            index = self._places.index_file
            copy = Path(folder, "index")
            if index.is_file():
                shutil.copy2(index, copy)  # git needs its time, to notice an edit that was made in the same second
            env = {**_environment(), "GIT_INDEX_FILE": str(copy)}
            if entered:
                entries = self._entries(entered, base)
                git(self.root, *_SETTINGS, "update-index", "-z", "--index-info", stdin=entries, env=env)
            files = self._own_diff(base, env=env)
        files += [ChangedFile(path=portable_name(name), passages=[]) for name in sizes if name not in entered]
        return TreeChange(sorted(files, key=lambda file: file.path), [name for name in wanted if name not in entered])

    def staged(self, base: str) -> list[ChangedFile]:
        return self._own_diff(base, "--cached", "--diff-filter=u")

    def in_range(self, revisions: str) -> list[ChangedFile]:
        """Between two commits, such as `main...HEAD`."""
        return self._diff(revisions)

    def last_move(self) -> str:
        """A mark in git's log of where HEAD has been. A count would not do, since git drops old entries."""
        return self._answer(*_LOG_OF_MOVES, "--max-count=1")

    def moves_since(self, mark: str, commit: str) -> list[HeadMove]:
        """Since `last_move` gave a mark, when HEAD was at a commit. The oldest comes first."""
        entries = self._answer(*_LOG_OF_MOVES).split("\n")
        moves = []
        before = commit
        for entry in reversed(list(takewhile(lambda entry: entry and entry != mark, entries))):
            after, _time, how = entry.split(" ", 2)
            moves.append(HeadMove(before, after, how.startswith("commit") and not how.startswith("commit (merge)")))
            before = after
        return moves

    def _own_diff(self, base: str, *options: str, env: Mapping[str, str] | None = None) -> list[ChangedFile]:
        """During a merge, the lines that the other branch brings are no part of the change."""
        files = self._diff(base, *options, env=env)
        if not self._places.merge_head.exists() or not self._commit("MERGE_HEAD"):
            return files
        theirs = {file.path: _added_numbers(file) for file in self._diff("MERGE_HEAD", *options, env=env)}
        return [_with_added(file, theirs[file.path]) for file in files if file.path in theirs]

    def _diff(self, revisions: str, *options: str, env: Mapping[str, str] | None = None) -> list[ChangedFile]:
        """The files that are needed whole are asked for a second time, a few in each command."""

        def read(context_lines: int, paths: Iterable[str] = ()) -> list[ChangedFile]:
            command = ["--literal-pathspecs", *_SETTINGS, "diff", *_PLAIN_DIFF, f"--unified={context_lines}", *options]
            diff = git(self.root, *command, "--end-of-options", revisions, "--", *paths, env=env or _environment())
            return parse_diff(diff, "git diff")

        files = read(CONTEXT_LINES)
        wanted = list(filter(self.needs_all_of, files)) if self.needs_all_of else []
        whole: dict[tuple[str, bool], ChangedFile] = {}
        for start in range(0, len(wanted), _FILES_IN_A_COMMAND):
            for file in read(_EVERY_LINE, _names_in_git(wanted[start : start + _FILES_IN_A_COMMAND])):
                whole[file.path, file.is_deleted] = file  # a link that becomes a file is both deleted and added
        return [whole.get((file.path, file.is_deleted), file) for file in files]

    def _new_files(self) -> dict[str, int]:
        """The size of each, by its name."""
        listing = git(self.root, "ls-files", "-z", "--others", "--exclude-standard", env=_environment())
        sizes = {}
        for name in map(os.fsdecode, filter(None, listing.split(b"\0"))):
            file = self.root / name
            if file.is_file() and not file.is_symlink():  # a nested repository is listed as a folder
                sizes[name] = file.stat().st_size
        return sizes

    def _entries(self, names: Iterable[str], any_id: str) -> bytes:
        """Lines for git's index that name each of these as an empty file. An id shows which hash git uses here."""
        hashed = hashlib.sha256 if len(any_id) == _SHA256_DIGITS else hashlib.sha1
        start = f"100644 {hashed(_EMPTY_BLOB).hexdigest()}\t{self.prefix()}"
        return os.fsencode("".join(f"{start}{name}\0" for name in names))

    @cached_property
    def _places(self) -> _GitPlaces:
        """One question finds them all, since starting git is what takes the time."""
        questions = ["--is-inside-work-tree", "--git-path", "index", "--git-path", "MERGE_HEAD", "--show-prefix"]
        is_inside, *answers = f"{self._answer('rev-parse', *questions)}\n".split("\n", 3)
        if is_inside != "true":
            raise _no_repository()
        index, merge_head, prefix = answers
        return _GitPlaces(prefix.removesuffix("\n"), self.root / index, self.root / merge_head)

    def _empty_tree(self) -> str:
        return self._answer("hash-object", "-t", "tree", "--stdin")

    def _commit(self, revision: str) -> str:
        return self._answer("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def _answer(self, *arguments: str) -> str:
        """What git prints, or nothing where it refuses."""
        return os.fsdecode(git_if_there(self.root, *arguments, env=_environment()) or b"").rstrip("\n")


def _no_repository() -> RulefoldError:
    hint = "Give the change as a file, with --diff."
    return failure("git-failed", Position("."), "this is no git repository, or git is not installed", hint)


def _environment() -> dict[str, str]:
    """Git gives a worktree's hooks `GIT_DIR` alone, with which it would take any folder for the top."""
    env = dict(os.environ)
    if "GIT_WORK_TREE" not in env:
        env.pop("GIT_DIR", None)
    return env


def _names_in_git(files: Iterable[ChangedFile]) -> list[str]:
    """Our paths have their accents composed, but git may hold them decomposed."""
    paths = [path for file in files for path in file.paths]
    return paths + [unicodedata.normalize("NFD", path) for path in paths if not path.isascii()]


def _added_numbers(file: ChangedFile) -> set[int]:
    return {passage.numbers[index] for passage in file.passages if not passage.is_old for index in passage.changed}


def _with_added(file: ChangedFile, numbers: set[int]) -> ChangedFile:
    """The file with no changes but the added lines that have these numbers."""
    passages = []
    for passage in file.passages:
        added = [] if passage.is_old else [index for index in passage.changed if passage.numbers[index] in numbers]
        passages.append(passage.with_changed(added))
    return file.with_passages(passages)
