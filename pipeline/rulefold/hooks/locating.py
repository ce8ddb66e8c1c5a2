"""Which project an event is about, and what its files are called there."""

from __future__ import annotations

import os

from rulefold.files.repositories import main_repository, repository_of
from rulefold.model import hook_formats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_PATH_CHARS = 4_096


def find_hooked_root(cwd: str, started_in: str, files: Sequence[str]) -> str | None:
    """The project that was synced with hooks. The agent may have left it with `cd`, and its rules still hold."""
    around_the_agent = _nearest_root(cwd)
    around_the_client = _nearest_root(started_in) if started_in else None
    roots = [around_the_agent, around_the_client, _nearest_root(os.getcwd())]
    own_root = around_the_client or next(filter(None, roots), None)

    file = next((os.path.join(cwd, named) for named in files if _is_a_path(named)), "")
    if file and not (around_the_agent and _inside(file, around_the_agent)):
        roots.append(_nearest_root(os.path.dirname(file)))

    # Another project, which the agent has only walked into, has no say.
    candidates = [root for root in roots if root and (not own_root or _belongs_to(root, own_root))]
    for root in candidates:
        if file and _inside(file, root):
            return root
    return candidates[0] if candidates else None


def project_path(file: str, cwd: str, root: str) -> str:
    """A file that is named from `cwd`, as a path from the root. It is empty for one outside the project."""
    path = _inside(os.path.join(cwd, file), root) if _is_a_path(file) else None
    return _in_its_worktree(path, root) if path else ""


def lies_in(path: str, folder: str) -> bool:
    """Whether a path from the root is that folder, or something below it."""
    return f"{path}/".startswith(f"{folder}/")


def as_local(path: str, cwd: str = "") -> str:
    """A path that a client of Windows sent, as this process can use it.

    If the hook does not run on Windows itself, as under WSL, only a path below the client's `cwd` means anything.
    """
    path = path.replace("\\", "/")
    if path[:1] == "/" and _has_a_drive(path[1:]):  # as in a URL
        path = path[1:]
    if os.name == "nt" and path[:1] == "/" and path[1:2].isalpha() and path[2:3] == "/":  # as in Git Bash
        return f"{path[1]}:{path[2:]}"
    if os.name == "nt" or not _has_a_drive(path):
        return path
    folder = cwd.replace("\\", "/").strip("/").lower()
    if f"{path}/".lower().startswith(f"{folder}/"):
        return os.path.join(os.getcwd(), path[len(folder) + 1 :])
    return f"/{path}"


def _has_a_drive(path: str) -> bool:
    return path[:1].isalpha() and path[1:3] in (":", ":/")


def _is_a_path(text: str) -> bool:
    return len(text) <= _PATH_CHARS and "\0" not in text


def _nearest_root(start: str) -> str | None:
    folder = os.path.abspath(start)
    while not os.path.isfile(os.path.join(folder, hook_formats.FILE)):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def _belongs_to(root: str, own_root: str) -> bool:
    """Whether one of them lies in the other, or they are worktrees of one repository."""
    if _inside(root, own_root) is not None or _inside(own_root, root) is not None:
        return True
    repository = repository_of(root)
    return bool(repository) and repository == repository_of(own_root)


def _inside(file: str, root: str) -> str | None:
    """Either may be named through a symlink, and on Windows in any letter case."""
    for resolve in (os.path.abspath, os.path.realpath):
        path, inside = os.path.join(resolve(file), ""), os.path.join(resolve(root), "")
        if os.path.normcase(path).startswith(os.path.normcase(inside)):
            return path[len(inside) : -1].replace(os.sep, "/")
    return None


def _in_its_worktree(path: str, root: str) -> str:
    """A worktree inside the project, such as those in `.claude/worktrees`, has the same files under the same rules."""
    folder = path
    while folder := folder.rpartition("/")[0]:
        if main_repository(os.path.join(root, folder)):
            return path.removeprefix(f"{folder}/")
    return path
