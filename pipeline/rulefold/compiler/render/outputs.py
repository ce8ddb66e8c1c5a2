"""The files of a build while it is rendered. No two of them may need the same place."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from rulefold.base.diagnostics import Position, Report
from rulefold.files.contained import folder_of
from rulefold.model import layout
from rulefold.model.skill import Skill


class Clash(NamedTuple):
    """Why a path is not free."""

    problem: str
    is_fatal: bool


class LayerFiles(Struct):
    """The outputs so far, and the sources that went into them, both by `skill/path`."""

    report: Report
    outputs: dict[str, bytes] = {}
    sources: dict[str, bytes] = {}
    copied: dict[str, layout.FileMode] = {}
    # Many file systems do not tell letter case apart.
    _folded_files: set[str] = set()
    _folded_folders: set[str] = set()
    _folders: set[str] = set()

    def add_output(self, skill: Skill, path: str, content: str | bytes, source: str | None = None) -> None:
        """Add a file. `source` is the one file that it was made of, if there is such a file."""
        if clash := self.clash_at(skill, path):
            at = Position(f"{skill.location}/{source}") if source else skill.metadata.at
            tell = self.report.error if clash.is_fatal else self.report.warning
            tell("output-clash", at, clash.problem)

        name = layout.in_skill(skill.name, path)
        self.outputs[name] = content.encode() if isinstance(content, str) else content
        self._folded_files.add(name.casefold())
        if folder_of(name) not in self._folders:
            for folder in _folders_above(name):
                self._folders.add(folder)
                self._folded_folders.add(folder.casefold())
        if source in skill.executable:
            self.copied[name] = "executable"

    def add_copy(self, skill: Skill, source: str, path: str) -> None:
        """Add a source file as it is."""
        self.add_output(skill, path, skill.files[source], source)
        self.copied.setdefault(layout.in_skill(skill.name, path), "plain")

    def add_source(self, skill: Skill, path: str) -> None:
        self.sources[layout.in_skill(skill.name, path)] = skill.files[path]

    def clash_at(self, skill: Skill, path: str) -> Clash | None:
        """What stands in the way of a new file. None when its path is free."""
        name = layout.in_skill(skill.name, path)
        if name.casefold() in self._folded_files:
            return Clash(f"two outputs would both be {name}", is_fatal=True)
        if name.casefold() in self._folded_folders:
            return _file_and_folder(name, is_spelled_alike=name in self._folders)
        for folder in _folders_above(name):
            if folder.casefold() in self._folded_files:
                return _file_and_folder(folder, is_spelled_alike=folder in self.outputs)
        return None


def _file_and_folder(name: str, is_spelled_alike: bool) -> Clash:
    where = "" if is_spelled_alike else " where letter case does not count"
    return Clash(f"{name} would be both a file and a folder{where}", is_fatal=is_spelled_alike)


def _folders_above(name: str) -> Iterator[str]:
    while name := name.rpartition("/")[0]:
        yield name
