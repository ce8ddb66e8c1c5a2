"""`rulefold site`: write the site of a project's rules into a folder."""

from dataclasses import dataclass
from pathlib import Path

from rulefold.base.diagnostics import Diagnostic, Position, Report, failure
from rulefold.base.settings import Settings
from rulefold.files.generated import replace_generated
from rulefold.files.last_build import as_last_built
from rulefold.project.builds import compile_project
from rulefold.reports.measure.report import measure
from rulefold.reports.site.addresses import FRONT_PAGE
from rulefold.reports.site.pages import site_files


@dataclass(frozen=True)
class WrittenSite:
    """The page to open, and warnings about the scenarios."""

    front_page: Path
    diagnostics: tuple[Diagnostic, ...]


def write_site(settings: Settings, folder: Path) -> WrittenSite:
    """Make the site from the sources, so that no build is needed. Files of the user's in the folder stay."""
    if folder.resolve().is_relative_to(Path(settings.skills).resolve()):
        raise failure("bad-folders", Position(folder.as_posix()), "this lies in the sources; choose another folder")
    build = compile_project(as_last_built(settings))
    report = Report()
    figures = measure(build, settings, scenario_paths=(), report=report)
    report.raise_errors()
    replace_generated(folder, site_files(build, settings, figures))
    return WrittenSite(folder / FRONT_PAGE, report.diagnostics)
