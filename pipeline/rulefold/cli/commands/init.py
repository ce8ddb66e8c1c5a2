from pathlib import Path

import click

from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import PATH


@click.command("init")
@click.argument("folder", default=".", type=PATH)
@reporting()
def command(folder: Path, output: str) -> None:
    """Start a small handbook project. No file is overwritten."""
    from rulefold.files.sources import read_tree
    from rulefold.files.writer import create_files

    files = read_tree(Path(__file__).parents[2] / "adoption/starter")
    create_files(folder, files)
    listing = "".join(f"  {(folder / path).as_posix()}\n" for path in files)
    steps = "rulefold build && rulefold measure && rulefold check-generated"
    finish(output, (), f"Wrote:\n{listing}Next: {steps}", written=list(files))
