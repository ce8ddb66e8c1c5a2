"""How severe each code is: by default, and after the settings and flags have had their say."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from rulefold.base.diagnostics import Diagnostic, Position, did_you_mean, failure
from rulefold.base.settings import FILE_NAME, LintLevel
from rulefold.reports.lint.checks import CHECKS

# Lint also shows the warnings and notes of the build and of the scenarios. Those listed here can be given a level.
_PASSED_ON: dict[str, LintLevel] = {
    "broken-link": "warning",
    "unclosed-fence": "warning",
    "misplaced-frontmatter": "warning",
    "fenced-file": "warning",
    "merge-conflict": "warning",
    "odd-character": "warning",
    "unknown-impact": "warning",
    "unknown-skill": "warning",
    "empty-scenario": "warning",
    "long-description": "warning",
    "rejected-header": "warning",
    "faulty-skill": "warning",
    "unused-override": "warning",
    "withdrawn-rule": "warning",
    "bad-pattern": "warning",
    "skipped-pattern": "warning",
    "not-installed": "off",
    "not-a-rule": "note",
    "not-a-skill": "note",
    "renamed-skill": "note",
    "kept-guide": "off",
}


def default_levels() -> dict[str, LintLevel]:
    """Every code that lint knows."""
    return {check.code: check.default_level for check in CHECKS} | _PASSED_ON


def levels_with(chosen: Mapping[str, LintLevel], strict: bool) -> dict[str, LintLevel]:
    """The level of every code, given those that the user chose. `strict` makes each warning an error."""
    levels = default_levels()
    for code, level in chosen.items():
        if code not in levels:
            raise failure("bad-value", Position(FILE_NAME), f"`{code}` is no lint code{did_you_mean(code, levels)}")
        levels[code] = level
    if strict:
        return {code: "error" if level == "warning" else level for code, level in levels.items()}
    return levels


def at_levels(found: Iterable[Diagnostic], levels: Mapping[str, LintLevel]) -> list[Diagnostic]:
    """The diagnostics that are not switched off, each at the level of its code."""
    kept = []
    for diagnostic in found:
        level = levels.get(diagnostic.code, diagnostic.severity)
        if level != "off":
            kept.append(replace(diagnostic, severity=level))
    return kept
