"""The pages that only read: the current rules, one document with its history, and the log."""

import posixpath
from functools import partial
from typing import Annotated, NamedTuple
from urllib.parse import unquote

import sqlalchemy as sa
from fastapi import APIRouter, Query, Response
from markupsafe import Markup

from rulefold.base import limits
from rulefold.base.text import as_text, canonical, is_external, printable
from rulefold.files.sources import is_page
from rulefold.markdown.frontmatter import body_offset
from rulefold.project.registry.answers import DocumentHistoryItem
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.servers.registry import bodies, decisions, documents, proposals
from rulefold.servers.registry.dependencies import Engine
from rulefold.servers.registry.outline import outline_of
from rulefold.servers.registry.pages import changes
from rulefold.servers.registry.pages.prose import as_html
from rulefold.servers.registry.pages.rendering import PREFIX, PageNumber, document_address, page
from rulefold.servers.registry.pages.signing_in import Visitor

_ENTRIES_OF_A_PAGE = 100
_RENDERED_CHARS = 150_000  # longer Markdown is shown as it is written, since rendering it would take seconds
_UNFOLDED_RULES = 150  # with more, each skill is folded

router = APIRouter(prefix=PREFIX)


class _PastVersion(NamedTuple):
    """A line of a document's history."""

    item: DocumentHistoryItem
    proposal_id: str
    """It is empty for a note or guide."""
    message: str


class _ShownText(NamedTuple):
    """A document's content. Markdown is rendered, below its frontmatter; any other text stands as it is."""

    verbatim: str
    rendered: Markup
    is_cut: bool


@router.get("/rules")
def list_rules(
    visit: Visitor, engine: Engine, q: Annotated[str, Query(max_length=200, pattern=bodies.NO_NUL)] = ""
) -> Response:
    caller = visit.caller
    outline = outline_of(engine, caller.workspace, caller.version)
    with engine.connect() as connection:
        matches = documents.search(connection, caller.workspace, q)
    if q.strip():
        is_cut = len(matches) == documents.MAX_MATCHES
        matches.sort(key=lambda match: _words_missing(q, outline.title_of(match["path"]) or match["path"]))
        return page("search", visit, words=q, matches=matches, is_cut=is_cut, title_of=outline.title_of)

    in_a_skill = {path for skill in outline.skills for path in skill.paths}
    others = [match["path"] for match in matches if match["path"] not in in_a_skill]
    is_unfolded = sum(len(skill.rules) for skill in outline.skills) <= _UNFOLDED_RULES
    return page("rules", visit, words="", skills=outline.skills, others=others, is_unfolded=is_unfolded)


@router.get("/docs/{path:path}")
def show_document(
    visit: Visitor,
    engine: Engine,
    path: str,
    version: Annotated[int | None, Query(ge=1, le=bodies.LARGEST_INTEGER)] = None,
) -> Response:
    """One version of a document, by default the latest, with what that version changed."""
    caller = visit.caller
    with engine.connect() as connection:
        history = documents.history(connection, caller.workspace, path)
        shown_version = version or len(history)
        content = documents.content_at(connection, caller.workspace, path, shown_version)
        before = _content_before(connection, caller.workspace, path, shown_version)
        approvers = decisions.approvers(connection, caller.workspace)
    return page(
        "document",
        visit,
        path=path,
        title=outline_of(engine, caller.workspace, caller.version).title_of(path) or posixpath.basename(path),
        version=shown_version,
        is_version_chosen=version is not None,
        history=[_past_version(path, item) for item in reversed(history)],
        approvers=approvers,
        content=content,
        text=_shown_text(path, content or b""),
        change=changes.shown_change(path, before, content, changes.LINES_OF_A_PAGE),
    )


@router.get("/log")
def show_log(visit: Visitor, engine: Engine, part: PageNumber = 1) -> Response:
    with engine.connect() as connection:
        skipped = (part - 1) * _ENTRIES_OF_A_PAGE
        found = decisions.newest_decisions(connection, visit.caller.workspace, skipped, _ENTRIES_OF_A_PAGE + 1)
        named = {entry["subject"] for entry in found if entry["action"] in decisions.ACTIONS_ON_PROPOSALS}
        headings = proposals.headings(connection, visit.caller.workspace, named)
    return page(
        "log",
        visit,
        entries=found[:_ENTRIES_OF_A_PAGE],
        headings=headings,
        actions_on_proposals=decisions.ACTIONS_ON_PROPOSALS,
        part=part,
        has_more=len(found) > _ENTRIES_OF_A_PAGE,
    )


def _words_missing(words: str, title: str) -> int:
    return sum(word not in documents.for_search(title) for word in documents.for_search(words).split())


def _content_before(connection: sa.Connection, workspace: str, path: str, version: int) -> bytes | None:
    return documents.content_at(connection, workspace, path, version - 1) if version > 1 else None


def _past_version(path: str, item: DocumentHistoryItem) -> _PastVersion:
    if not path.startswith(RULES_FOLDER):
        return _PastVersion(item, "", item["message"])
    proposal_id = proposals.id_in(item["message"])
    return _PastVersion(item, proposal_id, item["message"].removeprefix(proposal_id).strip())


def _shown_text(path: str, content: bytes) -> _ShownText | None:
    """None for a binary file."""
    whole = as_text(canonical(content))
    if whole is None:
        return None
    text, is_cut = printable(whole[: limits.RULE_BYTES]), len(whole) > limits.RULE_BYTES
    if not is_page(path) or len(text) > _RENDERED_CHARS:
        return _ShownText(text, Markup(), is_cut)
    start = body_offset(text)
    return _ShownText(text[:start].strip(), as_html(text[start:], leads_to=partial(_linked_document, path)), is_cut)


def _linked_document(path: str, link: str) -> str | None:
    """The page of the document that a relative link names."""
    target = unquote(link.partition("#")[0])
    if not target or is_external(target):
        return None
    return document_address(posixpath.normpath(posixpath.join(posixpath.dirname(path), target)))
