"""The local log behind `stats`: a day, a conversation's number, what happened and to which rule. No other text.

Hooks that run in parallel append to it, so it is written without the one writer's lock, and imports little.
"""

from __future__ import annotations

import os
import time
import zlib

from rulefold.base.places import project_folder
from rulefold.base.records import PlainRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

FILE_BYTES = 2 << 20  # the log is this file and the one before it
RULE_EVENTS = ("shown", "opened", "selected", "triggered")


class Use(PlainRecord):
    """Something that happened in a conversation."""

    event: str
    """One of `RULE_EVENTS`, or "conversation" when one begins."""
    subject: str = ""
    """A rule's ref, or a skill's name for its index."""
    tokens: int = 0


class LoggedUse(Use):
    """A use as it is read back."""

    day: str
    conversation: str


def record(root: str, conversation: str, uses: Sequence[Use]) -> None:
    """Add to the project's log, unless the user has switched it off."""
    if not uses or os.environ.get("RULEFOLD_LOG", "").lower() in ("0", "off", "false"):
        return
    day = time.strftime("%Y-%m-%d", time.gmtime())
    number = conversation_number(conversation)
    lines = "".join(f"{day}\t{number}\t{use.event}\t{use.subject}\t{use.tokens}\n" for use in uses)

    older, current = log_files(root)
    os.makedirs(os.path.dirname(current), mode=0o700, exist_ok=True)
    with open(current, "ab", buffering=0) as file:
        file.write(lines.encode())  # a single append keeps the lines of parallel writers whole
        is_full = file.tell() > FILE_BYTES
    # Another writer may have moved the full file away already.
    if is_full and os.path.exists(current) and os.path.getsize(current) > FILE_BYTES:
        os.replace(current, older)


def conversation_number(conversation: str) -> str:
    """All that the log has of a conversation's name."""
    return f"{zlib.crc32(conversation.encode(errors='replace')):08x}"


def read_log(root: str) -> Iterator[LoggedUse]:
    """The project's log, oldest first. A damaged line is passed over."""
    for path in filter(os.path.isfile, log_files(root)):
        with open(path, encoding="utf-8", errors="replace") as file:
            lines = file.read().splitlines()
        for line in lines:
            columns = line.split("\t")
            if len(columns) == 5 and columns[4].isdecimal():
                day, conversation, event, subject, tokens = columns
                yield LoggedUse(day=day, conversation=conversation, event=event, subject=subject, tokens=int(tokens))


def log_files(root: str) -> tuple[str, str]:
    """The older file, and the current one."""
    current = os.path.join(project_folder(root), "usage.log")
    return f"{current}.1", current
