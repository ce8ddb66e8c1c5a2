"""Diagnostics as a SARIF log, with the three texts for each rule that GitHub's code scanning requires."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from rulefold.base.diagnostics import Diagnostic
from rulefold.base.formats import dump_json
from rulefold.cli.codes import codes_by_subject

# GitHub takes 1,024 characters in a description, and its older servers 1,000.
_LONGEST_DESCRIPTION = 1000
_BETWEEN_SENTENCES = re.compile(r"(?<=\.) ")


class CodeDescription(NamedTuple):
    """What a code means, wherever it is found."""

    summary: str
    advice: str
    detail: str = ""
    """What the full description adds to the summary. Without it, that is the advice."""


def our_codes() -> dict[str, CodeDescription]:
    """The description of each of rulefold's own codes. The first sentence of its cause is the summary."""
    described = {}
    for codes in codes_by_subject().values():
        for code, explanation in codes.items():
            summary, *more = _BETWEEN_SENTENCES.split(explanation.cause)
            described[code] = CodeDescription(summary, explanation.repair, " ".join([*more, explanation.repair]))
    return described


def sarif_log(diagnostics: Sequence[Diagnostic], other_codes: Mapping[str, CodeDescription]) -> bytes:
    """A SARIF 2.1.0 log. `other_codes` describes those that are not rulefold's, such as the refs of a team's rules."""
    known = {**our_codes(), **other_codes}
    described: dict[str, CodeDescription] = {}
    for diagnostic in diagnostics:
        # A test finds each code that the table lacks. Should one slip through, the log is still complete.
        in_its_own_words = CodeDescription(diagnostic.message, diagnostic.hint or diagnostic.message)
        described.setdefault(diagnostic.code, known.get(diagnostic.code, in_its_own_words))
    run = {
        "tool": {"driver": {"name": "rulefold", "rules": [_rule(code, described[code]) for code in sorted(described)]}},
        "results": [_result(diagnostic) for diagnostic in diagnostics],
    }
    return dump_json({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _rule(code: str, description: CodeDescription) -> dict[str, object]:
    full = f"{description.summary}\n{description.detail or description.advice}"
    return {
        "id": code,
        "shortDescription": {"text": description.summary[:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": full[:_LONGEST_DESCRIPTION]},
        "help": {"text": description.advice},
    }


def _result(diagnostic: Diagnostic) -> dict[str, object]:
    location = {"artifactLocation": {"uri": quote(diagnostic.file)}, "region": {"startLine": diagnostic.line}}
    return {
        "ruleId": diagnostic.code,
        "level": diagnostic.severity,
        "message": {"text": f"{diagnostic.message}\n{diagnostic.hint}".strip()},
        "locations": [{"physicalLocation": location}],
    }
