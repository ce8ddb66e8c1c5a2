"""Flags that several commands share: those that take the place of a setting, and `--agent`."""

import functools
from collections.abc import Callable
from typing import Any, get_args

import click
from msgspec.structs import replace

from rulefold.base.diagnostics import Position, RulefoldError
from rulefold.base.impact import LEVELS, Impact
from rulefold.base.settings import Tokenizer, load_settings
from rulefold.cli.output import Command
from rulefold.cli.paths import PATH_AS_TEXT
from rulefold.model.agents import AGENTS, agent_name


def _impact(_context: click.Context, _option: click.Parameter, written: str | None) -> Impact | None:
    return Impact(written) if written else None


_SETTING_FLAGS = {
    "skills": click.option(
        "--skills", type=PATH_AS_TEXT, metavar="DIR", help="A folder of skills, or one skill. [default: skills]"
    ),
    "out": click.option(
        "--out", type=PATH_AS_TEXT, metavar="DIR", help="The folder of generated layers. [default: build]"
    ),
    "expand": click.option(
        "--expand",
        type=click.Choice([level.value for level in LEVELS], case_sensitive=False),
        metavar="LEVEL",
        callback=_impact,
        help="Rules at or above this impact are read in full. [default: HIGH, or that of the build being read]",
    ),
    "tokenizer": click.option(
        "--tokenizer", type=click.Choice(get_args(Tokenizer)), help="The token engine. [default: embedded]"
    ),
}
ALL_SETTINGS = tuple(_SETTING_FLAGS)


def with_settings(*flags: str) -> Callable[[Command], Command]:
    """Give a command these flags, and pass it `settings`: rulefold.toml with the flags laid over it."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**options: Any) -> Any:
            values = {flag: options.pop(flag) for flag in flags}
            given = {flag: value for flag, value in values.items() if value is not None}
            return command(settings=replace(load_settings(), **given), **options)

        for flag in reversed(flags):
            _SETTING_FLAGS[flag](run)
        return run

    return decorate


def _agent_names(_context: click.Context, _option: click.Parameter, written: tuple[str, ...]) -> tuple[str, ...]:
    names: list[str] = []
    for value in written:
        names += AGENTS if value.lower() == "all" else value.split(",")
    try:
        return tuple(agent_name(name, Position("")) for name in names)
    except RulefoldError as error:
        raise click.BadParameter(error.diagnostics[0].message) from None


agents_option = click.option(
    "--agent", "agents", multiple=True, callback=_agent_names, metavar="NAME", help=f"{', '.join(AGENTS)}. Repeatable."
)
