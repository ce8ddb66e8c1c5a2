"""What the commands that select rules share."""

import functools
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from rulefold.base.settings import Settings
from rulefold.cli.options import ALL_SETTINGS, with_settings
from rulefold.cli.output import Command

if TYPE_CHECKING:
    from rulefold.selection.opening import Origin


def with_library(command: Command) -> Command:
    """Give a command the flags that say where rules are, and pass it `settings` and those rules as `library`."""

    @functools.wraps(command)
    def run(settings: Settings, **options: Any) -> Any:
        from rulefold.selection.opening import open_library

        library = open_library(settings, chosen_origin())
        if library.notice:
            click.echo(f"rulefold: {library.notice}", err=True)
        return command(library=library, settings=settings, **options)

    return with_settings(*ALL_SETTINGS)(run)


def chosen_origin() -> "Origin":
    """Where the running command is to read rules from. Naming the sources, or a build, means those."""
    if _is_given("skills"):
        return "sources"
    if _is_given("out"):
        return "build"
    return "any"


def _is_given(flag: str) -> bool:
    return click.get_current_context().get_parameter_source(flag) is not ParameterSource.DEFAULT
