"""`rulefold site`: write a static site about the rules."""

from pathlib import Path

import click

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
    from rulefold.reports.site.run import write_site

    site = write_site(settings, folder)
    page = site.front_page.as_posix()
    finish(output, site.diagnostics, f"Open {page}", page=page)
