"""What the audit reports."""

import hashlib

from rulefold.base.diagnostics import Diagnostic, Position, Severity
from rulefold.base.formats import Record
from rulefold.base.text import one_line
from rulefold.reports.audit.statements import normalise

REWRITTEN = "rewritten"


class Passage(Record, frozen=True):
    file: str
    line: int
    text: str


class Finding(Record, frozen=True):
    id: str
    """Depends on the texts alone, so an accepted change stays accepted when it moves, and only that change."""
    kind: str
    message: str
    old: Passage
    new: Passage
    """For something that is gone, the place where it was, with no text."""

    @property
    def is_loss(self) -> bool:
        """A rewritten passage is only something that the audit cannot vouch for."""
        return self.kind != REWRITTEN

    def diagnostic(self, strict: bool = False) -> Diagnostic:
        severity: Severity = "error" if self.is_loss or strict else "warning"
        sides = "".join(
            f"\n  {name} {side.file}:{side.line}: {one_line(side.text) or '(gone)'}"
            for name, side in (("old", self.old), ("new", self.new))
        )
        return Diagnostic(self.kind, severity, self.new.file, self.new.line, f"{self.message} [{self.id}]{sides}")


def finding(kind: str, message: str, old: tuple[Position, str], new: tuple[Position, str]) -> Finding:
    digest = hashlib.sha256("\0".join([kind, normalise(old[1]), normalise(new[1])]).encode()).hexdigest()
    return Finding(digest[:12], kind, message, Passage(*old[0], old[1]), Passage(*new[0], new[1]))
