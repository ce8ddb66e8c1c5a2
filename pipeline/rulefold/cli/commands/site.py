from pathlib import Path

import click

from rulefold.base.diagnostics import Position, Report, failure
from rulefold.base.settings import Settings
from rulefold.cli.options import ALL_SETTINGS, with_settings
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import PATH


@click.command("site")
@click.option("--to", "folder", required=True, type=PATH, metavar="DIR")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, folder: Path, output: str) -> None:
    """Write a static site about the rules, which opens from disk with no network."""
    from rulefold.files.generated import replace_generated
    from rulefold.files.outputs import as_last_built
    from rulefold.project.builds import compile_project
    from rulefold.reports.measure.report import measure
    from rulefold.reports.site.pages import site_files

    if folder.resolve().is_relative_to(Path(settings.skills).resolve()):
        raise failure("bad-folders", Position(folder.as_posix()), "this lies in the sources; choose another folder")
    build, report = compile_project(as_last_built(settings)), Report()
    measured = measure(build, settings, (), report)
    report.raise_errors()
    replace_generated(folder, site_files(build, measured))
    page = (folder / "index.html").as_posix()
    finish(output, report.diagnostics, f"Open {page}", page=page)
