"""`rulefold measure --receipts` and `--agent-command`: get an agent's selections, and score them."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rulefold.agents.command import AgentCommand
from rulefold.base.diagnostics import Diagnostic, Position, Report, failure
from rulefold.base.settings import Settings
from rulefold.project.checks import current_build
from rulefold.project.root import Workplace
from rulefold.reports.evaluation.answers import ARMS, Arm
from rulefold.reports.evaluation.runner import run_agent
from rulefold.reports.evaluation.scores import Score, score_folder
from rulefold.reports.scenarios import parse_scenarios, scenario_files
from rulefold.selection.library import Library


@dataclass(frozen=True)
class Evaluation:
    """A score for each arm, with warnings about the scenarios and the answers."""

    scores: list[Score]
    diagnostics: tuple[Diagnostic, ...]


def evaluate_selections(
    settings: Settings,
    workplace: Workplace,
    scenario_paths: Sequence[Path] = (),
    receipts: Path | None = None,
    agent: AgentCommand | None = None,
    arms: Sequence[Arm] = (),
) -> Evaluation:
    """Score the answers in `receipts` against the scenarios.

    An `agent` is asked first, in the given arms or else in all. Without `receipts`, its answers are not kept.
    """
    build = current_build(settings, workplace)
    report = Report()
    files = scenario_files(build.skills, Path(settings.measure.dir), scenario_paths)
    scenarios = parse_scenarios(files, build.catalog, report)
    report.raise_errors()
    if not scenarios:
        raise failure("no-scenarios", Position(settings.skills), "there are no scenarios to score against")

    with tempfile.TemporaryDirectory() as scratch:
        answers = receipts or Path(scratch)
        if agent:
            for arm in arms or ARMS:
                run_agent(agent, arm, scenarios, build, answers, report)
        scores = score_folder(answers, Library(build.catalog, build.files.get), scenarios, report)
    return Evaluation(scores, report.diagnostics)
