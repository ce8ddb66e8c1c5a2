"""What the audit reports."""

import hashlib
from collections.abc import Iterable

from rulefold.base.diagnostics import Diagnostic, Position, Severity
from rulefold.base.formats import Record
from rulefold.base.text import one_line
from rulefold.reports.audit.statements import Statement, normalise

REWRITTEN = "rewritten"
_ID_LENGTH = 12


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
        """Whether something was lost. A rewritten passage is only something that the audit cannot vouch for."""
        return self.kind != REWRITTEN

    def diagnostic(self, strict: bool = False) -> Diagnostic:
        """The finding as an error that shows both texts. A rewritten passage is a warning, unless `strict`."""
        severity: Severity = "error" if self.is_loss or strict else "warning"
        message = f"{self.message} [{self.id}]\n  old {_shown(self.old)}\n  new {_shown(self.new)}"
        return Diagnostic(self.kind, severity, self.new.file, self.new.line, message)


def finding(kind: str, message: str, old: Passage, new: Passage) -> Finding:
    """A finding, with the id that follows from its kind and its two texts."""
    identity = "\0".join([kind, normalise(old.text), normalise(new.text)])
    digest = hashlib.sha256(identity.encode()).hexdigest()
    return Finding(digest[:_ID_LENGTH], kind, message, old, new)


def passage_at(at: Position, text: str = "") -> Passage:
    return Passage(at.file, at.line, text)


def passage_of(statements: Iterable[Statement]) -> Passage:
    """Some statements as one passage, in the order in which they are written."""
    ordered = sorted(statements, key=lambda statement: statement.at)
    return passage_at(ordered[0].at, " ".join(statement.text for statement in ordered))


def _shown(passage: Passage) -> str:
    return f"{passage.file}:{passage.line}: {one_line(passage.text) or '(gone)'}"
