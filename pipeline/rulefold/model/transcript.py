"""The terms in which a client's transcript is read. Each client's reader is in `rulefold.model.agents.transcripts`."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from rulefold.base.formats import Record

JsonObject = dict[str, Any]
TranscriptItemKind = Literal["person", "agent", "call", "unsaid"]
"""Unsaid is what reached the agent from a tool, a hook or the client itself."""


class TranscriptItem(Struct):
    """Something that a record tells of."""

    kind: TranscriptItemKind
    identity: str
    """With the text, it tells this item from any other. A copy in a resumed or forked conversation has the same."""
    time: str
    """As the client wrote it. It may be empty."""
    text: str = ""
    """Of a call, the name of the tool."""
    arguments: object = None


class TranscriptState(Struct, omit_defaults=True):
    """What a reader must know to go on in the middle of a file. It is stored, so it holds nothing that was said."""

    conversation: str = ""
    """A subagent's transcript has that of its parent."""
    forked_from: str = ""
    folder: str = ""
    """Where the agent works."""
    folder_hash: str = ""
    """The SHA-256 of that folder, where the client gives no more."""
    is_subagent: bool = False
    is_replaying: bool = False
    """Whether the client is writing earlier turns once more."""
    chain: str = ""
    """A checksum of the items so far, for a client that gives them no ids."""


class TranscriptRecord(Record, frozen=True):
    """The part of a record that is read, with keys in camel case."""


class UnknownRecordError(Exception):
    """A record of a kind that its reader does not know."""


class TranscriptReader:
    """Turns the records of one file into items, in order."""

    def __init__(self, file: str, state: TranscriptState) -> None:
        self.file = file
        self.state = state
        self.waiting: list[TranscriptItem] = []
        """Items that are held back, to see what follows them."""

    @staticmethod
    def recognises(record: JsonObject) -> bool:
        """Whether a record shows that this client wrote the file."""
        raise NotImplementedError

    def read(self, record: JsonObject) -> list[TranscriptItem]:
        """Raises UnknownRecordError, or msgspec's ValidationError, for a record that it cannot understand."""
        raise NotImplementedError

    def release(self) -> list[TranscriptItem]:
        waiting, self.waiting = self.waiting, []
        return waiting


def texts_in(value: object) -> Iterator[str]:
    """Every string in some JSON."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            waiting += reversed(value.values())
        elif isinstance(value, list):
            waiting += reversed(value)


def split_off_tags(text: str, tags: str) -> tuple[str, str]:
    """What a person typed, and what the client put in between such tags. `tags` is a regular expression.

    A tag that is never closed is one that the person speaks of.
    """
    last_closings = {found[1]: found.start() for found in re.finditer(rf"</({tags})>", text)}
    typed, added, done = [], [], 0
    for opening in re.finditer(rf"<({tags})(?: [^<>]{{0,500}})?>", text):
        if done <= opening.start() < last_closings.get(opening[1], 0):
            closing = f"</{opening[1]}>"
            end = text.index(closing, opening.start()) + len(closing)
            typed.append(text[done : opening.start()])
            added.append(text[opening.start() : end])
            done = end
    return "".join([*typed, text[done:]]).strip(), "\n".join(added)
