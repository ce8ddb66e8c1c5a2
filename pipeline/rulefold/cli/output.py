"""How a command shows its result or its failure: as text, as JSON, or for a code host."""

import functools
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from rulefold.base.diagnostics import Diagnostic, Position, RulefoldError, failure, io_failure
from rulefold.base.formats import dump_json
from rulefold.base.text import printable
from rulefold.cli import annotations

if TYPE_CHECKING:
    from rulefold.cli.sarif import CodeDescription

Command = Callable[..., Any]


def reporting(*other_formats: str) -> Callable[[Command], Command]:
    """Give a command `--format`, passed as `output`, and show its failures in that format."""

    def decorate(command: Command) -> Command:
        @click.option("--format", "output", type=click.Choice(["text", "json", *other_formats]), default="text")
        @functools.wraps(command)
        def run(output: str, **options: Any) -> None:
            try:
                command(output=output, **options)
            except RulefoldError as error:
                finish(output, error.diagnostics)
            except BrokenPipeError:
                raise  # click ends quietly
            except OSError as error:
                finish(output, io_failure(error).diagnostics)

        return run

    return decorate


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around an import: say which optional part of rulefold would bring the missing module."""
    try:
        yield
    except ModuleNotFoundError as error:
        hint = f'Install rulefold[{extra}] from a clone, as with `uv tool install ".[{extra}]"`.'
        raise failure("missing-extra", Position("rulefold"), f"this command needs `{error.name}`", hint) from None


def finish(output: str, diagnostics: Sequence[Diagnostic] = (), text: str = "", **data: object) -> None:
    """Show a command's result, and exit with 1 if a diagnostic is an error."""
    show(output, diagnostics, text, **data)
    if not _is_ok(diagnostics):
        sys.exit(1)


def show(output: str, diagnostics: Sequence[Diagnostic] = (), text: str = "", **data: object) -> None:
    """Print the diagnostics, with `text` for people or with `data` in JSON."""
    if output == "json":
        click.echo(dump_json({"ok": _is_ok(diagnostics), "diagnostics": diagnostics, **data}), nl=False)
    elif output == "sarif":
        show_sarif(diagnostics, other_codes={})
    elif output == "github":
        click.echo(annotations.github(diagnostics), nl=False)
    else:
        for diagnostic in diagnostics:
            click.echo(printable(str(diagnostic)), err=True)  # it may quote other people's files
        if text:
            click.echo(text)


def show_sarif(diagnostics: Sequence[Diagnostic], other_codes: Mapping[str, "CodeDescription"]) -> None:
    """Print a SARIF log. `other_codes` describes the codes that are not rulefold's own."""
    from rulefold.cli.sarif import sarif_log

    click.echo(sarif_log(diagnostics, other_codes), nl=False)


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Columns for a terminal: the first to the left, the others to the right."""
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for first, *others in cells:
        padded = [cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True)]
        lines.append("  ".join([first.ljust(widths[0]), *padded]).rstrip())
    return "\n".join(lines)


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)


def _is_ok(diagnostics: Sequence[Diagnostic]) -> bool:
    return all(diagnostic.severity != "error" for diagnostic in diagnostics)
