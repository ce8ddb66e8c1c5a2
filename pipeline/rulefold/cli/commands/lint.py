from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import click
from msgspec.structs import replace

from rulefold.base.diagnostics import Diagnostic
from rulefold.base.settings import LintLevel, Settings
from rulefold.base.text import plural
from rulefold.cli.options import with_settings
from rulefold.cli.output import finish, reporting

_SHOWN = 3


def _levels(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    chosen = {code: level.lower() for code, _, level in (pair.partition("=") for pair in pairs)}
    if not {*chosen.values()} <= {*get_args(LintLevel)}:
        raise click.BadParameter(f"write CODE=LEVEL, with one of {', '.join(get_args(LintLevel))}.")
    return chosen


@click.command("lint")
@click.option("--level", "chosen", multiple=True, callback=_levels, metavar="CODE=LEVEL", help="Repeatable.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--all", "show_all", is_flag=True, help="In text, list every repeat of a code.")
@reporting("sarif", "github")
@with_settings("skills", "out", "tokenizer")
def command(settings: Settings, chosen: dict[str, LintLevel], strict: bool, show_all: bool, output: str) -> None:
    """Check the sources for what would serve an agent badly."""
    from rulefold.base.diagnostics import Report
    from rulefold.project.builds import compile_project
    from rulefold.reports.lint.checks import lint
    from rulefold.reports.lint.levels import at_levels, levels_with
    from rulefold.reports.scenarios import parse_scenarios, scenario_files

    levels = levels_with(settings.lint.levels | chosen, strict)
    build = compile_project(settings)
    report = Report()
    scenarios = parse_scenarios(scenario_files(build.skills, Path(settings.measure.dir)), build.catalog, report)
    report.extend(lint(build, scenarios, settings).diagnostics)
    found = list(at_levels(report.diagnostics, levels))

    counts = Counter(item.severity for item in found)
    summary = ", ".join(plural(count, severity) for severity, count in sorted(counts.items())) or "No problems"
    if output == "text" and not show_all:
        found, hidden = _folded(found)
        summary += "".join(f"; {count:,} more {code} with --all" for code, count in hidden.items())
    finish(output, found, f"{summary}.")


def _folded(found: Sequence[Diagnostic]) -> tuple[list[Diagnostic], Counter[str]]:
    """A hundred lines of one kind would bury the one that matters."""
    seen: Counter[str] = Counter()
    shown = []
    for item in found:
        seen[item.code] += 1
        if seen[item.code] <= _SHOWN or item.severity == "error":
            shown.append(item if seen[item.code] == 1 else replace(item, hint=""))
    return shown, seen - Counter(item.code for item in shown)
