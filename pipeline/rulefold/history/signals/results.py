"""What `stats` reports from the archive."""

from msgspec import Struct

from rulefold.history.search import HistoryPassage


class DaySignals(Struct, rename="camel"):
    """For one rule and one day: in how many conversations each thing happened."""

    day: str
    shown: int = 0
    opened: int = 0
    followed: int = 0
    broken: int = 0
    corrected: int = 0
    """The person corrected the agent for it, although the agent had it."""
    needed_not_shown: int = 0


class SignalAdvice(Struct, frozen=True):
    """A change to make. The key is empty where it is none to a rule's frontmatter."""

    key: str
    values: list[str]
    """The new ones."""
    message: str


class RuleSignals(Struct, frozen=True, rename="camel"):
    """All that the conversations say of one rule."""

    ref: str
    where: str
    """The place in which to change it."""
    days: list[DaySignals]
    """The latest first."""
    corrections: list[HistoryPassage]
    """Those for which it was needed but not shown, the latest first."""
    lapses: list[HistoryPassage]
    """The edits that broke it and the corrections for it, after the agent had it. The latest come first."""
    advice: list[SignalAdvice]


class RuleCandidate(Struct, frozen=True):
    """A correction that recurs, and that no rule fits."""

    words: list[str]
    conversations: int
    corrections: list[HistoryPassage]
    advice: list[SignalAdvice]
    """When the new rule should apply."""


class HistorySignals(Struct, frozen=True):
    """Rules of which the conversations say nothing are left out."""

    conversations: int
    rules: list[RuleSignals]
    candidates: list[RuleCandidate]
