"""Progress for long runs. It shows only once the command line has set `wanted`."""

import sys
from collections.abc import Collection, Iterable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
wanted = ContextVar("progress", default=False)


def counted(items: Collection[T], doing: str, at_least: int = 0) -> Iterable[T]:
    """The same items, with a progress bar on a terminal when there are `at_least` of them."""
    if not wanted.get() or len(items) < at_least or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=doing, leave=False)
