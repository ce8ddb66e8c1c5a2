"""What has changed in a project, as git sees it. Nothing in the repository is written, not even its index."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from rulefold.base import limits
from rulefold.base.code.passages import CONTEXT_LINES, ChangedFile
from rulefold.base.diagnostics import Position, failure
from rulefold.files.diffs import parse_diff, too_large
from rulefold.files.git import git, git_if_there

# Whatever the user's git settings are, the diff must be the plain one. Git takes a larger file for binary.
_SETTINGS = ("-c", f"core.bigFileThreshold={limits.FILE_BYTES}", "-c", "core.splitIndex=false")
_PLAIN_DIFF = (
    *("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"),
    *("--find-renames", "--relative", "--ignore-submodules", "--ignore-cr-at-eol"),
)
_EVERY_LINE = limits.FILE_BYTES


@dataclass(frozen=True)
class GitChanges:
    """The changes below one folder of a repository."""

    root: Path
    whole_files: bool = False
    """Whether the passages hold the whole of each file, which a syntax tree needs."""
    too_large: list[str] = field(default_factory=list)
    """Filled with the new files that were left out for their size."""

    def is_a_repository(self) -> bool:
        return git_if_there(self.root, "rev-parse", "--show-toplevel") is not None

    def base_of(self, revision: str = "HEAD") -> str:
        """The commit at which the current branch left a revision. Before the first commit, it is the empty tree."""
        if not self.is_a_repository():
            hint = "Give the change as a file, with --diff."
            raise failure("git-failed", Position("."), "this is no git repository, or git is not installed", hint)
        commit = self._commit(revision)
        if commit:
            return self._answer("merge-base", commit, "HEAD") or commit
        empty_tree = self._answer("hash-object", "-t", "tree", "--stdin")
        if revision not in ("HEAD", empty_tree):
            raise failure("git-failed", Position("arguments"), f"git knows no commit `{revision}`")
        return empty_tree

    def in_working_tree(self, base: str) -> list[ChangedFile]:
        """From a commit to the files on disk, with new files that git does not ignore.

        Those are entered in a copy of the index, so that git also knows a file that was moved without `git mv`.
        """
        with tempfile.TemporaryDirectory() as folder:
            index = self.root / self._answer("rev-parse", "--git-path", "index")
            copy = Path(folder, "index")
            if index.is_file():
                shutil.copy2(index, copy)  # git needs its time, to notice an edit that was made in the same second
            env = {**os.environ, "GIT_INDEX_FILE": str(copy)}
            git(self.root, *_SETTINGS, "update-index", "-z", "--index-info", stdin=self._new_entries(), env=env)
            return self._diff("--end-of-options", base, env=env)

    def staged(self, base: str) -> list[ChangedFile]:
        return self._diff("--cached", "--end-of-options", base)

    def in_range(self, revisions: str) -> list[ChangedFile]:
        """Between two commits, such as `main...HEAD`."""
        return self._diff("--end-of-options", revisions)

    def before_own_commits(self, start: str) -> str:
        """The commit on which the latest run of new commits was made, looking back no further than `start`.

        A pull, a merge or a checkout of other commits ends the run, since it brings other people's work.
        """
        moves = [line.split(" ", 1) for line in self._answer("reflog", "-1000", "--format=%H %gs").split("\n") if line]
        for (commit, how), (previous, _) in pairwise([*moves, ["", ""]]):
            is_own = how.startswith("commit") and not how.startswith("commit (merge)")
            if commit == start or not (is_own or commit == previous):
                return commit
        return start

    def prefix(self) -> str:
        """The way from the top of the repository to the root, with a slash at its end. It is empty at the top."""
        return self._answer("rev-parse", "--show-prefix")

    def _diff(self, *arguments: str, env: Mapping[str, str] | None = None) -> list[ChangedFile]:
        context = f"--unified={_EVERY_LINE if self.whole_files else CONTEXT_LINES}"
        diff = git(self.root, *_SETTINGS, "diff", *_PLAIN_DIFF, context, *arguments, "--", env=env)
        return parse_diff(diff, "git diff")

    def _new_entries(self) -> bytes:
        """Lines for git's index that name each new file as an empty one."""
        listing = git(self.root, "ls-files", "-z", "--others", "--exclude-standard")
        start = os.fsencode(f"100644 {self._answer('hash-object', '--stdin')}\t{self.prefix()}")
        entries = []
        total_bytes = 0
        for name in filter(None, listing.split(b"\0")):
            file = self.root / os.fsdecode(name)
            if file.is_symlink() or not file.is_file():  # a nested repository is listed as a folder
                continue
            size = file.stat().st_size
            if size > limits.FILE_BYTES:
                self.too_large.append(os.fsdecode(name))
                continue
            entries.append(start + name + b"\0")
            total_bytes += size
        if total_bytes > limits.SOURCE_BYTES:  # many of them may be binary, and take no room in the diff
            raise too_large("new files")
        return b"".join(entries)

    def _commit(self, revision: str) -> str:
        return self._answer("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def _answer(self, *arguments: str) -> str:
        """The one line that git prints, or nothing where it refuses."""
        return os.fsdecode(git_if_there(self.root, *arguments) or b"").rstrip("\n")
