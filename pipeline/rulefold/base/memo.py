"""Results that `build --watch` carries from one build to the next. Outside a watch, nothing is kept."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class Memo:
    """The results of the last finished build, and those of the one that is running."""

    def __init__(self) -> None:
        self.last: dict[Hashable, Any] = {}
        self.current: dict[Hashable, Any] = {}

    @contextmanager
    def for_one_build(self) -> Iterator[None]:
        """Let the build inside this block reuse results. Once it finishes, those that it did not ask for go."""
        token = _active.set(self)
        try:
            yield
            self.last, self.current = self.current, {}
        finally:
            _active.reset(token)


_active: ContextVar[Memo | None] = ContextVar("memo", default=None)


def remembered(key: Hashable, compute: Callable[..., T], *arguments: Any) -> T:
    """`compute(*arguments)`, or its result from an earlier build. `key` must cover all that the result depends on."""
    memo = _active.get()
    if memo is None:
        return compute(*arguments)
    key = (compute.__name__, key)
    result: T | None = memo.last.get(key)
    if result is None:
        result = memo.current.get(key)
    if result is None:
        result = compute(*arguments)
    memo.current[key] = result
    return result


def remembered_each(keys: Sequence[K], compute: Callable[[Sequence[K]], list[T]]) -> list[T]:
    """One result for each key, for work that is done in batches. `compute` gets only the keys that are new."""
    memo = _active.get()
    if memo is None:
        return compute(keys)
    last: dict[K, T] = memo.last.get(compute.__name__, {})
    new_keys = [key for key in keys if key not in last]
    known = last | dict(zip(new_keys, compute(new_keys), strict=True))
    memo.current[compute.__name__] = {key: known[key] for key in keys}
    return [known[key] for key in keys]
