"""`rulefold schema`: print a JSON Schema."""

import click

from rulefold.base.formats import dump_json

NAMES = ("settings", "frontmatter", "manifest", "receipt", "bound-receipt")


@click.command("schema")
@click.argument("name", type=click.Choice(NAMES))
def command(name: str) -> None:
    """Print the JSON Schema of rulefold.toml, a rule's frontmatter, the manifest or a receipt of format 1 or 2."""
    from rulefold.reports.schemas import schema

    click.echo(dump_json(schema(name)), nl=False)
