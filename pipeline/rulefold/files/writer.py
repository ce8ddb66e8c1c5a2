"""The one writer. Every command that changes a project does so through a `Target`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from rulefold.base.diagnostics import Position, Report
from rulefold.base.text import canonical
from rulefold.files import locking, modes
from rulefold.files.changes import Change
from rulefold.files.contained import ContainedFolder, folder_of
from rulefold.files.protection import refuse_protected_files
from rulefold.files.transaction import CHANGED_MEANWHILE, Transaction, about_file
from rulefold.model.layout import LOCK_FILE, STAGING, FileMode
from rulefold.model.layout import WRITE_LOCK as LOCK

__all__ = [
    "CHANGED_MEANWHILE",
    "LOCK",
    "STAGING",
    "Change",
    "Target",
    "create_files",
    "create_or_refuse",
    "update_file",
    "write_files",
]


class Target:
    """A folder that a command writes to. No path or symlink leads out of it.

    A file of the user's keeps its hard links and its owner, and is refused if it is read-only. A generated file is
    simply replaced, since such properties come from a tool, such as Perforce or `cp -al`, and say nothing about it.
    """

    def __init__(self, root: Path, generated: Iterable[str] = (), is_all_generated: bool = False) -> None:
        self.root = root
        self._folder = ContainedFolder(root)
        self._generated = frozenset(generated)
        self._is_all_generated = is_all_generated
        # This spares asking the system about each of thousands of files in a folder that is not there.
        self._absent_folders: set[str] = set()

    def at(self, path: str) -> Position:
        return self._folder.at(path)

    def holds_file(self, path: str) -> bool:
        return os.path.isfile(self._folder.join(path))

    def is_same_file(self, path: str, other: str) -> bool:
        return self.holds_file(path) and os.path.samefile(self._folder.join(path), self._folder.join(other))

    def read(self, path: str) -> bytes | None:
        """A file's content, or None when there is no file."""
        if folder_of(path) in self._absent_folders:
            self._folder.join(path)  # which refuses a path that leads out
            return None
        content = self._folder.read(path)
        if content is None and not os.path.isdir(os.path.dirname(self._folder.join(path))):
            self._absent_folders.add(folder_of(path))
        return content

    def exact_change(self, path: str, present: bytes | None, wanted: bytes, mode: FileMode) -> Change:
        """The change that gives a file exactly these bytes and this mode. It names the mode only if that is new."""
        if present is None:
            return Change(path, None, wanted, mode)
        has_another_mode = modes.mode_of(os.stat(self._folder.join(path))) != mode and self._holds_modes
        return Change(path, present, wanted, mode if has_another_mode else None)

    @cached_property
    def _holds_modes(self) -> bool:
        """Whether the file system keeps an executable bit. FAT and some shared folders do not. No file is left."""
        import tempfile

        if not modes.SYSTEM_HAS_MODES:
            return False
        try:
            with tempfile.TemporaryFile(dir=self.root, prefix=".rulefold-") as probe:
                return modes.can_be_set(probe.fileno())
        except OSError:
            return True  # a folder that cannot be written is taken at its word

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Let one writer in at a time. What a killed one left is removed first."""
        self.root.mkdir(parents=True, exist_ok=True)
        with locking.write_lock(self._folder):
            self._absent_folders.clear()  # another writer may have gone first
            yield

    def clear_leftovers(self) -> None:
        """For a command that writes nothing: remove what a killed writer left, unless a writer is at work."""
        locking.clear_leftovers(self._folder)

    def apply(self, changes: Sequence[Change]) -> None:
        """Make all the changes in order, or none. The caller holds the lock.

        Each `before` must be the very bytes from which `after` was worked out. If the file no longer holds them when
        its turn comes, the error is `changed-meanwhile`.
        """
        if not changes:
            return
        of_existing_files = (change for change in changes if change.before is not None)
        refuse_protected_files(self._folder, [change for change in of_existing_files if not self._is_generated(change)])
        self._absent_folders.clear()
        with ExitStack() as stack:
            try:
                staging = stack.enter_context(locking.staging_folder(self._folder))
            except OSError as error:
                first = next((change for change in changes if not _has_our_name(change.path)), changes[0])
                raise about_file(error, self._folder, first.path) from None
            Transaction(self._folder, staging, self._is_generated).run(changes)

    def empty_folders_above(self, paths: Iterable[str]) -> list[str]:
        """The empty folders that new files at these paths would stand in. Deleting the files would remove them."""
        one_in_each_folder = {folder_of(path): path for path in paths}.values()
        folders = {parent.as_posix() for path in one_in_each_folder for parent in Path(path).parents[:-1]}
        return sorted(
            folder for folder in folders if (self.root / folder).is_dir() and not os.listdir(self.root / folder)
        )

    def make_folders(self, paths: Sequence[str]) -> None:
        for path in paths:
            os.makedirs(self._folder.locate(path), exist_ok=True)

    def remove_empty_folders_at(self, paths: Iterable[str]) -> None:
        """Remove the folders without any file that stand at or below these paths, where files are to be."""
        for path in paths:
            if os.path.isdir(self._folder.join(path)):
                for folder, _subfolders, _files in os.walk(self._folder.locate(path), topdown=False):
                    with suppress(OSError):
                        os.rmdir(folder)

    def _is_generated(self, change: Change) -> bool:
        return self._is_all_generated or change.path in self._generated or _has_our_name(change.path)


def _has_our_name(path: str) -> bool:
    """Whether this is one of rulefold's records, or lies in its own folder."""
    return path == LOCK_FILE or "/.rulefold/" in f"/{path}" or "/.rulefold-" in f"/{path}"


def write_files(root: Path, files: Mapping[str, bytes]) -> None:
    """Write files whose names the caller has the right to, leaving those that are already right."""
    target = Target(root)
    with target.locked():
        changes = [Change(path, target.read(path), content) for path, content in files.items()]
        target.apply([change for change in changes if change.before != change.after])


def update_file(file: Path, before: bytes | None, after: bytes | None) -> None:
    """Write or delete a file whose new content was worked out from the old, provided that it still holds the old."""
    target = Target(file.parent)
    with target.locked():
        if before != after:
            target.apply([Change(file.name, before, after)])


def create_files(root: Path, files: Mapping[str, bytes]) -> None:
    """Write new sources, all or none. One that is already there, and differs, is the user's."""
    target = Target(root)
    with target.locked():
        report = Report()
        changes = create_or_refuse(target, files, report)
        report.raise_errors()
        target.apply(changes)


def create_or_refuse(target: Target, files: Mapping[str, bytes], report: Report) -> list[Change]:
    """The changes for files that are written once. One that is already there, and differs, is the user's."""
    changes = []
    for path, content in files.items():
        present = target.read(path)
        if present is None:
            changes.append(Change(path, None, content))
        elif canonical(present) != canonical(content):
            hint = "Move it, or choose another folder or name."
            report.error("not-ours", target.at(path), "this file exists, and would be overwritten", hint)
    return changes
