"""Token changes between two builds, as Markdown for a pull request."""

from collections.abc import Iterator

from msgspec import Struct

from rulefold.model.build import Build
from rulefold.model.manifest import layer_sizes
from rulefold.reports.measure.files import table_cell
from rulefold.reports.measure.report import TokenReport

_RULES_SHOWN = 20


class TokenChange(Struct, frozen=True):
    name: str
    before: float
    after: float


def token_changes(old: tuple[Build, TokenReport] | None, new: tuple[Build, TokenReport]) -> list[TokenChange]:
    """Every layer and summary figure, then the rules whose page changed most."""
    before, after = dict(_totals(*old)) if old else {}, dict(_totals(*new))
    was, now = _rules(old[0]) if old else {}, _rules(new[0])
    changed = [TokenChange(ref, was.get(ref, 0), now.get(ref, 0)) for ref in was | now if was.get(ref) != now.get(ref)]
    totals = [TokenChange(name, before.get(name, 0), after.get(name, 0)) for name in after | before]
    return totals + sorted(changed, key=lambda change: -abs(change.after - change.before))[:_RULES_SHOWN]


def changes_table(changes: list[TokenChange], revision: str) -> str:
    rows = [
        f"| {table_cell(c.name)} | {c.before:,.0f} | {c.after:,.0f} | {c.after - c.before:+,.0f} |" for c in changes
    ]
    return "\n".join([f"| Tokens | {table_cell(revision)} | Now | Change |", "|---|--:|--:|--:|", *rows])


def _totals(build: Build, report: TokenReport) -> Iterator[tuple[str, float]]:
    yield from (
        (size.layer, size.tokens) for size in layer_sizes(build.manifest, build.catalog) if size.layer != "other"
    )
    if report.summary:
        yield "median task", report.summary.median_tokens
        yield "largest task", report.summary.largest_tokens


def _rules(build: Build) -> dict[str, int]:
    return {entry.ref: build.manifest.files[entry.page()].tokens for entry in build.catalog}
