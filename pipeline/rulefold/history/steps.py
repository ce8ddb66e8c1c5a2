"""What the archive keeps of a conversation: its steps, in order."""

import hashlib
from datetime import UTC, datetime
from typing import Literal, NamedTuple

StepKind = Literal["person", "agent", "command", "read", "edit", "shown", "opened"]
SPOKEN: tuple[StepKind, ...] = ("person", "agent")
ABOUT_RULES: tuple[StepKind, ...] = ("shown", "opened")
REDACTED = "[redacted]"
CUT = " […]"
WHOLE_SKILL = "*"
"""In the place of a rule's id, when the agent read the skill's handbook."""

_FIRST_TIME = datetime(1980, 1, 1, tzinfo=UTC)
_LAST_TIME = datetime(2999, 1, 1, tzinfo=UTC)


class ArchivedStep(NamedTuple):
    """One thing that was said or done."""

    kind: StepKind
    text: str
    """What was said, a command, a rule's ref, or the text that an edit wrote."""
    file: str = ""
    """Of a read or an edit. Inside the repository, it is named from the top of its worktree."""
    old: str = ""
    """The text that an edit replaced, where the call gives it."""
    time: int = 0
    """In milliseconds since 1970."""
    number: int = 0
    """Its id in the archive."""

    @property
    def passage(self) -> str:
        """What search finds and shows of it. The code of an edit is kept only for `stats`."""
        if self.kind in ABOUT_RULES:
            return ""
        return self.file or self.text


def fingerprint(*parts: str) -> int:
    """A number that stands for these texts in the archive, and does not give them away."""
    digest = hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def milliseconds(written: str) -> int:
    """A time in ISO 8601, which is in UTC unless it names a zone. It is 0 for anything else."""
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        return 0
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return round(moment.timestamp() * 1000) if _FIRST_TIME < moment < _LAST_TIME else 0


def iso_time(time: int) -> str:
    return datetime.fromtimestamp(time // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def day_of(time: int) -> str:
    """In UTC, as in the usage log."""
    return iso_time(time)[:10]
