"""Commands that store this machine's token, for programs that do not see RULEFOLD_TOKEN."""

import sys
from dataclasses import replace

import click

from rulefold.base.diagnostics import Position, failure
from rulefold.cli.commands.registry.connecting import with_client
from rulefold.cli.output import finish
from rulefold.project.registry import tokens
from rulefold.project.registry.client import Client


@click.command("login")
@with_client
def login(client: Client, output: str) -> None:
    """Store a token for this registry, which is used when RULEFOLD_TOKEN is not set.

    It is asked for, or read from standard input. Agents can read it, so one that can approve is refused.
    """
    typed = click.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    token = typed.removeprefix("\ufeff").strip()
    if not token:
        raise failure("no-access", Position("standard input"), "there is no token here")
    holder = replace(client, token=token).me()
    if holder["canApprove"]:
        message = "this token can approve, and any agent on this machine could use a stored one"
        raise failure("no-access", Position(client.url), message, "Store one with the role `read` or `propose`.")
    file = tokens.store_token(client.url, token)
    finish(output, text=f"The token of {holder['name']} ({holder['role']}) is stored in {file}.", file=file)


@click.command("logout")
@with_client
def logout(client: Client, output: str) -> None:
    """Delete the token that `login` stored for this registry."""
    was_there = tokens.forget_token(client.url)
    finish(output, text="The stored token is deleted." if was_there else "No token was stored.", deleted=was_there)


COMMANDS = (login, logout)
