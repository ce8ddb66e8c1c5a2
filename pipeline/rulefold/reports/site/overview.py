"""The figures of the front page. Each is in the token report, or is a sum of the same files."""

from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlencode

from rulefold.base.diagnostics import Report
from rulefold.base.settings import Settings
from rulefold.model import layout
from rulefold.reports.measure.figures import Task, TokenReport
from rulefold.reports.measure.reads import ReadingModel
from rulefold.reports.scenarios import Scenario, parse_scenarios, scenario_files
from rulefold.reports.site.addresses import FINDER_PAGE


class Bar(NamedTuple):
    """One line of the chart at the top."""

    label: str
    tokens: float
    is_layered: bool
    """Whether it is read through the layers, and not as whole handbooks."""


class TaskRow(NamedTuple):
    task: Task
    prompt: str
    address: str
    """Of the picker, with this task's selection. It is empty where the picker would count something else."""


def headline_bars(figures: TokenReport, reader: ReadingModel) -> list[Bar]:
    """What a task costs. Without scenarios nobody knows that, so the bars are what it is made of."""
    if figures.summary:
        return [
            Bar("All handbooks", figures.summary.all_handbooks, is_layered=False),
            Bar("With rulefold, the largest task", figures.summary.largest_tokens, is_layered=True),
            Bar("With rulefold, the median task", figures.summary.median_tokens, is_layered=True),
        ]
    if not reader.catalog.rules:
        return []
    openings = [
        reader.tokens(layout.in_skill(name, file) for file in (layout.ROUTER, layout.INDEX))
        for name in reader.catalog.skills
    ]
    pages = [reader.tokens(reader.pages([ref])) for ref in reader.catalog.rules]
    return [
        Bar("All handbooks", reader.tokens(reader.all_handbooks()), is_layered=False),
        Bar("The router and index of the median skill", median(openings), is_layered=True),
        Bar("The median rule", median(pages), is_layered=True),
    ]


def task_rows(figures: TokenReport, reader: ReadingModel, settings: Settings) -> list[TaskRow]:
    files = scenario_files(reader.build.skills, Path(settings.measure.dir))
    already_reported = Report()
    scenarios = {scenario.id: scenario for scenario in parse_scenarios(files, reader.catalog, already_reported)}
    return [TaskRow(task, scenarios[task.id].prompt, _in_the_picker(scenarios[task.id])) for task in figures.tasks]


def _in_the_picker(scenario: Scenario) -> str:
    if scenario.read_in_full:
        return ""
    picked = [("pick", name) for name in (*scenario.expected.skills, *scenario.expected.rules)]
    return f"{FINDER_PAGE}?{urlencode(picked, safe='/')}"
