"""Remember that an output folder matched its sources, so that a run with nothing changed need not compile.

A stamp is keyed by the content of the sources, the settings and rulefold's own code, and holds only while every
output has the bytes that it had. It lives in the user's cache folder, and is safe to delete or damage.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from rulefold.diagnostics import Diagnostic, Position, failure
from rulefold.manifest import LayerSize
from rulefold.places import cache_folder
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
        name = _digest([os.fsencode(os.path.abspath(settings.out))]).hex()[:24]
        self._file = Path(cache_folder(), "stamps", name)

    @cached_property
    def sources(self) -> list[SkillFolder]:
        """Read once, so that what is compiled is what was hashed."""
        skills, out = Path(self.settings.skills), Path(self.settings.out)
        if skills.resolve().is_relative_to(out.resolve()):
            raise failure(
                "bad-folders", Position(self.settings.out), "the output folder holds the sources; choose another"
            )
        return read_skills(skills, out)

    def read(self) -> Outcome | None:
        with suppress(OSError):
            seal, _, outcome = self._file.read_bytes().partition(b"\n")
            if seal == self._seal(outcome, _files_under(self.settings.out)):
                return msgspec.json.decode(outcome, type=Outcome)
        return None

    def write(self, outcome: Outcome, files: Mapping[str, bytes]) -> None:
        """The stamp will hold whenever the output folder has exactly these files."""
        with suppress(OSError, UnicodeError):  # a cache that cannot be written only costs time
            data = msgspec.json.encode(outcome)
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_bytes(self._seal(data, files) + b"\n" + data)

    def _seal(self, outcome: bytes, outputs: Mapping[str, bytes]) -> bytes:
        settings = msgspec.structs.replace(self.settings, expand=self.settings.expand_level)
        about = ascii([settings, [(folder.name, folder.location) for folder in self.sources]]).encode()
        trees = [_files_under(os.path.dirname(__file__)), *(folder.files for folder in self.sources), outputs]
        hashes = (
            _digest(part for path in sorted(tree) for part in (path.encode(errors="surrogateescape"), tree[path]))
            for tree in trees
        )
        return _digest([outcome, about, *hashes]).hex().encode()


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


def _digest(parts: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return digest.digest()
