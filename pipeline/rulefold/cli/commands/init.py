from pathlib import Path

import click

from rulefold.cli.common import finish, reporting


@click.command("init")
@click.argument("folder", default=".", type=click.Path(path_type=Path))
@reporting()
def command(folder: Path, output: str) -> None:
    """Start a small handbook project. No file is overwritten."""
    from rulefold.disk.writer import create_files
    from rulefold.sources import read_tree

    files = read_tree(Path(__file__).parents[2] / "starter")
    create_files(folder, files)
    listing = "".join(f"  {(folder / path).as_posix()}\n" for path in files)
    steps = "rulefold build && rulefold measure && rulefold check-generated"
    finish(output, (), f"Wrote:\n{listing}Next: {steps}", written=list(files))
