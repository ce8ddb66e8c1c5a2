import click

from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.options import ALL_SETTINGS, with_settings
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import workplace
from rulefold.project.checks import check_project


@click.command("check-generated")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, output: str) -> None:
    """Fail if a generated file is missing, edited, out of date or left over. Writes nothing."""
    files, problems = check_project(settings, workplace())
    text = "" if problems else f"{settings.out} is up to date: {plural(files, 'file')}."
    finish(output, problems, text)
