"""What the text of an edit triggers and violates.

An edit is looked at before it is made, since only then is the old text known. Where the agent is told afterwards, the
findings wait in the conversation's memory.
"""

from __future__ import annotations

import json
import os
import zlib

from rulefold.base import limits
from rulefold.base.code.passages import ChangedFile, between
from rulefold.base.code.scanner import CodeScanner
from rulefold.base.matching import path_matches
from rulefold.base.records import PlainRecord
from rulefold.hooks.events import edits_in
from rulefold.hooks.message import violation_lines
from rulefold.hooks.triggers import project_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulefold.base.code.passages import CodePassage
    from rulefold.base.code.scanner import Hit
    from rulefold.hooks.events import Event
    from rulefold.hooks.memory import Memory
    from rulefold.hooks.table import AgentTable
    from rulefold.model.agent import FileEdit

_RANK_OF_CRITICAL = 0
_REFUSED = "Not written: this edit breaks a CRITICAL rule. Mend it, then make the edit again."
_WRITTEN = "What you just wrote breaks a rule. Mend it now."


class ContentFindings(PlainRecord):
    """What the patterns make of one edit."""

    rules: list[str]
    """The triggered ones, and so also the broken ones."""
    report: list[str]
    """The lines that tell of the violations."""
    is_refused: bool
    skipped: dict[str, str]
    """By rule: why its patterns could not tell."""


def findings_for(event: Event, table: AgentTable, memory: Memory) -> ContentFindings | None:
    """None where the event does not show what is written."""
    edits = edits_in(event)
    if not edits:
        return None
    if event.moment == "after" and (kept := memory.take(_name_of(edits))):
        return ContentFindings(**json.loads(kept))

    def was_delivered(rule: str) -> bool:
        return memory.was_delivered(rule, table.item(rule)["version"])

    scanner = CodeScanner(table.rule_set["code"], is_known=was_delivered)
    for edit in edits:
        path = project_path(edit.file, event.cwd, table.root)
        if path and scanner.looks_at(path) and not path_matches(table.synced.get("ignored", ()), path):
            scanner.scan(ChangedFile(path=path, passages=_passages(edit, event)))

    violations = [hit for hit in scanner.violations if table.reaches_agent(hit.rule)]
    violations.sort(key=lambda hit: (table.rank(hit.rule), hit.file, hit.line))
    is_refused = event.moment == "before" and any(table.rank(hit.rule) == _RANK_OF_CRITICAL for hit in violations)
    return ContentFindings(
        rules=list(filter(table.reaches_agent, scanner.triggered)),
        report=_report(violations, is_refused),
        is_refused=is_refused,
        skipped=scanner.skipped,
    )


def keep_for_afterwards(findings: ContentFindings, event: Event, memory: Memory) -> None:
    memory.keep(_name_of(edits_in(event)), json.dumps(vars(findings)))


def _report(violations: Sequence[Hit], is_refused: bool) -> list[str]:
    """Code is quoted only where the agent cannot look the line up, so none is kept in the memory."""
    if not violations:
        return []
    told = []
    for hit in violations:
        code = f" `{hit.excerpt}`" if is_refused else ""
        told.append((f"{hit.file}:{hit.line}{code}", hit.rule, hit.advice))
    return [_REFUSED if is_refused else _WRITTEN, *violation_lines(told)]


def _name_of(edits: Sequence[FileEdit]) -> str:
    """The same before and after an edit."""
    return f"edit {zlib.crc32(repr(edits).encode(errors='replace')):08x}"


def _passages(edit: FileEdit, event: Event) -> list[CodePassage]:
    """The file before and after the edit. Where it does not hold the old text, the edit's own two texts serve."""
    if edit.content is not None:
        old = "" if event.moment == "after" else _read(os.path.join(event.cwd, edit.file))
        return between(old, edit.content)

    steps = [(old.replace("\r\n", "\n"), new.replace("\r\n", "\n")) for old, new in edit.replacements]
    if event.moment == "after":
        present = _read(os.path.join(event.cwd, edit.file))
        before = _replaced(present, [(new, old) for old, new in reversed(steps)], edit.replaces_all)
        if before is not None:
            return between(before, present)
    else:
        present = _read(os.path.join(event.cwd, edit.moved_from or edit.file))
        after = _replaced(present, steps, edit.replaces_all)
        if after is not None:
            return between(present, after)
    return [passage for old, new in steps for passage in between(old, new)]


def _replaced(text: str, steps: Sequence[tuple[str, str]], replaces_all: bool) -> str | None:
    """None where an old text is not there, or the result would be too large. An empty old text adds to the end."""
    for old, new in steps:
        times = text.count(old) if replaces_all and old else 1
        if old not in text or len(text) + times * (len(new) - len(old)) > limits.FILE_BYTES:
            return None
        text = text.replace(old, new, times) if old else text + new
    return text


def _read(file: str) -> str:
    """A file's text. It is empty where there is no such file, or it is past the limit."""
    if not os.path.isfile(file) or os.path.getsize(file) > limits.FILE_BYTES:
        return ""
    with open(file, encoding="utf-8-sig", errors="replace") as opened:
        return opened.read()
