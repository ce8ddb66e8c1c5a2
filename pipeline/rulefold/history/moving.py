"""File conversations under the new name of their project."""

import sqlite3

from rulefold.history.archive import changing, conversations_of
from rulefold.history.forgetting import forget_its_periods_again
from rulefold.history.steps import fingerprint


def move_project(archive: sqlite3.Connection, former: str, project: str) -> None:
    """What was archived goes along, and what was forgotten under either name is forgotten under the new one."""
    if former == project:
        return
    with changing(archive):
        copying = "INSERT INTO forgotten_periods SELECT ?, start, end FROM forgotten_periods WHERE project_key = ?"
        archive.execute(copying, [fingerprint(project), fingerprint(former)])
        conversations = conversations_of(archive, former)
        for conversation in conversations:
            move_conversation(archive, conversation.id, project)
        if conversations:
            forget_its_periods_again(archive, project)


def move_conversation(archive: sqlite3.Connection, conversation: int, project: str) -> None:
    """If it was continued under the new name, the two parts become one. The caller holds the transaction."""
    finding = """
        SELECT new.id FROM conversations AS old JOIN conversations AS new USING (agent, name)
        WHERE old.id = ? AND new.project = ?"""
    continued = archive.execute(finding, [conversation, project]).fetchone()
    if not continued:
        archive.execute("UPDATE conversations SET project = ? WHERE id = ?", [project, conversation])
        return
    for table in ("steps", "copies"):
        archive.execute(
            f"UPDATE OR REPLACE {table} SET conversation = ? WHERE conversation = ?", [*continued, conversation]
        )
    archive.execute("DELETE FROM conversations WHERE id = ?", [conversation])
