"""One write of many files. They are staged and then renamed, and a failure takes back what was done."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from rulefold.base.diagnostics import RulefoldError, failure
from rulefold.files import modes
from rulefold.files.changes import Change
from rulefold.files.contained import ContainedFolder, folder_of
from rulefold.model.layout import FileMode

CHANGED_MEANWHILE = "changed-meanwhile"


class _Done(NamedTuple):
    """A change, with all that undoing it takes. It is noted just before it is made, since Ctrl-C may come between."""

    change: Change
    staged: str
    """The change's own name in the staging folder. A deleted file waits there."""
    old_status: os.stat_result | None = None


class _Batch(NamedTuple):
    """Consecutive changes that are staged in one folder."""

    staging: str
    new_folder: str
    """Where they all create files. It is empty for other changes."""
    changes: list[Change]
    staged_files: list[str]


class Transaction:
    """Makes changes in a folder, through an empty staging folder. It is used once."""

    def __init__(self, folder: ContainedFolder, staging: str, is_generated: Callable[[Change], bool]) -> None:
        self._folder = folder
        self._staging = staging
        self._is_generated = is_generated
        self._done: list[_Done] = []

    def run(self, changes: Sequence[Change]) -> None:
        """Make all the changes in order, or none."""
        batches = [
            self._stage(f"{self._staging}/{number}", new_folder, list(run))
            for number, (new_folder, run) in enumerate(groupby(changes, _folder_if_new))
        ]
        try:
            for batch in batches:
                self._move_into_place(batch)
        except BaseException:
            # Undoing stops at a file that cannot be put back, as one that was saved since we wrote it. That file may
            # rely on the changes before it, and every command can go on from there, as it does after a kill.
            with suppress(RulefoldError, OSError):
                for done in reversed(self._done):
                    self._undo(done)
            raise

    def _stage(self, staging: str, new_folder: str, changes: list[Change]) -> _Batch:
        staged_files = []
        change = changes[0]
        try:
            os.mkdir(staging)  # with the usual permissions, since it may become a folder of the project
            for number, change in enumerate(changes):
                # New files get their own names, so that their folder can be moved whole.
                name = self._folder.join(change.path).rpartition("/")[2] if new_folder else str(number)
                staged_files.append(f"{staging}/{name}")
                if change.after is not None:
                    with open(f"{staging}/{name}", "wb", buffering=1 << 13, opener=_opener(change.mode)) as file:
                        file.write(change.after)
        except OSError as error:
            raise about_file(error, self._folder, change.path) from None
        return _Batch(staging, new_folder, changes, staged_files)

    def _move_into_place(self, batch: _Batch) -> None:
        if batch.new_folder and not os.path.exists(self._folder.locate(batch.new_folder)):
            self._done.extend(map(_Done, batch.changes, batch.staged_files))
            with self._naming(batch.changes[0].path):
                self._rename(batch.staging, batch.new_folder)  # one rename instead of thousands
            return
        for change, staged in zip(batch.changes, batch.staged_files, strict=True):
            with self._naming(change.path):
                self._make(change, staged)

    def _make(self, change: Change, staged: str) -> None:
        """Make one change, provided that its file is still as the command found it."""
        present = self._folder.read(change.path)
        if present not in (change.before, change.after):
            raise self._changed_meanwhile(change.path)
        if present != change.before:
            return  # it is right already, as the second of two hard links is

        is_replacement = change.before is not None and change.after is not None
        old_status = os.stat(self._folder.join(change.path)) if is_replacement else None
        self._done.append(_Done(change, staged, old_status))
        if old_status:
            self._replace(change, staged, old_status)
        elif change.after is None:
            self._delete(change.path, move_to=staged)
        else:
            self._rename(staged, change.path)

    def _undo(self, done: _Done) -> None:
        change, staged, old_status = done
        present = self._folder.read(change.path)
        has_its_old_mode = not old_status or old_status.st_mode == os.stat(self._folder.join(change.path)).st_mode
        if present == change.before and has_its_old_mode:
            return  # it was never made
        if present != change.after:
            raise self._changed_meanwhile(change.path)
        if change.before is None:
            self._delete(change.path, move_to=f"{self._staging}/undone")
        elif old_status is None:
            self._rename(staged, change.path)
        else:
            restored = f"{staged}.old"
            with open(restored, "wb") as file:
                file.write(change.before)
            self._replace(Change(change.path, change.after, change.before), restored, old_status)

    def _replace(self, change: Change, staged: str, old_status: os.stat_result) -> None:
        """Give a file its new content. The user's file is rewritten in place if a new one would not be the same."""
        has_the_same_owner = modes.carry_over_owner(old_status, staged)
        modes.carry_over(stat.S_IMODE(old_status.st_mode), staged, keep_executable_bits=change.mode is None)
        must_stay_the_same_file = old_status.st_nlink > 1 or not has_the_same_owner
        if must_stay_the_same_file and not self._is_generated(change):
            file = self._folder.join(change.path)
            _rewrite_in_place(file, change)
            if os.stat(file).st_mode != os.stat(staged).st_mode:
                shutil.copymode(staged, file)
        else:
            self._rename(staged, change.path)

    def _rename(self, staged: str, path: str) -> None:
        file = self._folder.locate_in_checked_folder(path)
        try:
            os.replace(staged, file)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(file))
            os.replace(staged, file)

    def _delete(self, path: str, move_to: str) -> None:
        """Move a file into the staging folder, and delete the folders that this leaves empty."""
        with suppress(FileNotFoundError):
            os.replace(self._folder.locate_in_checked_folder(path), move_to)
        with suppress(OSError):  # stops at the first folder that still holds something
            for parent in PurePosixPath(path).parents[:-1]:
                os.rmdir(self._folder.join(str(parent)))

    @contextmanager
    def _naming(self, path: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise about_file(error, self._folder, path) from None

    def _changed_meanwhile(self, path: str) -> RulefoldError:
        message = "this file changed while the command ran, and is left as it is"
        return failure(CHANGED_MEANWHILE, self._folder.at(path), message, "Run the command again.")


def about_file(error: OSError, folder: ContainedFolder, path: str) -> OSError:
    """The system's error under the name of the file that was to be written. A staged name tells the user nothing."""
    return OSError(error.errno, error.strerror or str(error), folder.at(path).file)


def _rewrite_in_place(file: str, change: Change) -> None:
    """Write over the old bytes. The file is never emptied first, and a full disk puts them back."""

    def write(content: bytes | None) -> None:
        with open(file, "r+b") as opened:
            opened.write(content or b"")
            opened.truncate()

    try:
        write(change.after)
    except BaseException:
        with suppress(OSError):
            write(change.before)
        raise


@cache
def _opener(mode: FileMode | None) -> Callable[[str, int], int]:
    return partial(os.open, mode=modes.permissions_for_new_file(mode))


def _folder_if_new(change: Change) -> str:
    creates_a_file = change.before is None and change.after is not None
    return folder_of(change.path) if creates_a_file else ""
