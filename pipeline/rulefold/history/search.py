"""Find passages in the archive."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from rulefold.base.formats import Record
from rulefold.base.text import one_line
from rulefold.history.archive import STEP_COLUMNS, ArchivedConversation
from rulefold.history.queries import QueryWord, as_expression, indexed_terms, is_among, query_words
from rulefold.history.steps import SPOKEN, ArchivedStep, StepKind, iso_time
from rulefold.history.wording import EVERYDAY_WORDS

EXCERPT_CHARS = 400
RANKED_MATCHES = 2_000  # the latest ones, so that a common word costs no more than a rare one
_MOST_WORDS = 12
_LOOKED_UP_WORDS = 100
_SHORTLIST = 100
_WEIGHT_OF_A_TOOL_CALL = 0.5  # BM25 favours short texts, and a file's name tells less than a sentence

_PASSES_THE_FILTER = """
    (:project IS NULL OR project = :project) AND (:agent IS NULL OR agent = :agent)
    AND name != :not_in AND time >= :since AND (NOT :only_spoken OR kind IN ('person', 'agent'))
"""
_LATEST_MATCHES = f"""
    SELECT passages.rowid, bm25(passages), steps.kind FROM passages
    CROSS JOIN steps ON steps.id = passages.rowid
    CROSS JOIN conversations ON conversations.id = steps.conversation
    WHERE passages MATCH :expression AND {_PASSES_THE_FILTER}
    ORDER BY passages.rowid DESC LIMIT :most
"""
_ONE_MATCH = f"""
    SELECT passages.terms, conversations.*, {STEP_COLUMNS} FROM steps
    JOIN passages ON passages.rowid = steps.id JOIN conversations ON conversations.id = steps.conversation
    WHERE steps.id = ?
