"""Results that one run leaves for the next: the next build of a watch, or the next command, through the cache.

Each result is found by a hash of all that it depends on, so an old one is never wrong, only useless. Outside
`Memo.for_one_run`, nothing is kept.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

import msgspec

from rulefold.base.formats import as_plain_text, from_plain_text

K = TypeVar("K")
T = TypeVar("T")

_ENCODER = msgspec.msgpack.Encoder(enc_hook=as_plain_text)


class Memo:
    """The results of the last finished run, and those of the one that is going on. Each function has a table."""

    def __init__(self, stored: Mapping[str, msgspec.Raw] | None = None) -> None:
        self._stored = dict(stored or {})
        self.last: dict[str, dict[bytes, Any]] = {}
        self.current: dict[str, dict[bytes, Any]] = {}
        self.computed = 0
        """How many results were not found."""

    @contextmanager
    def for_one_run(self) -> Iterator[None]:
        """Let the work inside this block reuse results. Once it finishes, those that it did not ask for go."""
        token = _active.set(self)
        try:
            yield
            self.last, self.current = self.current, {}
        finally:
            _active.reset(token)

    def find(self, table: str, shape: Any, key: bytes) -> Any:
        """A result, or None. One that is found is kept for the next run too."""
        if table not in self.current:
            self.current[table] = {}
            self.last.setdefault(table, self._decoded(table, shape))
        result = self.last[table].get(key)
        if result is None:
            return self.current[table].get(key)
        self.current[table][key] = result
        return result

    def keep(self, table: str, key: bytes, result: object) -> None:
        self.current[table][key] = result
        self.computed += 1

    def encoded(self) -> dict[str, msgspec.Raw]:
        """The last run's tables, as a new `Memo` takes them. It decodes only those that it needs."""
        tables = {}
        for name, table in self.last.items():
            with suppress(OverflowError, UnicodeError):
                tables[name] = msgspec.Raw(_ENCODER.encode(table))
        return tables

    def _decoded(self, table: str, shape: Any) -> dict[bytes, Any]:
        if table not in self._stored:
            return {}
        try:
            return msgspec.msgpack.decode(self._stored.pop(table), type=dict[bytes, shape], dec_hook=from_plain_text)
        except msgspec.DecodeError:
            return {}


_active: ContextVar[Memo | None] = ContextVar("memo", default=None)


def fingerprint(value: object) -> bytes:
    """A hash of plain values, and of dataclasses and tuples of them."""
    try:
        data = _ENCODER.encode(value)
    except (OverflowError, UnicodeError):  # MessagePack has no room for a huge integer, or a name that is not UTF-8
        data = ascii(value).encode()
    return hashlib.sha256(data).digest()


def remembered(shape: type[T], depends_on: object, compute: Callable[..., T], *arguments: Any) -> T:
    """`compute(*arguments)`, or its result from an earlier run. `depends_on` must cover all that the result does."""
    memo = _active.get()
    if memo is None:
        return compute(*arguments)
    table, key = compute.__qualname__, fingerprint(depends_on)
    result: T | None = memo.find(table, shape, key)
    if result is None:
        result = compute(*arguments)
        memo.keep(table, key, result)
    return result


def remembered_each(
    shape: type[T], arguments: Mapping[bytes, K], compute: Callable[[Sequence[K]], list[T]]
) -> dict[bytes, T]:
    """The same for work that is done in batches. Each argument stands under its hash, and so does each result."""
    memo = _active.get() or Memo()
    table = compute.__qualname__
    results: dict[bytes, T] = {key: memo.find(table, shape, key) for key in arguments}
    new_keys = [key for key, result in results.items() if result is None]
    for key, result in zip(new_keys, compute([arguments[key] for key in new_keys]), strict=True):
        memo.keep(table, key, result)
        results[key] = result
    return results
