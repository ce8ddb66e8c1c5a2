"""Remember that an output folder matched its sources, so that a run with nothing changed need not compile."""

import dataclasses
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from rulefold.base.diagnostics import Diagnostic
from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.files.cache import CacheEntry, digest
from rulefold.files.modes import SYSTEM_HAS_MODES, mode_of
from rulefold.files.sources import SkillFolder
from rulefold.files.trees import entries_under
from rulefold.model.layout import FileMode
from rulefold.model.manifest import LayerSize
from rulefold.project.program import program_digest
from rulefold.project.sources import read_sources

if TYPE_CHECKING:
    from rulefold.model.build import Build
    from rulefold.model.skill import Skill


class SkillOutcome(Struct, frozen=True):
    """Which way the build took one skill."""

    name: str
    compiled: bool
    rules: int
    why: str

    @classmethod
    def of(cls, skill: "Skill") -> "SkillOutcome":
        return cls(skill.name, bool(skill.rules), len(skill.rules), skill.why)

    @property
    def way(self) -> str:
        way = f"compiled, {plural(self.rules, 'rule')}" if self.compiled else "installed as it is"
        return f"{way}, since {self.why}"


class Outcome(Struct, frozen=True):
    """All that a command says of a build."""

    rules: int
    skills: list[SkillOutcome]
    files: int
    layers: list[LayerSize]
    diagnostics: tuple[Diagnostic, ...]


class _StoredStamp(Struct, frozen=True):
    outcome: Outcome
    sizes: dict[str, int]
    """Of each output, by its path."""
    modes: dict[str, FileMode]
    """Of each output that is a copy of its source."""
    digest: bytes
    """Of all outputs."""


class Stamp:
    """The sources that some settings name, and what the cache knows of their last build."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def sources(self) -> list[SkillFolder]:
        """The sources, read once, so that what is compiled is what was hashed."""
        return read_sources(self.settings)

    @cached_property
    def key(self) -> bytes:
        """A hash of all that a build depends on: sources, settings, rulefold's code, and libraries' versions."""
        settings = msgspec.structs.replace(self.settings, expand=self.settings.expand_level)
        return digest([program_digest(), ascii(settings).encode(), *map(_folder_digest, self.sources)])

    def exists(self) -> bool:
        """Whether the cache knows of any build of this output folder, from whichever sources."""
        return self._entry().exists()

    def read(self) -> Outcome | None:
        """The last build's outcome, provided that the output folder holds exactly what these sources gave."""
        stored = self._entry().read(self.key)
        if not stored:
            return None
        outputs = _read_outputs(self.settings.out, stored)
        if outputs is None or _tree_digest(outputs) != stored.digest:
            return None
        return stored.outcome

    def write(self, outcome: Outcome, build: "Build") -> None:
        """Note that the sources give this build."""
        sizes = {path: len(content) for path, content in build.files.items()}
        self._entry().write(self.key, _StoredStamp(outcome, sizes, build.copied, _tree_digest(build.files)))

    def _entry(self) -> CacheEntry[_StoredStamp]:
        return CacheEntry("stamp", self.settings.out, _StoredStamp)


def _read_outputs(folder: str, stored: _StoredStamp) -> dict[str, bytes] | None:
    """The folder's files, or None at the first one that cannot be ours. So no file of the user's is opened."""
    files = {}
    try:
        for path, entry in entries_under(folder):
            if not entry.is_file(follow_symlinks=False) or entry.stat().st_size != stored.sizes.get(path):
                return None
            if SYSTEM_HAS_MODES and path in stored.modes and mode_of(entry.stat()) != stored.modes[path]:
                return None
            with open(entry.path, "rb", buffering=0) as file:
                files[path] = file.readall()
    except OSError:
        return None
    return files


def _folder_digest(folder: SkillFolder) -> bytes:
    """A hash of all that the compiler is told of a skill. A set has no fixed order, so its paths are sorted."""
    other_fields = dataclasses.replace(folder, files={}, executable=frozenset())
    return digest([ascii([other_fields, sorted(folder.executable)]).encode(), _tree_digest(folder.files)])


def _tree_digest(tree: Mapping[str, bytes]) -> bytes:
    parts = []
    for path in sorted(tree):
        parts += [path.encode(errors="surrogateescape"), tree[path]]
    return digest(parts)
