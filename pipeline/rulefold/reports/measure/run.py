"""`rulefold measure`: measure a project's build, write the report, and check the gates."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.base.settings import Settings
from rulefold.project.checks import current_build
from rulefold.project.root import Workplace
from rulefold.reports.measure.figures import TokenReport
from rulefold.reports.measure.files import MARKDOWN_REPORT, write_report
from rulefold.reports.measure.gates import report_failed_gates
from rulefold.reports.measure.report import measure


@dataclass(frozen=True)
class Measurement:
    """What one `measure` found."""

    figures: TokenReport
    page: str
    """The path of the report for people."""
    diagnostics: tuple[Diagnostic, ...]
    """Warnings about the scenarios, and an error for each failed gate."""


def measure_project(settings: Settings, workplace: Workplace, scenario_paths: Sequence[Path] = ()) -> Measurement:
    """Measure the build, which must be current. The report is written even when a gate fails."""
    report = Report()
    figures = measure(current_build(settings, workplace), settings, scenario_paths, report)
    report.raise_errors()

    folder = Path(settings.measure.dir)
    write_report(figures, folder)
    page = (folder / MARKDOWN_REPORT).as_posix()
    report_failed_gates(figures.gates, Position(page), report)
    return Measurement(figures, page, report.diagnostics)
