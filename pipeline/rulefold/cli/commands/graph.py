"""`rulefold graph`: print the routing graph."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from rulefold.base.settings import Settings
from rulefold.cli.output import finish, reporting
from rulefold.cli.selecting import with_library

if TYPE_CHECKING:
    from rulefold.selection.library import Library


@click.command("graph")
@click.argument("ref", required=False)
@click.option(
    "--depth",
    type=click.IntRange(0),
    default=1,
    show_default=True,
    metavar="N",
    help="How many edges to follow from REF.",
)
@reporting("mermaid", "dot")
@with_library
def command(library: "Library", settings: Settings, ref: str | None, depth: int, output: str) -> None:
    """Print the graph of the edges between rules, whole or around one rule. The default format is Mermaid."""
    from rulefold.reports.diagrams import routing_diagram

    diagram = routing_diagram(library, ref, depth)
    text = diagram.dot() if output == "dot" else diagram.mermaid()
    finish(output, text=text, nodes=diagram.rules, edges=[asdict(edge) for edge in diagram.edges])
