"""`rulefold review`: name the rules that a change triggers, and the violations in it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.base import limits
from rulefold.base.diagnostics import Diagnostic
from rulefold.base.settings import Settings
from rulefold.cli.output import reporting, show, show_sarif
from rulefold.cli.paths import PATH, path_from_root, workplace
from rulefold.cli.selecting import with_library

if TYPE_CHECKING:
    from rulefold.cli.sarif import CodeDescription
    from rulefold.selection.library import Library
    from rulefold.selection.review.findings import Review

_STANDARD_INPUT = "-"
_FOR_CODE_HOSTS = ("sarif", "github")


@click.command("review")
@click.argument("revision", default="", metavar="[REV]")
@click.option("--staged", is_flag=True, help="Review what is staged for the next commit.")
@click.option("--diff", "diff_file", metavar="FILE", help="Review this diff; - is standard input.")
@click.option("--skill", "names", multiple=True, metavar="SKILL", help="Use only this skill's rules. Repeatable.")
@click.option("--print", "prints", is_flag=True, help="Also print the rules, as `pack` does.")
@click.option(
    "--read", multiple=True, metavar="CODES", help="Like --print, but leave out these rules, which you have read."
)
@click.option("--receipt", type=PATH, metavar="FILE", help="Write or update a receipt that is bound to this change.")
@reporting(*_FOR_CODE_HOSTS)
@with_library
def command(
    library: "Library",
    settings: Settings,
    revision: str,
    staged: bool,
    diff_file: str | None,
    names: tuple[str, ...],
    prints: bool,
    read: tuple[str, ...],
    receipt: Path | None,
    output: str,
) -> None:
    """Name the rules that a change triggers, and fail if a changed line breaks one.

    The change is all that differs from the last commit, new files included. With REV, it is all that differs since the
    branch left REV. A range such as main...HEAD names commits alone.
    """
    from rulefold.project.memos import StoredMemo
    from rulefold.selection.review.run import ChangeRequest, Reviewer
    from rulefold.selection.review.showing import review_text, unread_rules

    request = ChangeRequest(revision, staged, _read_diff(diff_file) if diff_file else None, diff_file or "")
    if request.contradiction:
        raise click.UsageError(f"{request.contradiction.capitalize()}.")
    if receipt and (names or not request.is_working_tree):
        raise click.UsageError("A receipt is about the working tree and all skills.")

    if receipt:
        from rulefold.selection.receipt_files import change_for_receipt, write_bound_receipt
        from rulefold.selection.review.receipt_check import HOW_TO_JUDGE

    with StoredMemo("review", ".").for_one_run():  # globs and patterns take longer to prepare than to match
        reviewer = Reviewer.of(library, settings)
        change = change_for_receipt(receipt, reviewer, request) if receipt else reviewer.read(request)
        found = reviewer.review(change, names)
    unread = unread_rules(library, found, read) if prints or read else None
    text = review_text(library, found, unread).rstrip()
    if receipt:
        write_bound_receipt(receipt, reviewer, change, found, read)
        text += f"\n\nWrote {workplace().as_typed(str(receipt))}. {HOW_TO_JUDGE} Then run `rulefold verify` on it."

    diagnostics = _annotations(found, output, reviewer.git.prefix()) if output in _FOR_CODE_HOSTS else found.diagnostics
    if output == "sarif":
        show_sarif(diagnostics, _described_rules(library, found))
    else:
        show(
            output,
            diagnostics,
            text,
            ok=not found.violations,
            rules=[{"ref": rule.ref, "file": rule.file, "line": rule.line, "why": rule.why} for rule in found.rules],
            violations=found.violations,
            silenced=found.silenced,
            onCompletion=found.on_completion,
            texts={str(rule.entry.ref): rule.text for rule in unread.rules} if unread else {},
        )
    if found.violations:
        sys.exit(1)


def _read_diff(typed: str) -> bytes:
    """One byte past the limit is enough to refuse it."""
    with click.open_file(typed if typed == _STANDARD_INPUT else path_from_root(typed), "rb") as file:
        data: bytes = file.read(limits.DIFF_BYTES + 1)
    return data


def _annotations(found: "Review", output: str, prefix: str) -> list[Diagnostic]:
    """Findings as diagnostics, with the rule as their code, and files named from the top of the repository."""
    shown = list(found.diagnostics)
    for one in found.violations:
        shown.append(Diagnostic(one.ref, "error", prefix + one.file, one.line, f"`{one.found}`: {one.message}"))
    if output == "sarif":  # each result opens an alert
        return shown
    broken = {violation.ref for violation in found.violations}
    for rule in found.rules:
        if rule.ref not in broken:
            shown.append(Diagnostic(rule.ref, "note", prefix + rule.file, rule.line, f"This rule applies: {rule.why}"))
    return shown


def _described_rules(library: "Library", found: "Review") -> dict[str, "CodeDescription"]:
    """Each broken rule by its ref, in words that do not depend on which of its patterns matched."""
    from rulefold.cli.sarif import CodeDescription

    broken = {violation.ref for violation in found.violations}
    described = {}
    for entry in library.catalog:
        if entry.ref in broken:
            advice = [pattern.instead for pattern in entry.violated_by if pattern.instead]
            advice.append(f"Read the rule with `rulefold pack {entry.ref} --full`.")
            detail = f"Applies when: {entry.applies_when}"
            described[str(entry.ref)] = CodeDescription(entry.title, "\n".join(dict.fromkeys(advice)), detail)
    return described
