"""A review as an agent or a person reads it."""

from collections.abc import Sequence
from dataclasses import replace

from rulefold.base.code.silencing import HOW_TO_SILENCE
from rulefold.base.text import one_line, printable
from rulefold.markdown.templates import render
from rulefold.selection.library import Library
from rulefold.selection.pack import Pack, pack
from rulefold.selection.review.findings import Review

_LISTED_VIOLATIONS = 100


def review_text(library: Library, found: Review, unread: Pack | None = None, command: str = "rulefold ") -> str:
    """The findings, followed by the `unread` rules. `command` comes before a next step; an MCP tool has none."""
    findings = render(
        "rulefold.selection",
        "review",
        found=found,
        listed=found.violations[:_LISTED_VIOLATIONS],
        entries=library.catalog.rules,
        how_to_silence=HOW_TO_SILENCE,
        one_line=one_line,
        is_printing=unread is not None,
        command=command,
    )
    text = printable(findings)  # it quotes the change
    return f"{text}\n{unread.text(command)}" if unread and unread.rules else text


def unread_rules(library: Library, found: Review, read: Sequence[str] = ()) -> Pack:
    """The rules of a review, less those that were `read`. What a pack of those brought along counts as read too."""
    known = set(pack(library, read).selection.rules)
    named = [*(rule.ref for rule in found.rules), *found.on_completion]
    whole = pack(library, named)
    unread = [rule for rule in whole.rules if rule.entry.ref not in known]
    return replace(whole, rules=unread, review=[], unscanned=[])
