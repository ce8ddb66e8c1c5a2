"""Each code's level, and how settings and rules change it."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from rulefold.base.diagnostics import Diagnostic, Position, did_you_mean, failure
from rulefold.base.settings import FILE_NAME, LintLevel

DEFAULTS: dict[str, LintLevel] = {
    "missing-condition": "warning",
    "long-condition": "warning",
    "similar-conditions": "warning",
    "no-alternative": "warning",
    "broken-link": "warning",
    "unclosed-fence": "warning",
    "unexpected-rule": "note",
    "over-budget": "warning",
    "retired-value": "error",
    # The build's and the scenarios' other warnings and notes.
    "unknown-impact": "warning",
    "unknown-skill": "warning",
    "empty-scenario": "warning",
    "not-a-rule": "note",
    "not-a-skill": "note",
    "renamed-skill": "note",
    "kept-guide": "off",
}


def levels_with(chosen: Mapping[str, LintLevel], strict: bool) -> dict[str, LintLevel]:
    for code in chosen:
        if code not in DEFAULTS:
            raise failure("bad-value", Position(FILE_NAME), f"`{code}` is no lint code{did_you_mean(code, DEFAULTS)}")
    return {code: "error" if strict and level == "warning" else level for code, level in {**DEFAULTS, **chosen}.items()}


def at_levels(found: Iterable[Diagnostic], levels: Mapping[str, LintLevel]) -> Iterator[Diagnostic]:
    for diagnostic in found:
        level = levels.get(diagnostic.code, diagnostic.severity)
        if level != "off":
            yield replace(diagnostic, severity=level)
