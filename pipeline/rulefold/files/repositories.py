"""Which repository a folder belongs to, read from its `.git` without starting git. The hook imports this."""

import os

_POINTER_CHARS = 4_096


def worktree_around(folder: str) -> str:
    """The nearest folder with a `.git`, from an absolute path upwards. It is empty outside a repository."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if os.path.dirname(folder) == folder:
            return ""
        folder = os.path.dirname(folder)
    return folder


def repository_of(folder: str) -> str:
    """The `.git` folder that all its worktrees share. It is empty outside a repository."""
    top = worktree_around(folder)
    if not top:
        return ""
    return os.path.realpath(main_repository(top) or os.path.join(top, ".git"))


def main_repository(folder: str) -> str:
    """Of a linked worktree, whose `.git` is a file that points to `worktrees/NAME` there. Else it is empty."""
    place = _parent_named_in(os.path.join(folder, ".git"))
    return os.path.join(folder, place.removesuffix("/worktrees")) if place.endswith("/worktrees") else ""


def linked_worktrees(repository: str) -> list[str]:
    """Those that a `.git` folder has on record, even if they have been deleted since."""
    records = os.path.join(repository, "worktrees")
    folders = []
    for name in sorted(os.listdir(records)) if os.path.isdir(records) else ():
        if folder := _parent_named_in(os.path.join(records, name, "gitdir")):
            folders.append(os.path.realpath(os.path.join(records, name, folder)))
    return folders


def _parent_named_in(pointer: str) -> str:
    """The folder above the path that one of git's pointer files holds."""
    if not os.path.isfile(pointer):
        return ""
    with open(pointer, encoding="utf-8", errors="replace") as file:
        return file.read(_POINTER_CHARS).strip().removeprefix("gitdir: ").rpartition("/")[0]
