"""The files that stand beside a handbook on disk, to which its links may lead."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rulefold.files.sources import read_file


@dataclass(frozen=True)
class Beside:
    """The visible files in and below a folder. It may be huge, so a file is looked up only when a link asks for it."""

    folder: Path

    def __contains__(self, path: object) -> bool:
        if not isinstance(path, str) or any(name.startswith(".") for name in path.split("/")):
            return False
        try:
            file = (self._real_folder / path).resolve()
            return file.is_relative_to(self._real_folder) and file.is_file()
        except (OSError, RuntimeError, ValueError):  # a link need not be a possible path
            return False

    def read(self, path: str) -> bytes:
        return read_file(self._real_folder / path)

    @cached_property
    def _real_folder(self) -> Path:
        return self.folder.resolve()
