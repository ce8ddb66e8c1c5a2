"""Diagnostics in the forms that code hosts show beside a diff."""

from collections.abc import Sequence
from urllib.parse import quote

from rulefold.diagnostics import Diagnostic
from rulefold.formats import dump_json


def sarif(diagnostics: Sequence[Diagnostic]) -> str:
    results = [
        {
            "ruleId": found.code,
            "level": found.severity,
            "message": {"text": _text(found)},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(found.file)},
                        "region": {"startLine": found.line},
                    }
                }
            ],
        }
        for found in diagnostics
    ]
    driver = {"name": "rulefold", "rules": [{"id": code} for code in sorted({found.code for found in diagnostics})]}
    run = {"tool": {"driver": driver}, "results": results}
    return dump_json(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    ).decode()


def github(diagnostics: Sequence[Diagnostic]) -> str:
    """Workflow commands. Escaping keeps a rule's text from starting a command of its own."""
    data = str.maketrans({char: f"%{ord(char):02X}" for char in "%\r\n"})
    value = str.maketrans({char: f"%{ord(char):02X}" for char in "%\r\n:,"})
    return "".join(
        f"::{'notice' if found.severity == 'note' else found.severity} "
        f"file={found.file.translate(value)},line={found.line},title={found.code}::{_text(found).translate(data)}\n"
        for found in diagnostics
    )


def _text(found: Diagnostic) -> str:
    return f"{found.message}\n{found.hint}".strip()
