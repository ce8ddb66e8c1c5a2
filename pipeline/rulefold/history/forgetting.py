"""Remove conversations or periods from the archive, for good."""

import sqlite3
import time
from typing import NamedTuple

from rulefold.history.archive import changing, conversation_named
from rulefold.history.steps import fingerprint

_END_OF_TIME = 2**62
_IN_A_PERIOD = """time >= :start AND time < :end
    AND conversation IN (SELECT id FROM conversations WHERE :project IS NULL OR project = :project)"""


class ForgottenCounts(NamedTuple):
    """What was removed, and what is left."""

    turns: int
    conversations: int
    """Those of which nothing is left."""
    conversations_elsewhere: int
    """Those that the archive still has of other projects."""


def conversation_key(agent: str, name: str) -> int:
    """What stands for a forgotten conversation."""
    return fingerprint("conversation", agent, name)


def forget_conversations(archive: sqlite3.Connection, project: str | None, names: list[str]) -> ForgottenCounts:
    """With the steps that they share with a fork or a parent. Whatever is added to them later stays out as well."""
    with changing(archive):
        conversations = [conversation_named(archive, project, name) for name in names]
        keys = [(conversation_key(one.agent, one.name),) for one in conversations]
        archive.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", keys)
        ids = ", ".join(str(one.id) for one in conversations)
        condition = f"(conversation IN ({ids}) OR id IN (SELECT step FROM copies WHERE conversation IN ({ids})))"
        counts = _remove(archive, condition, {"project": project})
    _leave_no_trace(archive)
    return counts


def forget_period(archive: sqlite3.Connection, project: str | None, start: int, end: int | None) -> ForgottenCounts:
    """From `start` up to, but without, `end`. It also holds for transcripts that have not been imported yet."""
    now = round(time.time() * 1000)
    with changing(archive):
        period = [None if project is None else fingerprint(project), start, now if end is None else min(end, now)]
        archive.execute("INSERT INTO forgotten_periods VALUES (?, ?, ?)", period)
        counts = _remove(archive, _IN_A_PERIOD, {"project": project, "start": start, "end": end or _END_OF_TIME})
    _leave_no_trace(archive)
    return counts


def forget_steps(archive: sqlite3.Connection, keys: list[int]) -> None:
    """Keep these out, and remove any that are there. The caller holds the transaction."""
    archive.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", [(key,) for key in keys])
    stored = [str(key) for key in keys if archive.execute("SELECT 1 FROM steps WHERE key = ?", [key]).fetchone()]
    if stored:
        _remove(archive, f"key IN ({', '.join(stored)})", {"project": None})


def forget_its_periods_again(archive: sqlite3.Connection, project: str) -> None:
    """For when a project has taken over conversations. The caller holds the transaction."""
    for period in forgotten_periods(archive, project):
        _remove(archive, _IN_A_PERIOD, {"project": project, "start": period.start, "end": period.stop})


def forgotten_periods(archive: sqlite3.Connection, project: str) -> list[range]:
    query = "SELECT start, end FROM forgotten_periods WHERE project_key IS NULL OR project_key = ?"
    return [range(start, end) for start, end in archive.execute(query, [fingerprint(project)])]


def is_forgotten(archive: sqlite3.Connection, key: int) -> bool:
    return bool(archive.execute("SELECT 1 FROM forgotten WHERE key = ?", [key]).fetchone())


def _remove(archive: sqlite3.Connection, condition: str, given: dict[str, object]) -> ForgottenCounts:
    """Each step leaves its key behind, by which an import knows it also in a fork's copy."""
    counting = f"SELECT count(*) FROM steps WHERE {condition} AND kind IN ('person', 'agent')"
    [turns] = archive.execute(counting, given).fetchone()
    archive.execute(f"INSERT OR IGNORE INTO forgotten SELECT key FROM steps WHERE {condition}", given)
    archive.execute(f"DELETE FROM passages WHERE rowid IN (SELECT id FROM steps WHERE {condition})", given)
    archive.execute(f"DELETE FROM steps WHERE {condition}", given)
    in_use = "SELECT conversation FROM steps UNION SELECT conversation FROM copies"
    emptied = archive.execute(f"DELETE FROM conversations WHERE id NOT IN ({in_use})").rowcount
    # FTS5 only marks a term as deleted, until it merges the parts of its index.
    archive.execute("INSERT INTO passages (passages) VALUES ('optimize')")
    [elsewhere] = archive.execute("SELECT count(*) FROM conversations WHERE project != :project", given).fetchone()
    return ForgottenCounts(turns, emptied, elsewhere)


def _leave_no_trace(archive: sqlite3.Connection) -> None:
    archive.execute("VACUUM")
