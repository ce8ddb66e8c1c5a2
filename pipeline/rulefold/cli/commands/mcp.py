import click

from rulefold.cli.common import ALL_SETTINGS, needing_extra, reporting, with_settings
from rulefold.cli.selecting import chosen_origin
from rulefold.settings import Settings


@click.command("mcp")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, output: str) -> None:
    """Serve index, pack, suggest and verify as MCP tools, over standard input and output."""
    with needing_extra("mcp"):
        from rulefold.mcp.server import serve
    from rulefold.mcp.tools import Session

    serve(Session(settings, chosen_origin()))
