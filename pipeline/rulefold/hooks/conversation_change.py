"""What one conversation has changed, however it wrote the files: all that git shows now, less what it showed then.

Only checksums of the earlier lines are remembered, and no code.
"""

import json
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rulefold.base.code.passages import ChangedFile, CodePassage
from rulefold.base.diagnostics import RulefoldError
from rulefold.files.git_changes import GitChanges
from rulefold.hooks.memory import Memory

if TYPE_CHECKING:
    from rulefold.selection.review.run import CodeChange

_START = "changes at the start"


def note_start(root: str, memory: Memory) -> None:
    """Remember where the repository stands, and which lines the user has changed already."""
    changes = GitChanges(Path(root))
    with suppress(RulefoldError):  # the gate says so, if it still holds then
        commit = changes.base_of()
        files = changes.in_working_tree(commit)
        lines = {file.path: [mark for passage in file.passages for mark in _marks(passage)] for file in files}
        memory.keep(_START, json.dumps({"commit": commit, "lines": lines}))


def base_of_conversation(root: str, memory: Memory) -> str:
    """The commit from which its changes count. Raises RulefoldError outside a repository."""
    changes = GitChanges(Path(root))
    start = json.loads(memory.recall(_START) or "{}")
    head = changes.base_of()
    return changes.before_own_commits(start["commit"]) if start and start["commit"] != head else head


def without_earlier_changes(change: "CodeChange", memory: Memory) -> "CodeChange":
    earlier: dict[str, list[int]] = json.loads(memory.recall(_START) or "{}").get("lines", {})
    files = []
    for file in change.files:
        if file.path not in earlier:
            files.append(file)
            continue
        known = Counter(earlier[file.path])
        passages = [_without(passage, known) for passage in file.passages]
        if any(passage.changed for passage in passages):
            files.append(ChangedFile(path=file.path, passages=passages, is_deleted=file.is_deleted))
    return replace(change, files=files)


def _without(passage: CodePassage, known: Counter[int]) -> CodePassage:
    """The passage with only those lines changed that are not known. Each known line serves once."""
    changed = []
    for index, mark in zip(passage.changed, _marks(passage), strict=True):
        if known[mark]:
            known[mark] -= 1
        else:
            changed.append(index)
    return CodePassage(lines=passage.lines, numbers=passage.numbers, changed=changed, is_old=passage.is_old)


def _marks(passage: CodePassage) -> list[int]:
    sign = "-" if passage.is_old else "+"
    return [zlib.crc32(f"{sign}{passage.lines[index].strip()}".encode(errors="replace")) for index in passage.changed]
