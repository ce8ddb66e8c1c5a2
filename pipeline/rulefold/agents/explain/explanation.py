"""One line of an answer from `explain`."""

from typing import Literal

from msgspec import Struct

Arrival = Literal["start", "path", "pointer", "request", "never"]


class Explanation(Struct, frozen=True):
    """When one agent loads one thing, through which file, and at what cost."""

    agent: str
    what: str
    """A rule's ref, a skill's name, or a file."""
    when: Arrival
    file: str
    tokens: int
    why: str
