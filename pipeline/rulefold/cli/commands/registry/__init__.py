"""`rulefold registry`: the commands that administer a registry, and those that talk to one."""

import click

from rulefold.cli.commands.registry import admin, copies, documents, login, proposals

command = click.Group(
    "registry",
    [*admin.COMMANDS, *copies.COMMANDS, *documents.COMMANDS, *login.COMMANDS, *proposals.COMMANDS],
    help="One shared, versioned source of rules for a team. Client commands read their token from RULEFOLD_TOKEN.",
)
