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
    counted: bool = False
    """Whether its tokens are part of the total. Those of an inlined rule are not, since its file has them."""
    reads: int = 0
    """How many files the agent opens for it in a task on the path."""


class TaskTotal(Struct, frozen=True):
    """What a task on one path costs one agent, if it reads all that it is told to."""

    agent: str
    tokens: int
    start: int
    """The part of `tokens` that is loaded before any work."""
    reads: int
    optional: int
    """The most that the agent can add by selecting from indexes."""


def task_total(agent: str, explanations: Iterable[Explanation]) -> TaskTotal:
    own = [one for one in explanations if one.agent == agent]
    return TaskTotal(
        agent,
        tokens=sum(one.tokens for one in own if one.counted),
        start=tokens_at_start(own),
        reads=sum(one.reads for one in own),
        optional=sum(one.tokens for one in own if one.when == "request" and not one.file),
    )


def tokens_at_start(explanations: Iterable[Explanation]) -> int:
    """What these cost before any work. Only files count, since an inlined rule's tokens are in those of its file."""
    return sum(one.tokens for one in explanations if one.when == "start" and one.what == one.file)
