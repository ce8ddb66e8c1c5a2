"""`rulefold mcp`: run the MCP server."""

import click

from rulefold.base.settings import Settings
from rulefold.cli.options import ALL_SETTINGS, with_settings
from rulefold.cli.output import needing_extra, reporting
from rulefold.cli.paths import workplace
from rulefold.cli.selecting import chosen_origin


@click.command("mcp")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, output: str) -> None:
    """Serve index, pack, review, suggest and verify as MCP tools, over standard input and output."""
    with needing_extra("mcp"):
        from rulefold.servers.mcp.server import serve
    from rulefold.servers.mcp.session import Session

    serve(Session(settings, chosen_origin(), workplace()))
