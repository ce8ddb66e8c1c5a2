"""A review as an agent or a person reads it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulefold.base.code.silencing import HOW_TO_SILENCE
from rulefold.base.text import one_line, page_of, printable
from rulefold.model.ref import RuleRef
from rulefold.selection.library import Library
from rulefold.selection.pack import Pack, pack
from rulefold.selection.review.findings import Review

_LISTED_VIOLATIONS = 100


def review_text(library: Library, found: Review, unread: Pack | None = None, command: str = "rulefold ") -> str:
    """The findings, followed by the `unread` rules. `command` comes before a next step; an MCP tool has none."""
    lines = [printable(line) for line in _rule_lines(library, found)]  # they quote the change
    if found.rules and unread is None:
        lines.append(f"Read those that are new to you with `{command}pack CODE…`, and check the change against each.")
    text = page_of([*lines, "", *map(printable, _violation_lines(found))])
    return f"{text}\n{unread.text(command)}" if unread and unread.rules else text


def _rule_lines(library: Library, found: Review) -> Iterator[str]:
    yield "Rules that the change triggers:" if found.rules else "The change triggers no rule."
    for rule in found.rules:
        code = library.catalog.rules[RuleRef(rule.ref)].code
        yield f"{code} {rule.ref}, {one_line(rule.file)}:{rule.line}: {rule.why}"
    if found.on_completion:
        yield f"On completion: {', '.join(found.on_completion)}"


def _violation_lines(found: Review) -> Iterator[str]:
    yield "Violations:" if found.violations else "No pattern finds a violation."
    for violation in found.violations[:_LISTED_VIOLATIONS]:
        yield f"{one_line(violation.file)}:{violation.line}: {violation.ref}: `{violation.found}`"
        yield f"  {violation.message}"
    if len(found.violations) > _LISTED_VIOLATIONS:
        yield f"And {len(found.violations) - _LISTED_VIOLATIONS} more."
    if found.violations:
        yield HOW_TO_SILENCE
    for violation in found.silenced:
        yield f"Silenced: {one_line(violation.file)}:{violation.line}: {violation.ref}: {violation.reason}"


def unread_rules(library: Library, found: Review, read: Sequence[str] = ()) -> Pack:
    """The rules of a review, less those that were `read`. What a pack of those brought along counts as read too."""
    known = set(pack(library, read).selection.rules)
    named = [*(rule.ref for rule in found.rules), *found.on_completion]
    whole = pack(library, named)
    unread = [rule for rule in whole.rules if rule.entry.ref not in known]
    return replace(whole, rules=unread, review=[], unscanned=[])