"""


class SearchFilter(NamedTuple):
    """Where to look."""

    project: str | None
    """None is for all of them."""
    agent: str | None = None
    since: int = 0
    not_in: str = ""
    """The id of a conversation."""
    only_spoken: bool = False


class HistoryPassage(Record, frozen=True):
    """A step as people and programs are shown it."""

    id: int
    agent: str
    conversation: str
    project: str
    time: str
    kind: StepKind
    text: str
    around: tuple["HistoryPassage", ...] = ()
    """On request: the whole of it, with the steps before and after."""

    @classmethod
    def of(cls, step: ArchivedStep, conversation: ArchivedConversation, text: str | None = None) -> "HistoryPassage":
        agent, name, project = conversation.agent, conversation.name, conversation.project
        return cls(step.number, agent, name, project, iso_time(step.time), step.kind, text or step.passage)


class SearchOutcome(NamedTuple):
    """What a search found, best first."""

    hits: list[HistoryPassage]
    is_partial: bool = False
    """Whether no passage holds every word, so that these hold only most of them."""


def search(archive: sqlite3.Connection, text: str, where: SearchFilter, limit: int) -> SearchOutcome:
    """The passages that hold every word of a text or, if there are none, more than half of its telling words."""
    words = rarest_first(archive, query_words(text))
    if not words:
        return SearchOutcome(_passages_with_the_text(archive, text.strip(), where, limit))
    present = [word for word, count in words.items() if count][:_MOST_WORDS]
    if not present:
        return SearchOutcome([])
    if all(words.values()) and (hits := passages_with(archive, text, present, len(present), where, limit)):
        return SearchOutcome(hits)
    telling = [word for word in words if word not in EVERYDAY_WORDS] or list(words)
    present = [word for word in telling if words[word]][:_MOST_WORDS]
    least = min(len(telling), _MOST_WORDS) // 2 + 1
    hits = passages_with(archive, text, present, least, where, limit)
    return SearchOutcome(hits, is_partial=bool(hits))


def _passages_with_the_text(
    archive: sqlite3.Connection, text: str, where: SearchFilter, limit: int
) -> list[HistoryPassage]:
    """For a query of which the index has nothing, such as `?.` or an emoji: the latest turns that hold it."""
    query = f"""
        SELECT conversations.*, {STEP_COLUMNS} FROM steps CROSS JOIN conversations ON conversations.id = conversation
        WHERE instr(text, :text) AND {_PASSES_THE_FILTER} ORDER BY steps.id DESC LIMIT :most"""
    given = {
        "text": text.encode(errors="replace").decode(),
        "most": limit,
        **where._replace(only_spoken=True)._asdict(),
    }
    found = []
    for row in archive.execute(query, given) if text else ():
        step = ArchivedStep(*row[5:])
        start = max(step.text.find(text) - EXCERPT_CHARS // 2, 0)
        shown = ("…" if start else "") + excerpt(step.text[start:], [])
        found.append(HistoryPassage.of(step, ArchivedConversation(*row[:5]), shown))
    return found


def rarest_first(archive: sqlite3.Connection, words: Sequence[QueryWord]) -> dict[QueryWord, int]:
    """In how many passages each word stands, counted up to `RANKED_MATCHES`."""
    counting = f"SELECT count(*) FROM (SELECT 1 FROM passages WHERE passages MATCH ? LIMIT {RANKED_MATCHES})"
    counts = {word: archive.execute(counting, [as_expression(word)]).fetchone()[0] for word in words[:_LOOKED_UP_WORDS]}
    return dict(sorted(counts.items(), key=lambda counted: counted[1]))


def passages_with(
    archive: sqlite3.Connection, text: str, words: Sequence[QueryWord], least: int, where: SearchFilter, limit: int
) -> list[HistoryPassage]:
    """Those with at least so many of the words, which come rarest first. The text as it was typed ranks highest."""
    if least > len(words):
        return []
    given = {"expression": _expression(words, least), "most": RANKED_MATCHES, **where._asdict()}
    scores = {
        number: rank if kind in SPOKEN else rank * _WEIGHT_OF_A_TOOL_CALL  # the better, the more negative
        for number, rank, kind in archive.execute(_LATEST_MATCHES, given).fetchall()
    }

    phrase = one_line(text).casefold()
    ranked: dict[str, tuple[tuple[bool, int], ArchivedStep, ArchivedConversation]] = {}
    for number in sorted(scores, key=scores.__getitem__):
        if len(ranked) >= max(limit, _SHORTLIST):
            break
        row = archive.execute(_ONE_MATCH, [number]).fetchone()
        if row is None:  # it was forgotten just now
            continue
        terms, conversation, step = set(row[0].split()), ArchivedConversation(*row[1:6]), ArchivedStep(*row[6:])
        held = sum(is_among(word, terms) for word in words)
        if held >= least:
            is_literal = step.kind in SPOKEN and phrase in one_line(step.passage).casefold()
            # A file or a command comes up again and again, and is listed once.
            identity = str(number) if step.kind in SPOKEN else f"{step.kind} {step.passage}"
            ranked.setdefault(identity, ((is_literal, held), step, conversation))

    best = sorted(ranked.values(), key=lambda match: match[0], reverse=True)[:limit]
    return [HistoryPassage.of(step, conversation, excerpt(step.passage, words)) for _, step, conversation in best]


def _expression(words: Sequence[QueryWord], least: int) -> str:
    """A passage with enough of the words must have one of the rarest few. The others then only add to its rank."""
    expressions = [as_expression(word) for word in words]
    if least == len(words):
        return " AND ".join(expressions)
    rarest = expressions[: len(words) - least + 1]
    others = expressions[len(rarest) :] + rarest[:-1]
    return f"({' OR '.join(rarest)}) AND ({' OR '.join(others)})"


def excerpt(text: str, words: Sequence[QueryWord], most_chars: int = EXCERPT_CHARS) -> str:
    """The stretch of a text that holds most of the words, on one line."""
    text = one_line(text)
    if len(text) <= most_chars:
        return text
    stride = most_chars // 4
    terms_by_piece = [
        set(indexed_terms(text[start : start + 2 * stride]).split()) for start in range(0, len(text), stride)
    ]

    def words_in_the_middle(index: int) -> tuple[int, int]:
        near = set().union(*terms_by_piece[max(index - 1, 0) : index + 2])
        return sum(is_among(word, near) for word in words), sum(is_among(word, terms_by_piece[index]) for word in words)

    middle = max(range(len(terms_by_piece)), key=words_in_the_middle)
    start = min(max(middle - 1, 0) * stride, len(text) - most_chars)
    end = start + most_chars
    start = text.rfind(" ", max(start - 20, 0), start + 1) + 1 or start  # with whole words, where there are spaces
    end = max(text.find(" ", end, end + 20), end)
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
