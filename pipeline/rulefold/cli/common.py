"""What every command shares: settings and their flags, output, and the one handler for failures."""

import functools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import click
from msgspec.structs import replace

from rulefold.agents.known import AGENTS, agent_name
from rulefold.cli import annotations
from rulefold.diagnostics import Diagnostic, Position, RulefoldError, failure
from rulefold.formats import dump_json
from rulefold.impact import LEVELS, Impact
from rulefold.settings import Tokenizer, load_settings

Command = Callable[..., Any]

_SETTING_FLAGS = {
    "skills": click.option("--skills", metavar="DIR", help="A folder of skills, or one skill. [default: skills]"),
    "out": click.option("--out", metavar="DIR", help="The folder of generated layers. [default: build]"),
    "expand": click.option(
        "--expand",
        type=click.Choice([level.value for level in LEVELS], case_sensitive=False),
        metavar="LEVEL",
        callback=lambda _context, _option, value: value and Impact(value),
        help="Rules at or above this impact are read in full. [default: HIGH, or that of the build being read]",
    ),
    "tokenizer": click.option(
        "--tokenizer", type=click.Choice(get_args(Tokenizer)), help="The token engine. [default: embedded]"
    ),
}
ALL_SETTINGS = tuple(_SETTING_FLAGS)

project_option = click.option(
    "--project", "root", default=".", type=click.Path(path_type=Path), metavar="DIR", help="The project. [default: .]"
)


def _agent_names(_context: click.Context, _option: click.Parameter, written: tuple[str, ...]) -> tuple[str, ...]:
    names = [name for item in written for name in (AGENTS if item.lower() == "all" else item.split(","))]
    try:
        return tuple(agent_name(name, Position("")) for name in names)
    except RulefoldError as error:
        raise click.BadParameter(error.diagnostics[0].message) from None


agents_option = click.option(
    "--agent", "agents", multiple=True, callback=_agent_names, metavar="NAME", help=f"{', '.join(AGENTS)}. Repeatable."
)


def with_settings(*flags: str) -> Callable[[Command], Command]:
    """Give a command these flags, and pass it `settings`: rulefold.toml with the flags laid over it."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**options: Any) -> Any:
            given = {flag: value for flag in flags if (value := options.pop(flag)) is not None}
            return command(settings=replace(load_settings(), **given), **options)

        for flag in reversed(flags):
            _SETTING_FLAGS[flag](run)
        return run

    return decorate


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
                file = str(error.filename or ".")
                finish(output, [Diagnostic("io-error", "error", file, 1, error.strerror or str(error))])

        return run

    return decorate


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        hint = f"Install rulefold with its `{extra}` extra: rulefold[{extra}]."
        raise failure("missing-extra", Position("rulefold"), f"this command needs `{error.name}`", hint) from None


def finish(output: str, diagnostics: Sequence[Diagnostic] = (), text: str = "", **data: object) -> None:
    """Show a command's result, and exit 1 if a diagnostic is an error."""
    if not show(output, diagnostics, text, **data):
        sys.exit(1)


def show(output: str, diagnostics: Sequence[Diagnostic] = (), text: str = "", **data: object) -> bool:
    """As `text`, or as `data` in JSON. True when no diagnostic is an error."""
    ok = all(found.severity != "error" for found in diagnostics)
    if output == "json":
        click.echo(dump_json({"ok": ok, "diagnostics": diagnostics, **data}), nl=False)
    elif output in ("sarif", "github"):
        click.echo(getattr(annotations, output)(diagnostics), nl=False)
    else:
        for found in diagnostics:
            click.echo(str(found), err=True)
        if text:
            click.echo(text)
    return ok


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Columns for a terminal: the first to the left, the others to the right."""
    cells = [list(header), *([f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells)
    return "\n".join(line.rstrip() for line in lines)
