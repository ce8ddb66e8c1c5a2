"""A folder on disk becomes files in memory. Nothing outside it is opened."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from rulefold.base import limits
from rulefold.base.diagnostics import Position, Report, failure
from rulefold.files.sources import is_clutter, is_hidden, is_portable, portable_name, read_file

MARK_OF_A_VIRTUAL_ENVIRONMENT = "pyvenv.cfg"


class WalkEntry(NamedTuple):
    """A file, folder or symlink that a walk came to."""

    path: str
    """From the root, by the way that the walk took."""
    real_path: str
    """From the root, with no symlink on the way. This is git's name for it."""
    on_disk: os.DirEntry[str]
    ancestors: tuple[Path, ...]


PassesOver = Callable[[WalkEntry], bool]


class TreeReader:
    """Gathers files under a root, within the limits on sources. Clutter is never taken."""

    def __init__(self, root: Path, skip: Path | None = None) -> None:
        self.root = root
        self.files: dict[str, WalkEntry] = {}
        self._inside = root.resolve()
        self._skipped = skip.resolve() if skip else None
        self._bytes = 0
        self._folders = 0

    def at(self, path: str) -> Position:
        return Position((self.root / path).as_posix())

    def top_entries(self) -> list[WalkEntry]:
        return self._entries_in("", (self._inside,))

    def take(self, entries: Iterable[WalkEntry], passes_over: PassesOver, report: Report) -> list[str]:
        """Add the files at and below these entries, and return their paths. Past a limit, none is added."""
        found: dict[str, WalkEntry] = {}
        total_bytes = self._bytes
        for file in self._walk(entries, passes_over, report):
            total_bytes += file.on_disk.stat().st_size
            if total_bytes > limits.SOURCE_BYTES or len(self.files) + len(found) >= limits.SOURCE_FILES:
                message = f"the sources pass {limits.SOURCE_FILES:,} files or {limits.SOURCE_BYTES:,} bytes"
                raise failure("too-large", self.at(""), message)
            if file.path in found or file.path in self.files:
                report.error("bad-name", self.at(file.path), "two files differ only in Unicode form")
            else:
                found[file.path] = file
        self.files.update(found)
        self._bytes = total_bytes
        return list(found)

    def read(self, paths: Iterable[str], report: Report) -> dict[str, bytes]:
        """The content of files that were taken. One that is too large is reported."""
        contents = {}
        for path in sorted(paths):
            with report.collecting():
                contents[path] = read_file(self.files[path].on_disk.path)
        return contents

    def _walk(self, entries: Iterable[WalkEntry], passes_over: PassesOver, report: Report) -> Iterator[WalkEntry]:
        """Symlinks are followed while they stay inside the root."""
        for entry in entries:
            if passes_over(entry):
                continue
            on_disk = entry.on_disk
            if not is_portable(entry.path):
                folder = entry.path.rpartition("/")[0]
                report.error("bad-name", self.at(folder), f"the name {on_disk.name!a} is not portable")
            elif on_disk.is_symlink() and not Path(os.path.realpath(on_disk)).is_relative_to(self._inside):
                message = "the symlink leads outside the sources"
                report.error("outside-sources", self.at(entry.path), message, "Copy its target in.")
            elif on_disk.is_symlink() and not os.path.exists(on_disk):
                report.error("broken-symlink", self.at(entry.path), "the symlink leads nowhere")
            elif on_disk.is_dir():
                yield from self._walk(self._entries_below(entry), passes_over, report)
            elif on_disk.is_file():
                yield entry

    def _entries_below(self, folder: WalkEntry) -> list[WalkEntry]:
        real = Path(folder.on_disk).resolve()
        if real == self._skipped or real in folder.ancestors or os.path.lexists(real / MARK_OF_A_VIRTUAL_ENVIRONMENT):
            return []
        return self._entries_in(f"{folder.path}/", (*folder.ancestors, real), folder.on_disk.path)

    def _entries_in(self, prefix: str, ancestors: tuple[Path, ...], folder: str = "") -> list[WalkEntry]:
        """The entries of the last of `ancestors`, by name. `folder` is its name on disk, unless it is the root."""
        self._folders += 1  # links can multiply folders that hold no file at all
        if len(ancestors) > limits.FOLDER_DEPTH or self._folders > limits.SOURCE_FILES:
            message = f"folders pass the limit of {limits.FOLDER_DEPTH} levels or {limits.SOURCE_FILES:,} in all"
            raise failure("too-deep", self.at(prefix), message)
        real_prefix = "".join(f"{portable_name(part)}/" for part in ancestors[-1].relative_to(self._inside).parts)
        entries = []
        for on_disk in sorted(os.scandir(folder or self.root), key=lambda on_disk: on_disk.name):
            if not is_clutter(on_disk.name):
                name = portable_name(on_disk.name)
                entries.append(WalkEntry(prefix + name, real_prefix + name, on_disk, ancestors))
        return entries


def read_tree(root: Path, skip: Path | None = None) -> dict[str, bytes]:
    """Every visible file under `root`, by sorted POSIX path. The folder `skip` is left out."""
    report = Report()
    tree = TreeReader(root, skip)
    paths = tree.take(tree.top_entries(), lambda entry: is_hidden(entry.on_disk.name), report)
    files = tree.read(paths, report)
    report.raise_errors()
    return files


def entries_under(folder: str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """All but the folders and bytecode, at any depth, each with its path. It is for folders that rulefold made."""
    for entry in list(os.scandir(folder)):
        if not entry.is_dir(follow_symlinks=False):
            yield prefix + entry.name, entry
        elif entry.name != "__pycache__":
            yield from entries_under(entry.path, f"{prefix}{entry.name}/")
