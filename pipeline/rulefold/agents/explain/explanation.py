"""One line of an answer from `explain`."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Arrival = Literal["start", "path", "pointer", "command", "request", "never"]


class Explanation(Struct, frozen=True):
    """When one agent loads one thing, through which file, and at what cost."""

    agent: str
    what: str
    """A rule's ref, a skill's name, or a file."""
    when: Arrival
    file: str
    tokens: int
    why: str


def tokens_at_start(explanations: Iterable[Explanation]) -> int:
    """What these cost before any work. Only files count, since an inlined rule's tokens are in those of its file."""
    return sum(one.tokens for one in explanations if one.when == "start" and one.what == one.file)
