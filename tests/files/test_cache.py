import os
import pickle
from pathlib import Path

import pytest

from rulefold.base import limits
from rulefold.files.cache import CacheEntry, digest


def entry_files():
    return list((Path.home() / ".cache/rulefold").glob("*"))


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("made-by-the-cache",)


@pytest.mark.parametrize("data", [pickle.dumps(MakesAFolder()), b"\x01", b""])
def test_a_rightly_sealed_entry_is_only_ever_data(project, data):
    entry = CacheEntry("kind", "folder", list[int])
    entry.write(b"key", [1, 2])
    assert entry.read(b"key") == [1, 2]

    [file] = entry_files()
    file.write_bytes(digest([b"key", data]) + data)
    assert entry.read(b"key") is None
    assert os.listdir(project.root) == []


def test_the_oldest_entries_go_once_the_cache_passes_its_bytes(project, monkeypatch):
    monkeypatch.setattr(limits, "CACHE_BYTES", 35_000)
    entries = [CacheEntry("kind", f"folder-{number}", bytes) for number in range(5)]
    for entry in entries:
        for file in entry_files():
            os.utime(file, (0, file.stat().st_mtime - 10))
        entry.write(b"key", bytes(10_000))
    assert [entry.read(b"key") is not None for entry in entries] == [False, False, True, True, True]


def test_a_value_past_the_limit_is_not_kept(project, monkeypatch):
    monkeypatch.setattr(limits, "CACHE_ENTRY_BYTES", 100)
    CacheEntry("kind", "folder", bytes).write(b"key", bytes(200))
    assert entry_files() == []
