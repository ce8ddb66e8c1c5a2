"""Results that `build --watch` carries from one build to the next. Outside a watch, nothing is kept."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class Memo:
    def __init__(self) -> None:
        self.last: dict[Hashable, Any] = {}
        self.current: dict[Hashable, Any] = {}

    @contextmanager
    def for_one_build(self) -> Iterator[None]:
        """What a finished build did not ask for is dropped."""
        token = active.set(self)
        try:
            yield
            self.last, self.current = self.current, {}
        finally:
            active.reset(token)


active: ContextVar[Memo | None] = ContextVar("memo", default=None)


def remembered(key: Hashable, compute: Callable[..., T], *arguments: Any) -> T:
    """`key` must cover all that the result depends on."""
    if (memo := active.get()) is None:
        return compute(*arguments)
    key = (compute.__name__, key)
    result: T | None = memo.last.get(key)
    if result is None and (result := memo.current.get(key)) is None:
        result = compute(*arguments)
    memo.current[key] = result
    return result


def remembered_each(keys: Sequence[K], compute: Callable[[Sequence[K]], list[T]]) -> list[T]:
    """For work that is done in batches: `compute` gets the keys that are new."""
    if (memo := active.get()) is None:
        return compute(keys)
    last: dict[K, T] = memo.last.get(compute.__name__, {})
    new = [key for key in keys if key not in last]
    known = last | dict(zip(new, compute(new), strict=True))
    memo.current[compute.__name__] = {key: known[key] for key in keys}
    return [known[key] for key in keys]
