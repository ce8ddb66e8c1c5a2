"""How `add`, `update` and `remove` show what they did."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import indent

from msgspec.structs import replace

from rulefold.adoption.upstream.costs import RULES_IN_A_TASK
from rulefold.adoption.upstream.review import SkillReview
from rulefold.adoption.upstream.rule_changes import ChangedNames
from rulefold.adoption.upstream.run import SourceMove, UpstreamResult
from rulefold.base.diagnostics import Diagnostic
from rulefold.base.likeness import first_difference
from rulefold.base.text import one_line, printable
from rulefold.cli.output import finish, table
from rulefold.model.layout import UPSTREAM_COPIES
from rulefold.project.fetching.names import listed
from rulefold.reports.audit.findings import Finding, Passage

_FINDINGS_SHOWN = 8  # for each skill
_WARNINGS_SHOWN = 10  # of each kind
_NAMES_SHOWN = 20
_PASSAGE_CHARS = 200
_CHARS_BEFORE_A_CHANGE = 80


def finish_change(result: UpstreamResult, output: str) -> None:
    lines = [_move(move) for move in result.sources]
    for review in result.skills:
        lines += _review(review)
    lines += _costs([review for review in result.skills if review.status == "added"])
    lines += _hazards(result.skills)

    if any(review.status == "updated" and not review.diff for review in result.skills):
        way = f"`git diff {UPSTREAM_COPIES}`" if result.was_stored else "`--diff`"
        lines += ["", f"The audit sees only what prose has lost, not new text or code. {way} shows every line."]
    if any(not move.before and move.after and os.path.isabs(move.after.url) for move in result.sources):
        lines += ["", "The source is a path on this machine. Teammates can build from the copies, but not update them."]
    has_failed = any(found.severity == "error" for found in result.diagnostics)
    if has_failed or (result.skills and not result.was_stored):
        lines += ["", "Nothing was written."]
    elif result.skills:
        lines += ["", "Run `rulefold sync` to pass this on to your agents."]
    else:
        lines.append("No skill differs from its copy.")
    text = printable("\n".join(lines).strip("\n"))
    diagnostics = _abridged(result.diagnostics) if output == "text" else result.diagnostics
    finish(output, diagnostics, text, written=result.was_stored, sources=result.sources, skills=result.skills)


def _abridged(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """A large collection may have the same warning hundreds of times. Every error is kept."""
    totals = Counter(found.code for found in diagnostics if found.severity != "error")
    seen: Counter[str] = Counter()
    shown = []
    for found in diagnostics:
        if found.severity != "error":
            seen[found.code] += 1
        more = totals[found.code] - _WARNINGS_SHOWN
        if found.severity == "error" or seen[found.code] < _WARNINGS_SHOWN or more <= 0:
            shown.append(found)
        elif seen[found.code] == _WARNINGS_SHOWN:
            shown.append(replace(found, message=f"{found.message} (and {more:,} more; --format json lists them)"))
    return shown


def _move(move: SourceMove) -> str:
    if not move.after:
        return f"Without {move.before}:"
    if move.before and move.before.version != move.after.version:
        return f"{move.after.url}, from {move.before.version or 'its files'} to {move.after.version or 'its files'}:"
    return f"{move.after}:"


def _review(review: SkillReview) -> Iterator[str]:
    if review.status == "removed":
        yield f"  {review.name}: removed"
        return
    status = f"renamed from {review.former_name}" if review.former_name else review.status
    yield f"  {review.name}: {status}; {review.outcome.way if review.outcome else 'not built'}"
    yield from _names("rules", review.rules)
    yield from _names("files", review.files)
    if review.overridden:
        yield f"    check that your overrides still fit: {listed(review.overridden, _NAMES_SHOWN)}"
    yield from (f"    loading changed: {change}" for change in review.reach)
    before, after = review.costs_before, review.costs
    if before and after:
        start = _change(before.compiled.start, after.compiled.start)
        task = _change(before.compiled.task, after.compiled.task)
        yield f"    tokens: {start} at start; {task} for a task; {_change(before.whole, after.whole)} read whole"
    yield from _findings(review.findings)
    for change in review.replaced:
        yield f"    {change.ref} has changed, and you replace it with {change.replacement}:"
        yield indent(change.diff, "      ")
    if review.diff:
        yield indent(review.diff, "    ")


def _names(kind: str, changes: ChangedNames) -> Iterator[str]:
    renamed = [f"{renaming.old} to {renaming.new}" for renaming in changes.renamed]
    groups = {"added": changes.added, "removed": changes.removed, "renamed": renamed, "changed": changes.changed}
    return (f"    {kind} {verb}: {listed(names, _NAMES_SHOWN)}" for verb, names in groups.items() if names)


def _change(before: int, after: int) -> str:
    return f"{after:,}" if before == after else f"{before:,} to {after:,} ({after - before:+,})"


def _findings(findings: Sequence[Finding]) -> Iterator[str]:
    losses_first = sorted(findings, key=lambda finding: not finding.is_loss)
    for finding in losses_first[:_FINDINGS_SHOWN]:
        yield f"    audit: {finding.kind}: {finding.message}"
        same = first_difference(one_line(finding.old.text), one_line(finding.new.text))
        yield from (_passage(passage, same) for passage in (finding.old, finding.new))
    if len(findings) > _FINDINGS_SHOWN:
        yield f"    audit: {len(findings) - _FINDINGS_SHOWN:,} more; --format json lists them"


def _passage(passage: Passage, first_change: int) -> str:
    """A long passage is cut to the part in which it starts to differ."""
    text = one_line(passage.text) or "(gone)"
    if len(text) > _PASSAGE_CHARS and first_change > _CHARS_BEFORE_A_CHANGE:
        text = f"…{text[first_change - _CHARS_BEFORE_A_CHANGE :]}"
    if len(text) > _PASSAGE_CHARS:
        text = f"{text[:_PASSAGE_CHARS]}…"
    return f"      {passage.file}:{passage.line}: {text}"


def _costs(added: Sequence[SkillReview]) -> Iterator[str]:
    rows: list[tuple[object, ...]] = []
    for review in added:
        costs = review.costs
        if costs and review.outcome and review.outcome.compiled:
            rows.append((f"{review.name}, upstream", costs.upstream.start, costs.upstream.task, costs.whole))
            rows.append((f"{review.name}, compiled", costs.compiled.start, costs.compiled.task, "-"))
        elif costs:
            rows.append((review.name, costs.upstream.start, costs.upstream.task, costs.whole))
    if rows:
        yield ""
        yield table(("tokens", "at start", "for a task", "read whole"), rows)
        yield f"A task is computed: the SKILL.md and, of a rulebook, any index and {RULES_IN_A_TASK} average rules."
    if any(review.outcome and review.outcome.compiled for review in added):
        yield "Upstream, an agent that cannot pick the right rules by their names reads more, up to the whole."


def _hazards(reviews: Sequence[SkillReview]) -> Iterator[str]:
    if any(review.hazards or review.intrusions for review in reviews):
        yield ""
        yield "Read these before an agent uses them. rulefold has run none of them."
    for review in reviews:
        for found in review.hazards:
            hazard = found.hazard
            yield f"  {review.name}/{hazard.file}:{hazard.line}: {found.change} {hazard.kind}: {hazard.detail}"
        yield from (f"  {intrusion.ref} {intrusion.what}" for intrusion in review.intrusions)
