"""What git knows of a copy: which published versions its branch has held, before and since the record."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from rulefold.files.git import files_at
from rulefold.files.git_history import GitMark, committed_hashes, has_gone_back, is_tracked

_Histories = dict[str, list[str]]
"""For each file, the hashes of its contents in some commits, oldest first."""


class BranchEvidence:
    """Git is asked only when an answer is needed, and only about `paths`. Outside git, every answer is empty."""

    def __init__(self, folder: Path, paths: Collection[str], then: GitMark | None, now: GitMark | None) -> None:
        """`then` is where the checkout stood at the last pull or push, or None if that is not known."""
        self._folder = folder
        self._paths = paths
        self._then = then
        self._now = now

    @cached_property
    def is_tracked(self) -> bool:
        return self._now is not None and is_tracked(self._folder, "HEAD")

    @cached_property
    def has_gone_back(self) -> bool:
        return self._now is not None and has_gone_back(self._folder, self._then, self._now)

    @cached_property
    def whole_history(self) -> _Histories:
        return committed_hashes(self._folder, self._paths, "HEAD") if self._now else {}

    @cached_property
    def history_since_the_record(self) -> _Histories:
        if not self._now or not self._then or self._then.commit == self._now.commit:
            return {}
        if not self._then.commit:
            return self.whole_history
        return committed_hashes(self._folder, self._paths, f"{self._then.commit}..HEAD")

    @cached_property
    def history_before_the_record(self) -> _Histories | None:
        """None if git did not have the folder then, and so has nothing to put back."""
        if not self._now or not self._then or not self._then.commit or not is_tracked(self._folder, self._then.commit):
            return None
        return committed_hashes(self._folder, self._paths, self._then.commit)

    def committed_content(self, path: str) -> bytes | None:
        return files_at(self._folder, [("HEAD", path)]).get(("HEAD", path))
