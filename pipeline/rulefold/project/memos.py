"""A memo that the user's cache carries from one command to the next."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from rulefold.base.memo import Memo
from rulefold.files.cache import CacheEntry
from rulefold.project.program import program_digest


class StoredMemo:
    """What the last work of one kind found for one folder."""

    def __init__(self, kind: str, folder: str) -> None:
        self._entry = CacheEntry(f"{kind}-memo", folder, dict[str, msgspec.Raw])

    def exists(self) -> bool:
        return self._entry.exists()

    @contextmanager
    def for_one_run(self, spared_share: float = 0) -> Iterator[None]:
        """Let the work inside this block reuse results.

        New ones are stored once they are more than `spared_share` of all. Until then, computing them again is quicker.
        """
        memo = Memo(self._entry.read(program_digest()))
        with memo.for_one_run():
            yield
        if memo.computed > spared_share * sum(map(len, memo.last.values())):
            self._entry.write(program_digest(), memo.encoded())
