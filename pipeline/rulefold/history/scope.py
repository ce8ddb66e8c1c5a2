"""Which conversations are a project's: those that ran in any folder of any worktree of its repository."""

import hashlib
import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from rulefold.files.repositories import linked_worktrees, repository_of, worktree_around

_PATH_CHARS = 4_096
_WORKTREE_OF_AN_AGENT = re.compile(r"^\.\w+/worktrees/[^/]+/")


class ProjectScope:
    """The folders of one project. `former` are those in which it once stood, on this machine or another."""

    def __init__(self, root: str | os.PathLike[str], former: Sequence[str] = ()) -> None:
        self.root = os.path.realpath(root)
        self.former = [_with_slashes(folder) for folder in former]
        self._repository = _repository_below_home(self.root)
        self._tops: dict[str, str] = {}

    @property
    def name(self) -> str:
        """How the archive names the project: by its main worktree or, outside a repository, by its root."""
        return self._repository.removesuffix(f"{os.sep}.git") or self.root

    def holds(self, folder: str) -> bool:
        """Outside a repository, a subfolder must lead to the same root. A folder of projects is no project."""
        top = self._top_above(folder)
        if not top or self._repository or top in self.former:
            return bool(top)
        from rulefold.project.root import find_root  # the hook has no time for it

        real = Path(os.path.realpath(folder))
        return real == Path(self.root) or find_root(real) == Path(self.root)

    def is_another_project(self, folder: str) -> bool:
        """Whether a folder is in use for another repository, or lies above this project."""
        real = os.path.realpath(folder)
        is_above = real != self.name and _lies_in(_with_slashes(self.name), _with_slashes(real).rstrip("/"))
        return is_above or (os.path.isdir(real) and _repository_below_home(real) not in ("", self._repository))

    def has_a_folder_with(self, sha256: str) -> bool:
        """For a client that records only a hash of its folder. A subfolder cannot be recognised from that."""
        folders = [self.root, self.name, *self._other_tops]
        return any(hashlib.sha256(folder.encode(errors="replace")).hexdigest() == sha256 for folder in folders)

    def name_of(self, file: str, folder: str) -> str:
        """A file that was named from a folder, as a path from the top of its worktree. Any other stays absolute."""
        path = _with_slashes(file if re.match(r"[A-Za-z]:[\\/]", file) else os.path.join(folder, file))
        top = self._top_above(os.path.dirname(path))
        if not top:
            return path
        inside = (
            path
            if path.startswith(f"{top}/")
            else f"{_with_slashes(os.path.realpath(os.path.dirname(path)))}/{os.path.basename(path)}"
        )
        return _WORKTREE_OF_AN_AGENT.sub("", inside.removeprefix(f"{top}/"))  # it may have been removed since

    def from_root(self, file: str) -> str:
        """A path from the top of a worktree, as one from the project's root. It is empty for a file outside."""
        start = self._root_from_the_top
        return file.removeprefix(start) if file.startswith(start) and not file.startswith("/") else ""

    @cached_property
    def _root_from_the_top(self) -> str:
        below_top = os.path.relpath(self.root, self._top_above(self.root)).replace(os.sep, "/")
        return "" if below_top == "." else f"{below_top}/"

    @cached_property
    def _other_tops(self) -> list[str]:
        return [*self.former, *map(_with_slashes, linked_worktrees(self._repository) if self._repository else ())]

    def _top_above(self, folder: str) -> str:
        """The top of the project's worktree that holds a folder. It is empty where none does."""
        if folder not in self._tops:
            self._tops[folder] = self._find_top(folder)
        return self._tops[folder]

    def _find_top(self, folder: str) -> str:
        if len(folder) > _PATH_CHARS or re.search(
            "[\0\ud800-\udc7f\udd00-\udfff]", folder
        ):  # no system has such a name
            return ""
        if os.path.isabs(folder):
            real = os.path.realpath(folder)
            repository = _repository_below_home(real)
            if repository and repository == self._repository:
                return _with_slashes(worktree_around(real))
            if not repository and _lies_in(_with_slashes(real), _with_slashes(self.root)):
                return _with_slashes(self.root)
            if repository and os.path.isdir(real):
                return ""
        return next((top for top in self._other_tops if _lies_in(_with_slashes(folder), top)), "")


def _repository_below_home(folder: str) -> str:
    """A home folder that is kept in git does not make one project of all that lies in it."""
    home = os.path.realpath(os.path.expanduser("~"))
    return "" if worktree_around(folder) == home else repository_of(folder)


def _with_slashes(path: str) -> str:
    return os.path.normpath(path.replace("\\", "/")).replace("\\", "/")


def _lies_in(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")
