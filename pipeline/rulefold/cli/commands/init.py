"""`rulefold init`: start a handbook project."""

from pathlib import Path

import click

from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import PATH


@click.command("init")
@click.argument("folder", default=".", type=PATH)
@reporting()
def command(folder: Path, output: str) -> None:
    """Start a small handbook project. No file is overwritten."""
    from rulefold.adoption.starting import start_project

    written = start_project(folder)
    lines = [
        "Wrote:",
        *(f"  {(folder / path).as_posix()}" for path in written),
        "Next: rulefold build && rulefold measure && rulefold check-generated",
    ]
    finish(output, (), "\n".join(lines), written=written)
