"""What an import did."""

from collections import Counter
from dataclasses import dataclass, field

from rulefold.base.diagnostics import Diagnostic
from rulefold.history.importing.lines import SkipReason


@dataclass
class ImportCounts:
    """All of these are of one run, and so count nothing in a file that has not changed since the last."""

    found: int = 0
    """The files that may be transcripts, changed or not."""
    transcripts: int = 0
    """The files that were read."""
    conversations: set[int] = field(default_factory=set)
    """Those that have new steps."""
    turns: int = 0
    shortened: int = 0
    forgotten: int = 0
    """The turns that were left out, since the user has had them forgotten."""
    skipped: Counter[SkipReason] = field(default_factory=Counter)
    other_projects: Counter[str] = field(default_factory=Counter)
    """By the folder in which they ran: the transcripts that were left out."""
    not_transcripts: int = 0
    warnings: list[Diagnostic] = field(default_factory=list)
