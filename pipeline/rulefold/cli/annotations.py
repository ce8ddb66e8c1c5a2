"""Diagnostics in the forms that code hosts show beside a diff."""

from collections.abc import Sequence
from urllib.parse import quote

from rulefold.base.diagnostics import Diagnostic
from rulefold.base.formats import dump_json

# Escaping these keeps a rule's text from starting a workflow command of its own.
_IN_MESSAGE = str.maketrans({char: f"%{ord(char):02X}" for char in "%\r\n"})
_IN_PROPERTY = str.maketrans({char: f"%{ord(char):02X}" for char in "%\r\n:,"})


def sarif(diagnostics: Sequence[Diagnostic]) -> str:
    """A SARIF 2.1.0 log."""
    codes = sorted({diagnostic.code for diagnostic in diagnostics})
    run = {
        "tool": {"driver": {"name": "rulefold", "rules": [{"id": code} for code in codes]}},
        "results": [_sarif_result(diagnostic) for diagnostic in diagnostics],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return dump_json(log).decode()


def github(diagnostics: Sequence[Diagnostic]) -> str:
    """GitHub Actions' workflow commands, one on each line."""
    lines = []
    for diagnostic in diagnostics:
        level = "notice" if diagnostic.severity == "note" else diagnostic.severity
        file, title = diagnostic.file.translate(_IN_PROPERTY), diagnostic.code.translate(_IN_PROPERTY)
        properties = f"file={file},line={diagnostic.line},title={title}"
        lines.append(f"::{level} {properties}::{_text(diagnostic).translate(_IN_MESSAGE)}\n")
    return "".join(lines)


def _sarif_result(diagnostic: Diagnostic) -> dict[str, object]:
    location = {"artifactLocation": {"uri": quote(diagnostic.file)}, "region": {"startLine": diagnostic.line}}
    return {
        "ruleId": diagnostic.code,
        "level": diagnostic.severity,
        "message": {"text": _text(diagnostic)},
        "locations": [{"physicalLocation": location}],
    }


def _text(diagnostic: Diagnostic) -> str:
    return f"{diagnostic.message}\n{diagnostic.hint}".strip()
