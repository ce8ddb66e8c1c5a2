"""Paths in a folder that no spelling and no symlink may leave."""

import os
import re
import stat
from pathlib import Path

from rulefold.base import limits
from rulefold.base.diagnostics import Position, failure

# A backslash, a NUL, or a part that is empty, `.`, `..` or git's own folder.
_UNSAFE_IN_PATH = re.compile(r"[\\\0]|/\.{0,2}/|/\.(?i:git)/")


class ContainedFolder:
    """Turns paths below a folder into the system's names for them, and refuses those that lead out."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = f"{root}/"
        # This spares asking the system about the same folders for each of thousands of files.
        self._checked_folders = {""}

    def at(self, path: str) -> Position:
        return Position((self.root / path).as_posix())

    def join(self, path: str) -> str:
        """The system's name for a path, provided that its spelling stays inside the folder."""
        if _UNSAFE_IN_PATH.search(f"/{path}/") or os.path.splitdrive(path)[0]:
            raise failure("outside-target", Position(self.root.as_posix()), f"the path `{path}` leaves this folder")
        name = path if path.isascii() else os.fsdecode(path.encode())  # names are UTF-8 whatever the locale
        return self._prefix + name

    def locate(self, path: str) -> str:
        """Like `join`, provided also that no symlink or file stands on the way."""
        file = self.join(path)
        if os.path.islink(file):
            raise failure("outside-target", self.at(path), "a symlink stands where rulefold writes", "Remove it.")
        folder = folder_of(path)
        if folder not in self._checked_folders:
            if os.path.isfile(self.locate(folder)):
                raise failure("not-ours", self.at(folder), "a file stands where this folder belongs", "Move it.")
            self._checked_folders.add(folder)
        return file

    def locate_in_checked_folder(self, path: str) -> str:
        """Like `locate`, but enough only for calls that follow no symlink in the last place, such as a rename."""
        return self.join(path) if folder_of(path) in self._checked_folders else self.locate(path)

    def read(self, path: str) -> bytes | None:
        """What a file holds at this moment, or None when there is no file."""
        file = self.locate_in_checked_folder(path)
        try:
            status = os.lstat(file)
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode):
            self.locate(path)  # which refuses a symlink
            raise failure("not-ours", self.at(path), "a folder or device stands where this file belongs", "Move it.")
        if status.st_size > limits.OUTPUT_BYTES:
            message = f"a file of more than {limits.OUTPUT_BYTES:,} bytes stands where rulefold writes"
            raise failure("too-large", self.at(path), message, "Move it.")
        with open(file, "rb", buffering=0) as opened:
            return opened.readall()


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]
