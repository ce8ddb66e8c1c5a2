import click

from rulefold.cli.common import ALL_SETTINGS, finish, reporting, with_settings
from rulefold.settings import Settings
from rulefold.text import plural


@click.command("check-generated")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, output: str) -> None:
    """Fail on any missing, edited, stale or leftover output. Writes nothing."""
    from rulefold.builds import check_project

    build, problems = check_project(settings)
    text = "" if problems else f"{settings.out} is up to date: {plural(len(build.files), 'file')}."
    finish(output, problems, text)
