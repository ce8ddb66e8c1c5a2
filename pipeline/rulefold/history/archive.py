"""The archive's file: one SQLite database in the user's state folder, which only the user can read."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from rulefold.base.diagnostics import Position, failure
from rulefold.base.places import state_folder
from rulefold.history.steps import ArchivedStep

FORMAT = 1
WAIT_SECONDS = 60.0

# A `key` is a fingerprint. So nothing names what was forgotten, or the transcripts of other projects.
_TABLES = (
    """CREATE TABLE conversations (
        id INTEGER PRIMARY KEY, project TEXT NOT NULL, agent TEXT NOT NULL, name TEXT NOT NULL,
        forked_from INTEGER REFERENCES conversations ON DELETE SET NULL,
        UNIQUE (project, agent, name))""",
    """CREATE TABLE steps (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER NOT NULL UNIQUE,
        conversation INTEGER NOT NULL REFERENCES conversations, time INTEGER NOT NULL,
        kind TEXT NOT NULL, file TEXT NOT NULL, text TEXT NOT NULL, old TEXT NOT NULL)""",
    "CREATE INDEX steps_in_order ON steps (conversation, time)",
    # A step that a fork has copied is stored once. These are the other conversations that have it.
    """CREATE TABLE copies (
        step INTEGER REFERENCES steps ON DELETE CASCADE, conversation INTEGER REFERENCES conversations,
        PRIMARY KEY (step, conversation)) WITHOUT ROWID""",
    "CREATE INDEX copies_by_conversation ON copies (conversation)",
    # The terms of each step, by its id. They are made by `queries.indexed_terms`, and only split here.
    "CREATE VIRTUAL TABLE passages USING fts5 (terms, tokenize = 'ascii')",
    """CREATE TABLE transcripts (
        key INTEGER PRIMARY KEY, stamp TEXT NOT NULL, progress TEXT NOT NULL,
        conversation INTEGER REFERENCES conversations ON DELETE CASCADE)""",
    "CREATE TABLE forgotten (key INTEGER PRIMARY KEY)",
    # Without a project, the period holds for all of them.
    "CREATE TABLE forgotten_periods (project_key INTEGER, start INTEGER NOT NULL, end INTEGER NOT NULL)",
)
STEP_COLUMNS = "steps.kind, steps.text, steps.file, steps.old, steps.time, steps.id"
"""In the order of the fields of `ArchivedStep`."""
OWN_OR_COPIED = "(steps.conversation = :id OR steps.id IN (SELECT step FROM copies WHERE conversation = :id))"
_LEAST_ID_CHARS = 4


class ArchivedConversation(NamedTuple):
    """A row of `conversations`."""

    id: int
    project: str
    agent: str
    name: str
    """The client's own id for it."""
    forked_from: int | None


def archive_file() -> str:
    return os.path.join(state_folder(), "history", "archive.sqlite")


def archive_exists() -> bool:
    return os.path.isfile(archive_file())


@contextmanager
def opened_archive(create: bool = False, wait: float = WAIT_SECONDS) -> Iterator[sqlite3.Connection]:
    """A connection that starts no transaction by itself. Whatever SQLite refuses becomes a diagnostic."""
    file = archive_file()
    if create:
        os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
        with open(file, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)):
            os.chmod(file, 0o600)  # a copy from a backup may have come with other modes
    elif not archive_exists():
        raise failure("no-history", Position(file), "there is no archive yet", "Run `rulefold history import`.")
    try:
        with closing(sqlite3.connect(file, timeout=wait, isolation_level=None)) as archive:
            archive.execute("PRAGMA foreign_keys = ON")
            archive.execute("PRAGMA secure_delete = ON")
            _check_format(archive, file)
            yield archive
    except sqlite3.Error as error:
        is_damaged = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
        hint = "Move the file away, and import again. What you had forgotten then comes back." if is_damaged else ""
        raise failure("bad-archive", Position(file), f"the archive cannot be used: {error}", hint) from None


@contextmanager
def changing(archive: sqlite3.Connection) -> Iterator[None]:
    """One transaction. Two commands that change the archive take turns."""
    archive.execute("BEGIN IMMEDIATE")
    with archive:
        yield


def _check_format(archive: sqlite3.Connection, file: str) -> None:
    if _format_of(archive) == 0:
        with changing(archive):
            if _format_of(archive) == 0:  # unless another command was first
                for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT}"):
                    archive.execute(statement)
    if _format_of(archive) != FORMAT:
        raise failure("bad-archive", Position(file), "a newer rulefold wrote the archive", "Upgrade rulefold.")


def _format_of(archive: sqlite3.Connection) -> int:
    return int(archive.execute("PRAGMA user_version").fetchone()[0])


def conversations_of(archive: sqlite3.Connection, project: str | None) -> list[ArchivedConversation]:
    """Those of one project, or of all."""
    rows = archive.execute("SELECT * FROM conversations WHERE ?1 IS NULL OR project = ?1 ORDER BY id", [project])
    return [ArchivedConversation(*row) for row in rows]


def steps_of(archive: sqlite3.Connection, conversation: int, with_copies: bool = False) -> Iterator[ArchivedStep]:
    which = OWN_OR_COPIED if with_copies else "conversation = :id"
    rows = archive.execute(f"SELECT {STEP_COLUMNS} FROM steps WHERE {which} ORDER BY time, id", {"id": conversation})
    return (ArchivedStep(*row) for row in rows)


def last_time(archive: sqlite3.Connection, conversation: int) -> int:
    [time] = archive.execute("SELECT max(time) FROM steps WHERE conversation = ?", [conversation]).fetchone()
    return int(time or 0)


def has_history(project: str) -> bool:
    """Whether the archive holds a conversation of this project."""
    if not archive_exists():
        return False
    with opened_archive() as archive:
        return bool(archive.execute("SELECT 1 FROM conversations WHERE project = ?", [project]).fetchone())


def conversation_named(archive: sqlite3.Connection, project: str | None, typed: str) -> ArchivedConversation:
    """The one conversation whose id is that text, or starts with it."""
    known, wanted = conversations_of(archive, project), typed.strip().lower()
    found = [one for one in known if one.name.lower() == wanted]
    if not found and len(wanted) >= _LEAST_ID_CHARS:  # less may be a passage's number, typed by mistake
        found = [one for one in known if one.name.lower().startswith(wanted)]
    if len(found) == 1:
        return found[0]
    if found:
        message, hint = f"{len(found)} conversations have an id that starts with `{typed}`", "Give more of the id."
    else:
        message = f"{'the archive' if project is None else 'this project'} has no conversation `{typed}`"
        hint = f"`rulefold history list` shows their ids. Give at least {_LEAST_ID_CHARS} characters of one."
    raise failure("unknown-conversation", Position("history"), message, hint)
