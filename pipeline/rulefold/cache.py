"""The user's cache. An entry is sealed with its key and its content, so a stale or damaged one reads as absent."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress

from rulefold.places import cache_folder

_ENTRIES = 60


class Entry:
    def __init__(self, kind: str, owner: str) -> None:
        """`owner` is the folder that the entry is about. Each has one entry of a kind, so the cache stays small."""
        self._file = os.path.join(cache_folder(), f"{kind}-{digest([os.fsencode(os.path.abspath(owner))]).hex()[:24]}")

    def read(self, key: bytes) -> bytes | None:
        with suppress(OSError), open(self._file, "rb") as file:
            seal, data = file.read(32), file.read()
            return data if seal == digest([key, data]) else None
        return None

    def write(self, key: bytes, data: bytes) -> None:
        with suppress(OSError):  # a cache that cannot be written only costs time
            os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
            with open(self._file, "wb") as file:
                file.write(digest([key, data]))
                file.write(data)
            for old in sorted(os.scandir(cache_folder()), key=lambda entry: entry.stat().st_mtime)[:-_ENTRIES]:
                os.unlink(old)


def digest(parts: Iterable[bytes]) -> bytes:
    summed = hashlib.sha256()
    for part in parts:
        summed.update(len(part).to_bytes(8))
        summed.update(part)
    return summed.digest()
