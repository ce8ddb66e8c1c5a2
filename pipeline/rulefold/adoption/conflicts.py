"""Keep an unresolved git merge out of the rule files that are made from a text."""

from rulefold.base.diagnostics import Position, Report, RulefoldError
from rulefold.markdown.conflicts import find_conflicts


def refuse_conflicts(text: str, at: Position, report: Report) -> None:
    """Fail at a conflict, before its markers are misread as something else. One that may be an example is reported."""
    conflicts = find_conflicts(text, at)
    if any(conflict.severity == "error" for conflict in conflicts):
        raise RulefoldError(conflicts)
    report.extend(conflicts)
