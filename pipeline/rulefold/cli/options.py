"""Flags that several commands share: those that take the place of a setting, and `--agent`."""

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, get_args

import click
from msgspec.structs import replace

from rulefold.base.diagnostics import Position, RulefoldError
from rulefold.base.impact import LEVELS, Impact
from rulefold.base.settings import Settings, Tokenizer, load_settings, with_skills
from rulefold.cli.output import Command
from rulefold.cli.paths import PATH_AS_TEXT
from rulefold.model.agents import AGENTS, AUTO, agent_name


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
        help="Rules at or above this impact are read with their examples. "
        "[default: HIGH, or the level of the build that the command reads]",
    ),
    "tokenizer": click.option(
        "--tokenizer",
        type=click.Choice(get_args(Tokenizer)),
        help="Count with the shipped vocabulary, or let tiktoken download it. [default: embedded]",
    ),
}
ALL_SETTINGS = tuple(_SETTING_FLAGS)


def with_settings(*flags: str) -> Callable[[Command], Command]:
    """Give a command these flags, and pass it `settings`: rulefold.toml with the flags laid over it."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**options: Any) -> Any:
            values = {flag: options.pop(flag) for flag in flags}
            return command(settings=settings_with(values), **options)

        for flag in reversed(flags):
            _SETTING_FLAGS[flag](run)
        return run

    return decorate


def settings_with(flags: Mapping[str, Any]) -> Settings:
    """What rulefold.toml says now, with those of these flags that were given laid over it."""
    given = {flag: value for flag, value in flags.items() if flag in ALL_SETTINGS and value is not None}
    settings = with_skills(load_settings(), given.pop("skills")) if "skills" in given else load_settings()
    return replace(settings, **given)


def agent_names(written: Sequence[str], known: Collection[str] = AGENTS, keeps_auto: bool = False) -> tuple[str, ...]:
    """The usual names for the values of `--agent`. Unless it is kept, `auto` gives none, which means those in use."""
    names: list[str] = []
    for value in (value for values in written for value in values.split(",")):
        if value.strip().lower() == "all":
            names += known
        elif value.strip().lower() == AUTO:
            names += [AUTO] if keeps_auto else []
        else:
            try:
                names.append(agent_name(value, Position(""), known))
            except RulefoldError as error:
                raise click.BadParameter(error.diagnostics[0].message, param_hint="'--agent'") from None
    return tuple(names)


_AGENTS_HELP = f"{', '.join(AGENTS)}; all; or auto, for those in use. Repeatable."
agents_option = click.option(
    "--agent",
    "agents",
    multiple=True,
    callback=lambda _context, _option, written: agent_names(written),
    metavar="NAME",
    help=_AGENTS_HELP,
)
any_agents_option = click.option("--agent", "agents", multiple=True, metavar="NAME", help=_AGENTS_HELP)
"""For a command that also takes the agents that the settings describe, and so calls `agent_names` itself."""
