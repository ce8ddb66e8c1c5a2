"""Changing a single document. A note or guide is written at once, while a change to a rule becomes a proposal."""

import sqlalchemy as sa

from rulefold.project.registry.answers import WriteAnswer
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.servers.registry import documents, proposing
from rulefold.servers.registry.access import Caller
from rulefold.servers.registry.database import writing
from rulefold.servers.registry.documents import Write
from rulefold.servers.registry.paths import check_path


def write_or_propose(engine: sa.Engine, caller: Caller, write: Write, message: str) -> WriteAnswer:
    """Make the change if it needs no approval, and otherwise propose it."""
    check_path(write.path)
    if write.path.startswith(RULES_FOLDER):
        proposal = proposing.propose(engine, caller, [write], message)
        return WriteAnswer(path=write.path, proposal=proposal["id"], approvable=proposal["evidence"]["approvable"])
    with writing(engine, caller.workspace) as connection:
        documents.check_writes(connection, caller.workspace, [write])
        version = documents.store(connection, caller.workspace, write, caller.name, message)
    return WriteAnswer(path=write.path, version=version)


def roll_back(engine: sa.Engine, caller: Caller, path: str, to: int, base: int, message: str) -> WriteAnswer:
    """Write, or propose, the content of an earlier version as a new one."""
    with engine.connect() as connection:
        content = documents.content_at(connection, caller.workspace, path, to)
    return write_or_propose(engine, caller, Write(path, base, content), message or f"Roll {path} back to version {to}")
