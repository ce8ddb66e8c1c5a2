"""A project's files, as they are or as a sync would leave them. Nothing outside the project is opened."""

import os
import posixpath
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from rulefold.diagnostics import Position, failure
from rulefold.sources import is_hidden, portable_name, read_file
from rulefold.text import decode

_NESTED_NAMES = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "GEMINI.md")
_NOT_THE_PROJECTS = ("vendor", "site-packages", "venv", "target", "dist")


class ProjectFiles:
    def __init__(self, root: Path, pending: Mapping[str, bytes | None] | None = None) -> None:
        if not root.is_dir():
            raise failure("no-project", Position(root.as_posix()), "there is no such folder")
        self.root = root
        self.pending = pending or {}
        """By real path; None is a file that would be deleted."""
        self._inside = os.path.realpath(root)
        self._real_folders: dict[str, str] = {}

    def with_pending(self, pending: Mapping[str, bytes | None]) -> "ProjectFiles":
        return ProjectFiles(self.root, {**self.pending, **pending})

    def at(self, path: str, line: int = 1) -> Position:
        return Position((self.root / path).as_posix(), line)

    def real(self, path: str) -> str | None:
        """The path with symlinks followed; None when it leads out of the project."""
        folder, _, name = path.rpartition("/")
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(os.path.join(self._inside, folder))
        real = os.path.join(self._real_folders[folder], name)
        real = os.path.realpath(real) if name in ("..", ".") or os.path.islink(real) else real
        inside = real.removeprefix(os.path.join(self._inside, ""))
        return None if inside == real else inside.replace(os.sep, "/")

    def read(self, path: str) -> bytes | None:
        if "\0" in path or (real := self.real(path)) is None:
            return None
        if real in self.pending:
            return self.pending[real]
        file = os.path.join(self.root, real)
        return read_file(file) if os.path.isfile(file) else None

    def text(self, path: str) -> str | None:
        return None if (data := self.read(path)) is None else decode(data, self.at(path).file)

    def files_under(self, folder: str) -> list[str]:
        if (real := self.real(folder)) is None:
            return []
        found = {path for path in self.pending if path.startswith(f"{real}/")}
        for parent, _, names in os.walk(self.root / real):
            prefix = Path(parent).relative_to(self.root).as_posix()
            found.update(f"{prefix}/{portable_name(name)}" for name in names if not is_hidden(name))
        return sorted(folder + path.removeprefix(real) for path in found if self.pending.get(path, b"") is not None)

    def skills_in(self, folder: str) -> list[str]:
        """The folder of each skill."""
        if (real := self.real(folder)) is None:
            return []
        names = {
            path.removeprefix(f"{real}/").partition("/")[0] for path in self.pending if path.startswith(f"{real}/")
        }
        names.update(os.listdir(self.root / real) if (self.root / real).is_dir() else ())
        return [f"{folder}/{name}" for name in sorted(names) if self.read(f"{folder}/{name}/SKILL.md") is not None]

    @cached_property
    def nested(self) -> list[str]:
        """Entry files, and Cursor's rule folders, below the root."""
        found = []
        for parent, folders, names in os.walk(self.root):
            prefix = Path(parent).relative_to(self.root).as_posix()
            if prefix != ".":
                found += [posixpath.join(prefix, name) for name in names if name in _NESTED_NAMES]
                found += [f"{prefix}/.cursor/rules"] * (".cursor" in folders)
            folders[:] = [name for name in folders if not is_hidden(name) and name not in _NOT_THE_PROJECTS]
        return sorted(found)
