"""The working files of a local folder, less clutter and what git ignores. A file that git tracks is neither."""

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from rulefold.base import limits
from rulefold.files.sources import is_clutter, read_file
from rulefold.project.fetching.committed import SUBMODULE_MODE
from rulefold.project.fetching.repository import (
    ForeignRepository,
    has_git,
    local_repository,
    require_git,
    temporary_repository,
)
from rulefold.project.fetching.tree import SourceTree, TreeEntry, listing_too_large

_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def working_tree(folder: Path, url: str) -> SourceTree:
    """`folder` is a real, absolute path."""
    return SourceTree(url, dict(_walk(folder, url)), _read_files)


def _walk(top: Path, url: str) -> Iterator[tuple[str, TreeEntry]]:
    """It enters no symlink, and opens no file."""
    ignored: set[Path] = set()
    tracked: set[Path] = set()
    submodules: set[Path] = set()
    waiting = [(top, False)]
    count = 0
    while waiting:
        folder, is_only_for_tracked = waiting.pop()
        try:
            names = os.listdir(folder)
        except OSError:
            if folder == top:
                raise
            yield _path_from(top, folder), TreeEntry("unreadable")
            continue
        if folder != top and _is_virtual_environment(folder.name, names):
            is_only_for_tracked = True
        if is_only_for_tracked:
            names = [name for name in names if folder / name in tracked]
        count += len(names)
        if count > limits.LISTING_ENTRIES:
            raise listing_too_large(url)

        if ".git" in names or ".gitignore" in names:
            require_git(url)
        if ".git" in names or (folder == top and has_git()):
            ignored.update(_ignored_below(folder))
            for path, mode in _tracked_below(folder):
                _add_with_its_folders(tracked, path)
                if mode == SUBMODULE_MODE:
                    submodules.add(path)
        if not names and folder in submodules:
            yield _path_from(top, folder), TreeEntry("submodule")

        for name in names:
            path = folder / name
            is_unwanted = is_only_for_tracked or is_clutter(name) or path in ignored
            if is_unwanted and path not in tracked:
                continue
            try:
                status = path.lstat()
            except OSError:
                yield _path_from(top, path), TreeEntry("unreadable")
                continue
            if stat.S_ISLNK(status.st_mode) or _is_junction(status):
                yield _path_from(top, path), TreeEntry("symlink", target=_target_of(path, top))
            elif stat.S_ISDIR(status.st_mode):
                waiting.append((path, is_unwanted))
            elif stat.S_ISREG(status.st_mode):
                is_executable = bool(status.st_mode & stat.S_IXUSR)
                yield _path_from(top, path), TreeEntry("file", status.st_size, is_executable, str(path))


def _is_virtual_environment(name: str, held: list[str]) -> bool:
    is_marked = name == "venv" or "pyvenv.cfg" in held or "conda-meta" in held
    return is_marked and "SKILL.md" not in held


def _is_junction(status: os.stat_result) -> bool:
    """Windows's other kind of link to a folder, which Python takes for a folder."""
    mount_point = 0xA0000003
    return getattr(status, "st_reparse_tag", 0) == mount_point


def _ignored_below(folder: Path) -> list[Path]:
    """What git ignores. Where no repository has a say in the folder, its own `.gitignore` files still count."""
    repository = local_repository(folder)
    is_ignored_itself = repository.ask("check-ignore", "--quiet", ".") is not None
    listing = repository.ask(*_LIST_IGNORED)
    if listing is None or (is_ignored_itself and not (folder / ".git").exists()):
        with temporary_repository() as empty:
            stand_in = ForeignRepository(folder, {"GIT_DIR": str(empty.folder), "GIT_WORK_TREE": str(folder)})
            listing = os.fsdecode(stand_in.run(*_LIST_IGNORED))
    return [folder / name for name in listing.split("\0") if name]


def _tracked_below(folder: Path) -> list[tuple[Path, str]]:
    """The path and the mode of each entry in git's index."""
    rows = (local_repository(folder).ask("ls-files", "-z", "--stage") or "").split("\0")
    return [(folder / row.partition("\t")[2], row.partition(" ")[0]) for row in rows if row]


def _add_with_its_folders(paths: set[Path], path: Path) -> None:
    while path not in paths:
        paths.add(path)
        path = path.parent


def _target_of(link: Path, top: Path) -> str:
    """A symlink's target. An absolute one is made relative if it lies within `top`."""
    target = link.readlink()
    if target.is_absolute():
        real = Path(os.path.realpath(target))
        if not real.is_relative_to(top):
            return "/"
        target = Path(os.path.relpath(real, link.parent))
    return _as_utf8(target)


def _path_from(top: Path, path: Path) -> str:
    return _as_utf8(path.relative_to(top))


def _as_utf8(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="surrogateescape")


def _read_files(files: Mapping[str, str]) -> dict[str, bytes]:
    contents = {}
    for name, file in files.items():
        with suppress(OSError):
            contents[name] = read_file(file)
    return contents
