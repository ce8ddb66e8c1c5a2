"""Versioned documents. A write never replaces a row of history."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from rulefold.base import limits
from rulefold.base.text import as_text, one_line, sha256
from rulefold.files.sources import is_hidden
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.servers.registry.database import Refusal, now
from rulefold.servers.registry.tables import documents, versions

FOLDERS = (RULES_FOLDER, "guides/", "notes/")
_PATH_CHARS = 400
_FOUND = 50
_DIFF_LINES = 5_000  # difflib is quadratic; past this a file is shown as replaced


class Write(NamedTuple):
    path: str
    base: int
    content: bytes | None
    """None deletes the document."""


def check_path(path: str) -> None:
    is_plain = all(part and not is_hidden(part) for part in path.split("/")) and not re.search(
        r"[\\\x00-\x1f\x7f-\x9f\ud800-\udfff]", path
    )
    if (
        not path.startswith(FOLDERS)
        or not is_plain
        or len(path) > _PATH_CHARS
        or path != unicodedata.normalize("NFC", path).strip()
    ):
        raise Refusal(
            422,
            f"a path starts with {' or '.join(FOLDERS)}, and has no hidden part and {_PATH_CHARS} characters at most",
        )


def check_writes(connection: sa.Connection, workspace: str, writes: Sequence[Write]) -> None:
    chosen = documents.c.path == writes[0].path if len(writes) == 1 else documents.c.path.startswith(RULES_FOLDER)
    query = sa.select(*documents.c["path", "version", "is_deleted"]).where(documents.c.workspace == workspace, chosen)
    current = {row.path: row for row in connection.execute(query)}
    for write in writes:
        row = current.get(write.path)
        is_absent = not row or row.is_deleted
        if write.base != (row.version if row else 0) and not (is_absent and write.base == 0):
            raise Refusal(
                409, f"{write.path} is at version {row.version if row else 0}, and this write is based on {write.base}"
            )
        if write.content is None and is_absent:
            raise Refusal(404, f"there is no document {write.path}")
        if len(write.content or b"") > limits.FILE_BYTES:
            raise Refusal(413, f"{write.path} passes {limits.FILE_BYTES:,} bytes")


def store(
    connection: sa.Connection, workspace: str, write: Write, author: str, message: str, rule_set: int | None = None
) -> int:
    """The caller is writing, and has checked the base."""
    this = (documents.c.workspace == workspace) & (documents.c.path == write.path)
    version = (connection.scalar(sa.select(documents.c.version).where(this)) or 0) + 1
    text = f"{write.path}\n{as_text((write.content or b'')[: limits.RULE_BYTES]) or ''}".casefold()
    head = {"version": version, "is_deleted": write.content is None, "search_text": text}
    key = {"workspace": workspace, "path": write.path}
    connection.execute(
        documents.update().where(this).values(head) if version > 1 else documents.insert().values(key | head)
    )
    digest = "" if write.content is None else sha256(write.content)
    about = {"hash": digest, "rule_set": rule_set, "author": author, "message": message, "created": now()}
    connection.execute(versions.insert().values(**key, version=version, content=write.content, **about))
    return version


def read(connection: sa.Connection, workspace: str, path: str, version: int | None = None) -> sa.Row[Any]:
    """One version, by default the latest, which may be a deletion."""
    check_path(path)
    query = versions.select().where(versions.c.workspace == workspace, versions.c.path == path)
    query = (
        query.order_by(versions.c.version.desc()).limit(1)
        if version is None
        else query.where(versions.c.version == version)
    )
    if not (row := connection.execute(query).first()):
        raise Refusal(404, f"there is no document {path}" + ("" if version is None else f" with a version {version}"))
    return row


def history(connection: sa.Connection, workspace: str, path: str) -> list[dict[str, Any]]:
    read(connection, workspace, path)
    query = sa.select(*versions.c["version", "hash", "author", "message", "created"]).order_by(versions.c.version)
    rows = connection.execute(query.where(versions.c.workspace == workspace, versions.c.path == path))
    return [
        {"version": r.version, "deleted": not r.hash, "author": r.author, "message": r.message, "created": r.created}
        for r in rows
    ]


def search(connection: sa.Connection, workspace: str, text: str) -> list[dict[str, Any]]:
    """Documents that hold every word; with no word, all of them. Substrings work alike in each database and script."""
    words = text.casefold().split()
    query = sa.select(
        *documents.c["path", "version"], (documents.c.search_text if words else sa.literal("")).label("held")
    )
    holds_all = (documents.c.search_text.contains(word, autoescape=True) for word in words)
    query = query.where(documents.c.workspace == workspace, ~documents.c.is_deleted, *holds_all).order_by("path")
    found = []
    for row in connection.execute(query.limit(_FOUND) if words else query):
        body = row.held.partition("\n")[2]
        start = max(body.find(words[0]) - 40, 0) if words else 0
        found.append({"path": row.path, "version": row.version, "excerpt": one_line(body[start : start + 160])})
    return found


def rule_files(connection: sa.Connection, workspace: str, rule_set: int) -> dict[str, sa.Row[Any]]:
    """Each file as a rule set has it, deletions included. Only rows that never change are read."""
    held = (versions.c.workspace == workspace) & (versions.c.rule_set <= rule_set)
    latest = (
        sa.select(versions.c.path, sa.func.max(versions.c.version).label("version"))
        .where(held)
        .group_by(versions.c.path)
        .subquery()
    )
    same = (versions.c.path == latest.c.path) & (versions.c.version == latest.c.version)
    query = sa.select(*versions.c["path", "version", "content"]).join_from(versions, latest, same).where(held)
    return {row.path: row for row in sorted(connection.execute(query), key=lambda row: row.path)}


def all_hashes(connection: sa.Connection, workspace: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    query = sa.select(*versions.c["path", "hash"]).where(
        versions.c.workspace == workspace, versions.c.rule_set.is_not(None)
    )
    for row in connection.execute(query):
        found.setdefault(row.path, []).append(row.hash)
    return found


def diff(path: str, old: bytes | None, new: bytes | None) -> str:
    before, after = as_text(old or b""), as_text(new or b"")
    if before is None or after is None:
        return f"{path}: binary, {len(old or b''):,} bytes before and {len(new or b''):,} after\n"
    names = ("/dev/null" if old is None else f"a/{path}", "/dev/null" if new is None else f"b/{path}")
    was, now = before.splitlines(), after.splitlines()
    if len(was) + len(now) > 2 * _DIFF_LINES:
        lines = [f"--- {names[0]}", f"+++ {names[1]}", *(f"-{line}" for line in was), *(f"+{line}" for line in now)]
    else:
        lines = list(difflib.unified_diff(was, now, *names, lineterm=""))
    return "\n".join(lines or [f"{path}: no line differs"] * (old != new)) + "\n"
