"""Intended changes, each with its reason, in a file under version control."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from rulefold.base.diagnostics import Position, failure
from rulefold.base.formats import line_of, load_toml
from rulefold.base.text import decode
from rulefold.files.sources import read_file
from rulefold.files.writer import write_files
from rulefold.reports.audit.findings import Finding


class _Acceptance(Struct):
    id: str
    reason: str = ""


class _File(Struct):
    accepted: list[_Acceptance] = []


def load_accepted(file: Path) -> dict[str, str]:
    data = read_file(file) if file.is_file() else b""
    entries = load_toml(data, _File, str(file)).accepted
    for entry in entries:
        if not entry.reason.strip():
            at = Position(str(file), line_of(entry.id, decode(data, str(file))))
            raise failure("bad-value", at, f"`{entry.id}` is accepted without a reason")
    return {entry.id: entry.reason for entry in entries}


def accept(file: Path, findings: Iterable[Finding], reason: str) -> None:
    """The texts are written too, so that whoever reviews the file sees what was waved through."""
    import tomlkit

    entries = [
        {"id": found.id, "reason": reason, "kind": found.kind, "old": found.old.text, "new": found.new.text}
        for found in findings
    ]
    before = read_file(file) if file.is_file() else b""
    write_files(file.parent, {file.name: before + b"\n" * bool(before) + tomlkit.dumps({"accepted": entries}).encode()})
