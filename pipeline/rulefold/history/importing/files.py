"""Find transcripts, without opening them."""

import glob
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from rulefold.model.agents import AGENTS


class TranscriptFile(NamedTuple):
    """A file that may be a transcript."""

    path: str
    size: int
    changed: int
    """In nanoseconds since 1970."""

    @property
    def stamp(self) -> str:
        """While this stays the same, the file has nothing new."""
        return f"{self.size} {self.changed}"


def usual_folders() -> list[str]:
    """Where the clients keep their transcripts. `*` stands for any one name."""
    folders = []
    for agent in AGENTS.values():
        for folder in agent.user_level.transcript_folders:
            moved_to, below = agent.user_level.place_of(folder)
            folders.append(os.path.join(glob.escape(moved_to or os.path.expanduser("~")), below))
    return folders


def transcript_files(named: str | None) -> list[TranscriptFile]:
    """Those in the usual folders, or at a path. The oldest come first, so a fork finds its parent already there."""
    if named and not os.path.isdir(named):
        paths = [named]
    else:
        folders = [named] if named else [folder for pattern in usual_folders() for folder in glob.glob(pattern)]
        paths = [path for folder in folders for path in _files_below(folder)]

    files = []
    for path in map(os.path.abspath, paths):
        try:
            status = os.stat(path)
        except FileNotFoundError:  # a client cleans up while we look, or a link leads nowhere
            continue
        if stat.S_ISREG(status.st_mode):
            files.append(TranscriptFile(path, status.st_size, status.st_mtime_ns))
    return sorted(files, key=lambda file: (file.changed, file.path))


def _files_below(folder: str) -> Iterator[str]:
    """Beside its transcripts a client keeps other JSON, such as its settings and keys. That is never opened."""
    for parent, _folders, names in os.walk(folder):
        for name in names:
            if name.lower().endswith(".jsonl") or (name.startswith("session-") and name.endswith(".json")):
                yield os.path.join(parent, name)
