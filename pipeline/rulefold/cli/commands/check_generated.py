import click

from rulefold.cli.common import ALL_SETTINGS, finish, reporting, with_settings
from rulefold.diagnostics import Diagnostic
from rulefold.disk.outputs import as_last_built
from rulefold.settings import Settings
from rulefold.stamps import Stamp
from rulefold.text import plural


@click.command("check-generated")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, output: str) -> None:
    """Fail on any missing, edited, stale or leftover output. Writes nothing."""
    problems: tuple[Diagnostic, ...]
    if outcome := Stamp(as_last_built(settings)).read():
        files, problems = outcome.files, ()
    else:
        from rulefold.builds import check_project

        build, problems = check_project(settings)
        files = len(build.files)
    finish(output, problems, "" if problems else f"{settings.out} is up to date: {plural(files, 'file')}.")
