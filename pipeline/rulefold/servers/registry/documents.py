"""Versioned documents: rules, guides and notes alike. A write never replaces a row of history."""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, NamedTuple

import sqlalchemy as sa

from rulefold.base import limits
from rulefold.base.text import as_text, one_line, sha256
from rulefold.project.registry.answers import DocumentHistoryItem, DocumentMatch, DocumentVersion
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.servers.registry.database import check_sizes, now
from rulefold.servers.registry.diffs import diff_file
from rulefold.servers.registry.paths import check_new_source, check_path
from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.tables import BYTES, documents, versions

MAX_MATCHES = 50
_EXCERPT_CHARS = 160
_CHARS_BEFORE_MATCH = 40


class Write(NamedTuple):
    """A change that someone asks for in one document."""

    path: str
    base: int
    """The version that they read, or 0 for a document that they believe to be new."""
    content: bytes | None
    """None deletes the document."""


def check_writes(connection: sa.Connection, workspace: str, writes: Sequence[Write]) -> None:
    """Refuse a write that is based on a stale version, deletes what is not there, or cannot be stored or pulled."""
    query = sa.select(*documents.c["path", "version", "is_deleted"]).where(documents.c.workspace == workspace)
    if len(writes) == 1:
        query = query.where(documents.c.path == writes[0].path)
    else:  # only a proposal has several, and it may have more than one query can name
        query = query.where(documents.c.path.startswith(RULES_FOLDER))
    latest = {row.path: row for row in connection.execute(query)}

    for write in writes:
        row = latest.get(write.path)
        version = row.version if row else 0
        is_absent = row is None or row.is_deleted
        if is_stale(write.base, version, is_absent):
            message = f"{write.path} is at version {version}, and this write is based on {write.base}"
            raise Refusal(HTTPStatus.CONFLICT, message)
        if write.content is None and is_absent:
            raise Refusal(HTTPStatus.NOT_FOUND, f"there is no document {write.path}")
        if write.content is not None and len(write.content) > limits.FILE_BYTES:
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"{write.path} passes {limits.FILE_BYTES:,} bytes")
        if is_absent and write.path.startswith(RULES_FOLDER):
            check_new_source(write.path)
    check_sizes(connection, {write.path: max(len(write.content or b""), _search_bytes(write)) for write in writes})


def is_stale(base: int, version: int, is_absent: bool) -> bool:
    """Whether a write that is based on `base` comes too late for a document that is now at `version`."""
    creates_it = is_absent and base == 0
    return base != version and not creates_it


def store(
    connection: sa.Connection, workspace: str, write: Write, author: str, message: str, rule_set: int | None = None
) -> int:
    """Add a version of a document, and return its number. The caller is `writing`, and has called `check_writes`."""
    is_this_document = (documents.c.workspace == workspace) & (documents.c.path == write.path)
    previous = connection.scalar(sa.select(documents.c.version).where(is_this_document)) or 0
    version = previous + 1

    latest = {"version": version, "is_deleted": write.content is None, "search_text": _search_text(write)}
    if previous:
        connection.execute(documents.update().where(is_this_document).values(latest))
    else:
        connection.execute(documents.insert().values(workspace=workspace, path=write.path, **latest))
    connection.execute(
        versions.insert().values(
            workspace=workspace,
            path=write.path,
            version=version,
            content=write.content,
            hash="" if write.content is None else sha256(write.content),
            rule_set=rule_set,
            author=author,
            message=message,
            created=now(),
        )
    )
    return version


def read(connection: sa.Connection, workspace: str, path: str, version: int | None) -> DocumentVersion:
    """One version of a document, by default the latest. A deletion is refused."""
    row = _find_version(connection, workspace, path, version)
    if row.content is None:
        raise Refusal(HTTPStatus.NOT_FOUND, f"{path} was deleted in version {row.version}")
    text = as_text(row.content)
    document = DocumentVersion(path=path, version=row.version, author=row.author, created=row.created, text=text)
    if text is None:
        document["content"] = b64encode(row.content).decode()
    return document


