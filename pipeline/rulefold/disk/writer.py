"""The one writer. Files are staged and then renamed, so none is ever seen half-written."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from rulefold.diagnostics import Position, Report, failure
from rulefold.text import canonical

LOCK = ".rulefold-lock"
STAGING = ".rulefold-staging"
_LEAVES = re.compile(r"[\\\0]|/\.{0,2}/")
_LOCK_WAIT_SECONDS = 600


class Change(NamedTuple):
    path: str
    before: bytes | None
    after: bytes | None
    """None deletes the file."""


class Target:
    """A folder that a command writes to. No path or symlink leads out of it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._plain_folders = {""}
        self._absent_folders: set[str] = set()
        """Spares asking the system about each of thousands of files that cannot be there."""

    def at(self, path: str) -> Position:
        return Position((self.root / path).as_posix())

    def holds_file(self, path: str) -> bool:
        return os.path.isfile(self._join(path))

    def is_same_file(self, path: str, other: str) -> bool:
        return self.holds_file(path) and os.path.samefile(self._join(path), self._join(other))

    def read(self, path: str) -> bytes | None:
        if path.rpartition("/")[0] in self._absent_folders:
            self._join(path)
            return None
        file = self._locate(path)
        if os.path.isfile(file):
            with open(file, "rb") as opened:
                return opened.read()
        if os.path.exists(file):
            raise failure("not-ours", self.at(path), "a folder or device stands where this file belongs", "Move it.")
        if not os.path.isdir(os.path.dirname(file)):
            self._absent_folders.add(path.rpartition("/")[0])
        return None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time. The system frees the lock of a killed process."""
        from filelock import FileLock, Timeout

        self.root.mkdir(parents=True, exist_ok=True)
        lock = Path(self._locate(LOCK))
        try:
            with FileLock(lock, timeout=_LOCK_WAIT_SECONDS):
                self._absent_folders.clear()  # another writer may have gone first
                try:
                    yield
                finally:
                    with suppress(OSError):  # Windows removes it on release instead
                        lock.unlink()
        except Timeout:
            raise failure("locked", self.at(LOCK), "another rulefold is still writing here") from None

    def apply(self, changes: Sequence[Change]) -> None:
        """Make all the changes in order, or none. The caller holds the lock."""
        staging = Path(self._locate(STAGING))
        shutil.rmtree(staging, ignore_errors=True)  # left by a kill
        staging.mkdir()
        self._absent_folders.clear()
        done: list[Change] = []
        try:
            runs = [(folder, list(run)) for folder, run in groupby(changes, _folder_if_new)]
            staged = [self._stage(run, f"{staging}/{number}") for number, (_, run) in enumerate(runs)]
            for number, (folder, run) in enumerate(runs):
                if folder and not os.path.exists(self._locate(folder)):  # one rename instead of thousands
                    self._put(folder, f"{staging}/{number}", None)
                    done += run
                    continue
                for change, file in zip(run, staged[number], strict=True):
                    self._put(change.path, file, change.before)
                    done.append(change)
        except BaseException:
            for change in reversed(done):
                if change.before is not None:
                    (staging / "undo").write_bytes(change.before)
                self._put(change.path, None if change.before is None else f"{staging}/undo", change.after)
            raise
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def make_folders(self, paths: Sequence[str]) -> None:
        for path in paths:
            os.makedirs(self._locate(path), exist_ok=True)

    def _stage(self, changes: Sequence[Change], folder: str) -> list[str | None]:
        """New files get their own names, so that the folder can be moved whole."""
        os.mkdir(folder)
        files: list[str | None] = []
        for number, change in enumerate(changes):
            name = self._join(change.path).rpartition("/")[2] if _folder_if_new(change) else number
            files.append(None if change.after is None else f"{folder}/{name}")
            if change.after is not None:
                with open(f"{folder}/{name}", "wb", buffering=1 << 13) as file:
                    file.write(change.after)
        return files

    def _put(self, path: str, staged: str | None, present: bytes | None) -> None:
        # Renaming and unlinking follow no link in the last place, so only the folder needs checking.
        file = self._join(path) if path.rpartition("/")[0] in self._plain_folders else self._locate(path)
        if staged:
            if present is not None:
                shutil.copymode(file, staged)
            try:
                os.replace(staged, file)
            except FileNotFoundError:
                os.makedirs(os.path.dirname(file))
                os.replace(staged, file)
            return
        Path(file).unlink(missing_ok=True)
        with suppress(OSError):  # stops at the first folder that still holds something
            for parent in Path(path).parents[:-1]:
                os.rmdir(self._join(parent.as_posix()))

    def _join(self, path: str) -> str:
        if _LEAVES.search(f"/{path}/") or os.path.splitdrive(path)[0]:
            raise failure("outside-target", Position(self.root.as_posix()), f"the path `{path}` leaves this folder")
        return f"{self.root}/{os.fsdecode(path.encode())}"  # names are UTF-8 whatever the locale

    def _locate(self, path: str) -> str:
        file = self._join(path)
        if os.path.islink(file):
            raise failure("outside-target", self.at(path), "a symlink stands where rulefold writes", "Remove it.")
        if (folder := path.rpartition("/")[0]) not in self._plain_folders:
            if os.path.isfile(self._locate(folder)):
                raise failure("not-ours", self.at(folder), "a file stands where this folder belongs", "Move it.")
            self._plain_folders.add(folder)
        return file


def _folder_if_new(change: Change) -> str:
    return change.path.rpartition("/")[0] if change.before is None and change.after is not None else ""


def write_files(root: Path, files: Mapping[str, bytes]) -> None:
    """Write files whose names the caller has the right to, leaving those that are already right."""
    target = Target(root)
    with target.locked():
        changes = [Change(path, target.read(path), data) for path, data in files.items()]
        target.apply([change for change in changes if change.before != change.after])


def create_files(root: Path, files: Mapping[str, bytes]) -> None:
    """Write new sources, all or none. One that is already there, and differs, is the user's."""
    target, report = Target(root), Report()
    with target.locked():
        present = {path: target.read(path) for path in files}
        for path, data in present.items():
            if data is not None and canonical(data) != canonical(files[path]):
                hint = "Move it, or choose another folder."
                report.error("not-ours", target.at(path), "this file exists, and would be overwritten", hint)
        report.raise_errors()
        target.apply([Change(path, None, data) for path, data in files.items() if present[path] is None])
