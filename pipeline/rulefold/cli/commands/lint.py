from collections import Counter
from collections.abc import Sequence
from typing import get_args

import click
from msgspec.structs import replace

from rulefold.base.diagnostics import Diagnostic
from rulefold.base.settings import LintLevel, Settings
from rulefold.base.text import plural
from rulefold.cli.options import with_settings
from rulefold.cli.output import finish, reporting

_SHOWN_OF_EACH_CODE = 3


def _levels(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    """The `--level` flags, by code. The last one for a code wins."""
    chosen = {}
    for pair in pairs:
        code, _, level = pair.partition("=")
        chosen[code] = level.lower()
    known = get_args(LintLevel)
    if any(level not in known for level in chosen.values()):
        raise click.BadParameter(f"write CODE=LEVEL, with one of {', '.join(known)}.")
    return chosen


@click.command("lint")
@click.option(
    "--level",
    "chosen",
    multiple=True,
    callback=_levels,
    metavar="CODE=LEVEL",
    help="Set a code to error, warning, note or off. Repeatable.",
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--all", "show_all", is_flag=True, help="In text, list every repeat of a code.")
@reporting("sarif", "github")
@with_settings("skills", "out", "tokenizer")
def command(settings: Settings, chosen: dict[str, LintLevel], strict: bool, show_all: bool, output: str) -> None:
    """Check the sources for what would serve an agent badly."""
    from rulefold.reports.lint.run import lint_project

    found = lint_project(settings, chosen, strict)

    counts = Counter(diagnostic.severity for diagnostic in found)
    summary = ", ".join(plural(count, severity) for severity, count in sorted(counts.items())) or "No problems"
    if output == "text" and not show_all:
        found, hidden = _without_repeats(found)
        summary += "".join(f"; {count:,} more {code} with --all" for code, count in hidden.items())
    finish(output, found, f"{summary}.")


def _without_repeats(found: Sequence[Diagnostic]) -> tuple[list[Diagnostic], Counter[str]]:
    """The diagnostics to show, and how many of each code are left out.

    A hundred lines of one kind would bury the one that matters. Errors are always shown, and a hint only once.
    """
    seen: Counter[str] = Counter()
    shown = []
    for diagnostic in found:
        seen[diagnostic.code] += 1
        if seen[diagnostic.code] == 1:
            shown.append(diagnostic)
        elif seen[diagnostic.code] <= _SHOWN_OF_EACH_CODE or diagnostic.severity == "error":
            shown.append(replace(diagnostic, hint=""))
    return shown, seen - Counter(diagnostic.code for diagnostic in shown)