def content_at(connection: sa.Connection, workspace: str, path: str, version: int | None) -> bytes | None:
    """The bytes of one version, by default the latest. None when that version is a deletion."""
    content: bytes | None = _find_version(connection, workspace, path, version).content
    return content


def diff(connection: sa.Connection, workspace: str, path: str, old: int, new: int | None) -> str:
    """What changed in a document from one version to another, by default the latest."""
    return diff_file(path, content_at(connection, workspace, path, old), content_at(connection, workspace, path, new))


def content_before(connection: sa.Connection, workspace: str, write: Write) -> bytes | None:
    """What a write starts from."""
    return content_at(connection, workspace, write.path, write.base) if write.base else None


def history(connection: sa.Connection, workspace: str, path: str) -> list[DocumentHistoryItem]:
    """Every version of a document, oldest first."""
    _find_version(connection, workspace, path, None)  # which refuses a bad path, or an unknown one
    query = (
        sa.select(*versions.c["version", "hash", "author", "message", "created"])
        .where(versions.c.workspace == workspace, versions.c.path == path)
        .order_by(versions.c.version)
    )
    return [
        DocumentHistoryItem(
            version=row.version, deleted=not row.hash, author=row.author, message=row.message, created=row.created
        )
        for row in connection.execute(query)
    ]


def sources(connection: sa.Connection, workspace: str) -> list[str]:
    """The paths of the files in the latest rule set."""
    is_a_source = documents.c.path.startswith(RULES_FOLDER) & ~documents.c.is_deleted
    return sorted(
        connection.scalars(sa.select(documents.c.path).where(documents.c.workspace == workspace, is_a_source))
    )


def search(connection: sa.Connection, workspace: str, text: str) -> list[DocumentMatch]:
    """The documents that hold every word; with no word, all of them.

    It looks for substrings, which work alike in every database and every script.
    """
    query = (
        sa.select(*documents.c["path", "version"])
        .where(documents.c.workspace == workspace, ~documents.c.is_deleted)
        .order_by(documents.c.path)
    )
    words = for_search(text).split()
    if not words:
        return [DocumentMatch(path=row.path, version=row.version, excerpt="") for row in connection.execute(query)]

    holds_each_word = [documents.c.search_text.contains(word, autoescape=True) for word in words]
    is_latest = sa.and_(*(versions.c[key] == documents.c[key] for key in ("workspace", "path", "version")))
    start = sa.func.substr(versions.c.content, 1, limits.RULE_BYTES, type_=BYTES).label("start")
    query = query.add_columns(start).join_from(documents, versions, is_latest).where(*holds_each_word)
    return [
        DocumentMatch(path=row.path, version=row.version, excerpt=_excerpt(row.start or b"", words[0]))
        for row in connection.execute(query.limit(MAX_MATCHES))
    ]


def for_search(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _find_version(connection: sa.Connection, workspace: str, path: str, version: int | None) -> sa.Row[Any]:
    check_path(path)
    query = versions.select().where(versions.c.workspace == workspace, versions.c.path == path)
    if version is None:
        query = query.order_by(versions.c.version.desc()).limit(1)
        wanted = path
    else:
        query = query.where(versions.c.version == version)
        wanted = f"{path} with a version {version}"
    row = connection.execute(query).first()
    if row is None:
        raise Refusal(HTTPStatus.NOT_FOUND, f"there is no document {wanted}")
    return row


def _search_text(write: Write) -> str:
    """What a search looks at: the path on a line of its own, then the start of the content."""
    return for_search(f"{write.path}\n{_searched_part(write.content or b'')}")


def _search_bytes(write: Write) -> int:
    return len(_search_text(write).encode())


def _searched_part(content: bytes) -> str:
    """The start of a text. It may be cut in the middle of a character."""
    start = content[: limits.RULE_BYTES]
    return "" if b"\0" in start else start.decode("utf-8-sig", errors="ignore")


def _excerpt(content: bytes, word: str) -> str:
    """The content around a word or, when only the path holds it, the content's start."""
    text = _searched_part(content)
    found = re.search(re.escape(word), text, re.IGNORECASE)
    start = max(found.start() - _CHARS_BEFORE_MATCH, 0) if found else 0
    return one_line(text[start : start + _EXCERPT_CHARS])
