"""List conversations, and read one of them, or the steps around a passage."""

import sqlite3
from collections.abc import Iterable

from rulefold.base.diagnostics import Position, failure
from rulefold.base.formats import Record
from rulefold.base.text import one_line, printable
from rulefold.history.archive import OWN_OR_COPIED, STEP_COLUMNS, ArchivedConversation, conversations_of, steps_of
from rulefold.history.search import HistoryPassage, excerpt
from rulefold.history.steps import SPOKEN, ArchivedStep, iso_time

_OPENING_CHARS = 80
_LARGEST_ID = 2**63 - 1


class ConversationSummary(Record, frozen=True):
    """One line of `history list`."""

    conversation: str
    agent: str
    project: str
    start: str
    end: str
    turns: int
    opening: str
    """The start of the first thing that the person said."""


def summaries(archive: sqlite3.Connection, project: str | None) -> list[ConversationSummary]:
    """The latest first."""
    span = f"SELECT min(time), max(time), sum(kind IN ('person', 'agent')) FROM steps WHERE {OWN_OR_COPIED}"
    first = f"SELECT substr(text, 1, 1000) FROM steps WHERE {OWN_OR_COPIED} AND kind = 'person' ORDER BY time LIMIT 1"
    found = []
    for one in conversations_of(archive, project):
        start, end, turns = archive.execute(span, {"id": one.id}).fetchone()
        [said] = archive.execute(first, {"id": one.id}).fetchone() or [""]
        if start is not None:
            opening = one_line(said)[:_OPENING_CHARS]
            found.append(
                ConversationSummary(one.name, one.agent, one.project, iso_time(start), iso_time(end), turns, opening)
            )
    return sorted(found, key=lambda summary: summary.end, reverse=True)


def whole_conversation(archive: sqlite3.Connection, conversation: ArchivedConversation) -> list[HistoryPassage]:
    steps = steps_of(archive, conversation.id, with_copies=True)
    return [HistoryPassage.of(step, conversation) for step in steps if step.passage]


def passages_around(archive: sqlite3.Connection, project: str | None, number: int, turns: int) -> list[HistoryPassage]:
    """A passage with so many turns before and after it, and the files and commands between those."""
    finding = f"""
        SELECT conversations.*, {STEP_COLUMNS} FROM steps JOIN conversations ON conversations.id = steps.conversation
        WHERE steps.id = ?1 AND (?2 IS NULL OR project = ?2)"""
    row = archive.execute(finding, [number, project]).fetchone() if 0 < number <= _LARGEST_ID else None
    if row is None:
        message = f"{'the archive' if project is None else 'this project'} has no passage {number}"
        raise failure("unknown-passage", Position("history"), message, "A search gives the number of each.")
    conversation, middle = ArchivedConversation(*row[:5]), ArchivedStep(*row[5:])

    def outwards(comparison: str, order: str) -> list[ArchivedStep]:
        query = f"""
            SELECT {STEP_COLUMNS} FROM steps WHERE conversation = ? AND (time, id) {comparison} (?, ?)
            ORDER BY time {order}, id {order}"""
        rows = archive.execute(query, [conversation.id, middle.time, middle.number])
        return _up_to_a_turn((ArchivedStep(*row) for row in rows), turns)

    steps = [*reversed(outwards("<", "DESC")), middle, *outwards(">", "ASC")]
    return [HistoryPassage.of(step, conversation) for step in steps if step.passage]


def _up_to_a_turn(steps: Iterable[ArchivedStep], turns: int) -> list[ArchivedStep]:
    taken = []
    for step in steps:
        if turns <= 0:
            break
        taken.append(step)
        if step.kind in SPOKEN:
            turns -= 1
    return taken


def heading(passage: HistoryPassage, with_project: bool = False) -> str:
    """Where a passage is from, on one line."""
    parts = [f"#{passage.id}", passage.time, passage.agent, passage.conversation]
    return printable(one_line("  ".join([*parts, passage.project] if with_project else parts)))


def quoted(passage: HistoryPassage) -> str:
    """Every line is marked, so that nothing in the text can pass for a heading, or steer a terminal."""
    first, *others = printable(passage.text.replace("\r\n", "\n")).split("\n")
    return "\n".join([f"  > {passage.kind}: {first}", *(f"  > {line}".rstrip() for line in others)])


def correction_of(archive: sqlite3.Connection, passage: HistoryPassage) -> HistoryPassage | None:
    """The person's next turn, if that objects to what the agent said. The one must not be quoted without the other."""
    if passage.kind != "agent":
        return None
    query = f"""
        SELECT conversations.*, {STEP_COLUMNS} FROM steps AS said
        JOIN steps ON steps.conversation = said.conversation AND (steps.time, steps.id) > (said.time, said.id)
        JOIN conversations ON conversations.id = said.conversation
        WHERE said.id = ? AND steps.kind = 'person' ORDER BY steps.time, steps.id LIMIT 1"""
    row = archive.execute(query, [passage.id]).fetchone()
    if row is None:
        return None
    from rulefold.history.objections import is_a_rebuke  # its patterns take long to compile

    step = ArchivedStep(*row[5:])
    return (
        HistoryPassage.of(step, ArchivedConversation(*row[:5]), excerpt(step.text, []))
        if is_a_rebuke(step.text)
        else None
    )
