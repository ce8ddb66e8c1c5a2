"""Remember that an output folder matched its sources, so that a run with nothing changed need not compile."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from rulefold import cache
from rulefold.diagnostics import Diagnostic, Position, failure
from rulefold.manifest import LayerSize
from rulefold.settings import Settings
from rulefold.sources import SkillFolder, read_skills


class Outcome(Struct, frozen=True):
    """All that a command says of a build."""

    rules: int
    skills: int
    files: int
    layers: list[LayerSize]
    diagnostics: tuple[Diagnostic, ...]


class Stamp:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._entry = cache.Entry("stamp", settings.out)

    @cached_property
    def sources(self) -> list[SkillFolder]:
        """Read once, so that what is compiled is what was hashed."""
        skills, out = Path(self.settings.skills), Path(self.settings.out)
        if skills.resolve().is_relative_to(out.resolve()):
            message = "the output folder holds the sources; choose another"
            raise failure("bad-folders", Position(self.settings.out), message)
        return read_skills(skills, out)

    @cached_property
    def key(self) -> bytes:
        """The content of all that a build depends on: sources, settings, rulefold's code, and libraries' versions."""
        settings = msgspec.structs.replace(self.settings, expand=self.settings.expand_level)
        libraries = sorted(os.listdir(os.path.dirname(msgspec.__path__[0])))  # their folders' names hold the versions
        about = [settings, sys.version, libraries, [(folder.name, folder.location) for folder in self.sources]]
        trees = [_files_under(os.path.dirname(__file__)), *(folder.files for folder in self.sources)]
        return cache.digest([ascii(about).encode(), *map(_tree_digest, trees)])

    def read(self) -> Outcome | None:
        key = self.key
        with suppress(OSError):
            if data := self._entry.read(key + _tree_digest(_files_under(self.settings.out))):
                return msgspec.json.decode(data, type=Outcome)
        return None

    def write(self, outcome: Outcome, files: Mapping[str, bytes]) -> None:
        """The stamp will hold whenever the output folder has exactly these files."""
        with suppress(UnicodeError):
            self._entry.write(self.key + _tree_digest(files), msgspec.json.encode(outcome))


def _tree_digest(tree: Mapping[str, bytes]) -> bytes:
    return cache.digest(part for path in sorted(tree) for part in (path.encode(errors="surrogateescape"), tree[path]))


def _files_under(root: str) -> dict[str, bytes]:
    found = {}
    waiting = [("", root)]
    for prefix, folder in waiting:  # it grows
        for entry in os.scandir(folder):
            if entry.is_dir(follow_symlinks=False):
                waiting += [(f"{prefix}{entry.name}/", entry.path)] * (entry.name != "__pycache__")
            elif entry.is_file(follow_symlinks=False):
                with open(entry.path, "rb", buffering=0) as file:
                    found[prefix + entry.name] = file.readall()
            else:
                found[prefix + entry.name] = b"\0not a file"
    return found
