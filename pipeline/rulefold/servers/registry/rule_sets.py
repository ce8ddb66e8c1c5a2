"""Rule sets: the numbered states of a workspace's rules. Each approval publishes one, and none ever changes."""

import functools
import gzip
import hashlib
import json
from base64 import b64encode
from http import HTTPStatus
from typing import Any, NamedTuple

import sqlalchemy as sa

from rulefold.agents.sync.hook_table import rule_set_of
from rulefold.base.formats import encode_json
from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.model.hook_formats import in_format_1
from rulefold.project.registry.answers import PublishedFile, PublishedFiles
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.evidence import tokens_by_layer
from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.tables import rule_sets, versions, workspaces

_GZIP_LEVEL = 6
_BODIES_IN_MEMORY = 16


class LatestRules(NamedTuple):
    """The rule set that a proposal is compared with. Until one is published, it is version 0 and empty."""

    version: int
    contents: dict[str, bytes]
    """By a document's path."""
    tokens_by_layer: dict[str, int]


class CompiledRuleSet(NamedTuple):
    """A rule set that is ready to be published."""

    version: int
    zipped: bytes
    """The answer to `GET /rules`."""
    etag: str
    tokens_by_layer: dict[str, int]


def latest_version(connection: sa.Connection, workspace: str) -> int:
    query = sa.select(workspaces.c.version).where(workspaces.c.name == workspace)
    return int(connection.execute(query).scalar_one())


def latest(connection: sa.Connection, workspace: str) -> LatestRules:
    version = latest_version(connection, workspace)
    contents = contents_of(connection, workspace, version)
    layers = connection.scalar(sa.select(rule_sets.c.layers).where(_is_rule_set(workspace, version)))
    return LatestRules(version, contents, json.loads(layers) if layers else {})


def contents_of(connection: sa.Connection, workspace: str, version: int) -> dict[str, bytes]:
    """The source files of a rule set, by a document's path."""
    rows = _files_in(connection, workspace, version)
    return {path: row.content for path, row in rows.items() if row.content is not None}


def compiled(build: Build, workspace: str, version: int) -> CompiledRuleSet:
    """A build in the form in which it would be published as this version."""
    body = _body_of(build, workspace, version)
    etag = f'"{hashlib.sha256(body).hexdigest()}"'
    return CompiledRuleSet(version, gzip.compress(body, _GZIP_LEVEL, mtime=0), etag, tokens_by_layer(build))


def publish(connection: sa.Connection, workspace: str, rule_set: CompiledRuleSet) -> None:
    """Make this the workspace's latest rule set. The caller is `writing`, and has stored its sources."""
    version, layers = rule_set.version, json.dumps(rule_set.tokens_by_layer)
    connection.execute(
        rule_sets.insert().values(workspace=workspace, version=version, body=rule_set.zipped, layers=layers)
    )
    is_this_workspace = workspaces.c.name == workspace
    connection.execute(workspaces.update().where(is_this_workspace).values(version=version, etag=rule_set.etag))


@functools.lru_cache(maxsize=_BODIES_IN_MEMORY)
def published_body(engine: sa.Engine, workspace: str, version: int, is_zipped: bool) -> bytes:
    """What `GET /rules` sends for a rule set."""
    query = sa.select(rule_sets.c.body).where(_is_rule_set(workspace, version))
    with engine.connect() as connection:
        zipped: bytes = connection.execute(query).scalar_one()
    return zipped if is_zipped else gzip.decompress(zipped)


def sources(engine: sa.Engine, caller: Caller, version: int | None) -> PublishedFiles:
    """The source files of a rule set, by default of the latest.

    Files that only other rule sets have are listed too, without content, so that a pull knows to delete them.
    """
    if version is None:
        version = caller.version
    if version > caller.version:
        raise Refusal(HTTPStatus.NOT_FOUND, f"the latest rule set is version {caller.version}")
    with engine.connect() as connection:
        rows = _files_in(connection, caller.workspace, version)
        pasts = _all_versions(connection, caller.workspace, caller.version)
    files = [_as_answer(path, rows.get(path), pasts[path]) for path in sorted(pasts)]
    return PublishedFiles(version=version, files=files)


def _body_of(build: Build, workspace: str, version: int) -> bytes:
    """The hook's table, and the pages that hooks and selection read. It is in format 1, which every client reads."""
    handbooks = {layout.in_skill(name, skill.handbook) for name, skill in build.catalog.skills.items()}
    pages = {
        path: content.decode(errors="replace")
        for path, content in build.files.items()
        if path.endswith((".md", f"/{layout.ROUTING}")) and path not in handbooks
    }
    return encode_json({"workspace": workspace, "version": version, **in_format_1(rule_set_of(build)), "pages": pages})


def _files_in(connection: sa.Connection, workspace: str, rule_set: int) -> dict[str, sa.Row[Any]]:
    """Each file's version in a rule set, deletions included. Only rows that never change are read."""
    is_published_by_then = (versions.c.workspace == workspace) & (versions.c.rule_set <= rule_set)
    newest = (
        sa.select(versions.c.path, sa.func.max(versions.c.version).label("version"))
        .where(is_published_by_then)
        .group_by(versions.c.path)
        .subquery()
    )
    is_newest = (versions.c.path == newest.c.path) & (versions.c.version == newest.c.version)
    query = (
        sa.select(*versions.c["path", "version", "content"])
        .join_from(versions, newest, is_newest)
        .where(is_published_by_then)
    )
    return {row.path: row for row in connection.execute(query)}


def _all_versions(connection: sa.Connection, workspace: str, latest_rule_set: int) -> dict[str, list[sa.Row[Any]]]:
    """For each file that any rule set has had, each of its versions in order, without the content."""
    query = (
        sa.select(*versions.c["path", "hash", "rule_set"])
        .where(versions.c.workspace == workspace, versions.c.rule_set <= latest_rule_set)
        .order_by(versions.c.version)
    )
    pasts: dict[str, list[sa.Row[Any]]] = {}
    for row in connection.execute(query):
        pasts.setdefault(row.path, []).append(row)
    return pasts


def _as_answer(path: str, row: sa.Row[Any] | None, past: list[sa.Row[Any]]) -> PublishedFile:
    return PublishedFile(
        path=path,
        version=row.version if row else 0,
        hashes=[version.hash for version in past],
        ruleSets=[version.rule_set for version in past],
        content=None if row is None or row.content is None else b64encode(row.content).decode(),
    )


def _is_rule_set(workspace: str, version: int) -> sa.ColumnElement[bool]:
    return (rule_sets.c.workspace == workspace) & (rule_sets.c.version == version)
