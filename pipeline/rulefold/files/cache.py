"""The user's cache.

An entry starts with its key and a checksum, so a stale or damaged one reads as absent. That is why it can be
written without the one writer's lock. Its content is MessagePack, which cannot run code.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Generic, TypeVar

import msgspec

from rulefold.base import limits
from rulefold.base.formats import as_plain_text, from_plain_text
from rulefold.base.places import cache_folder

T = TypeVar("T")

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_BLOCK_BYTES = 4096  # what the smallest file takes up, so that tiny entries count too


class CacheEntry(Generic[T]):
    """One cached value about one folder. Each folder has one entry of a kind, which the next write replaces."""

    def __init__(self, kind: str, folder: str, shape: type[T]) -> None:
        self.kind = kind
        self.folder = folder
        self.shape = shape

    def exists(self) -> bool:
        """Whether there is a value at all, whatever its key."""
        return os.path.exists(self._file())

    def read(self, key: bytes) -> T | None:
        """The value that was written with this key, if it is still there and whole."""
        try:
            with open(self._file(), "rb") as file:
                if file.read(len(key)) != key:
                    return None
                checksum = file.read(_CHECKSUM_BYTES)
                data = file.read(min(os.fstat(file.fileno()).st_size, limits.CACHE_ENTRY_BYTES))
            if checksum != digest([key, data]):
                return None
            return msgspec.msgpack.decode(data, type=self.shape, dec_hook=from_plain_text)
        except (OSError, msgspec.DecodeError):
            return None

    def write(self, key: bytes, value: T) -> None:
        """Store a value if that is possible. A cache that cannot be written only costs time."""
        # MessagePack has no room for a huge integer, or for a folder's name that is not UTF-8.
        with suppress(OSError, OverflowError, UnicodeError):
            data = msgspec.msgpack.encode(value, enc_hook=as_plain_text)
            if len(data) > limits.CACHE_ENTRY_BYTES:
                return
            os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
            with open(self._file(), "wb") as file:
                file.write(key + digest([key, data]))
                file.write(data)
            _drop_oldest_entries()

    def _file(self) -> str:
        folder_hash = digest([os.fsencode(os.path.abspath(self.folder))]).hex()[:24]
        return os.path.join(cache_folder(), f"{self.kind}-{folder_hash}")


def digest(parts: Iterable[bytes]) -> bytes:
    """One hash of several parts. It also covers where each part ends."""
    summed = hashlib.sha256()
    for part in parts:
        summed.update(len(part).to_bytes(8))
        summed.update(part)
    return summed.digest()


def _drop_oldest_entries() -> None:
    newest_first = sorted(os.scandir(cache_folder()), key=lambda entry: entry.stat().st_mtime_ns, reverse=True)
    total = 0
    for entry in newest_first:
        total += max(entry.stat().st_size, _BLOCK_BYTES)
        if total > limits.CACHE_BYTES:
            os.unlink(entry)
