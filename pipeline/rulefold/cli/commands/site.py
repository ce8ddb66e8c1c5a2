from pathlib import Path

import click

from rulefold.cli.common import ALL_SETTINGS, finish, reporting, with_settings
from rulefold.diagnostics import Position, Report, failure
from rulefold.settings import Settings


@click.command("site")
@click.option("--to", "folder", required=True, type=click.Path(path_type=Path), metavar="DIR")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, folder: Path, output: str) -> None:
    """Write a static site about the rules, which opens from disk with no network."""
    from rulefold.builds import compile_project
    from rulefold.disk.generated import replace_generated
    from rulefold.disk.outputs import as_last_built
    from rulefold.measure.report import measure
    from rulefold.site.pages import site_files

    if folder.resolve().is_relative_to(Path(settings.skills).resolve()):
        raise failure("bad-folders", Position(folder.as_posix()), "this lies in the sources; choose another folder")
    build, report = compile_project(as_last_built(settings)), Report()
    measured = measure(build, settings, (), report)
    report.raise_errors()
    replace_generated(folder, site_files(build, measured))
    page = (folder / "index.html").as_posix()
    finish(output, report.diagnostics, f"Open {page}", page=page)
