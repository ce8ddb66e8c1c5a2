"""Progress for long runs. The core only counts; it shows when a command has asked for that."""

import sys
from collections.abc import Collection, Iterable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
wanted = ContextVar("progress", default=False)


def counted(items: Collection[T], doing: str, at_least: int = 0) -> Iterable[T]:
    if not wanted.get() or len(items) < at_least or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=doing, leave=False)
