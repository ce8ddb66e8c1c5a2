"""What the registry's client commands share."""

import functools
from typing import Any

import click
from msgspec.structs import replace

from rulefold.base.settings import load_settings
from rulefold.cli.output import Command, reporting
from rulefold.project.registry.client import Client

message_option = click.option("--message", "-m", default="", metavar="TEXT", help="The reason for the change.")


def with_client(command: Command) -> Command:
    """Give a command `--url`, `--workspace` and `--format`, and pass it `client`."""

    @reporting()
    @click.option("--url", metavar="URL", help="The registry. [default: from the settings]")
    @click.option("--workspace", metavar="NAME", help="[default: from the settings]")
    @functools.wraps(command)
    def run(url: str | None, workspace: str | None, **options: Any) -> Any:
        settings = load_settings()
        registry = settings.registry
        registry = replace(registry, url=url or registry.url, workspace=workspace or registry.workspace)
        return command(client=Client.of(replace(settings, registry=registry)), **options)

    return run
