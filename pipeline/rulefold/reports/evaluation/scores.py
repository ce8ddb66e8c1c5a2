"""Saved selections, scored against the scenarios."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from msgspec import Struct

from rulefold.base.diagnostics import Position, Report, failure
from rulefold.base.text import plural
from rulefold.model.graph import RuleGraph, Selection
from rulefold.reports.evaluation.answers import ARMS, AgentAnswer, Arm, answer_name, read_answer
from rulefold.reports.scenarios import Scenario
from rulefold.selection.library import Library


class Score(Struct, frozen=True, rename="camel"):
    """How well one arm did, as means over the scenarios. A missing or unreadable answer counts as selecting nothing."""

    arm: Arm
    answered: int
    scenarios: int
    recall: float
    precision: float
    exact_match: float
    """The share of the scenarios with exactly the expected rules."""
    skill_activation: float
    """The share with exactly the expected skills."""


class _AnswerMarks(NamedTuple):
    """How one answer compares with what was expected."""

    recall: float
    precision: float
    has_exact_rules: bool
    has_exact_skills: bool


def score_folder(folder: Path, library: Library, scenarios: Sequence[Scenario], report: Report) -> list[Score]:
    """Score the answers in a folder. It holds a subfolder for each arm, or else the progressive arm's answers."""
    folders = {arm: folder / arm for arm in ARMS if (folder / arm).is_dir()}
    if not folders:
        folders["progressive"] = folder
    scores = [_score_arm(arm, answers, library, scenarios, report) for arm, answers in folders.items()]
    if not any(score.answered for score in scores):
        message = "no readable file here is named after a scenario's id"
        raise failure("no-receipts", Position(folder.as_posix()), message)
    return scores


def _score_arm(arm: Arm, folder: Path, library: Library, scenarios: Sequence[Scenario], report: Report) -> Score:
    graph = RuleGraph(library.catalog)
    marks = []
    missing = 0
    for scenario in scenarios:
        answer = read_answer(folder / answer_name(scenario), library)
        if answer is None:
            missing += 1
            answer = AgentAnswer(skills=set(), rules=set())
        marks.append(_marks(answer, graph.select(scenario.expected.rules, scenario.expected.skills)))

    if missing:
        message = f"no readable answer for {plural(missing, 'scenario')}"
        report.warning("no-receipt", Position(folder.as_posix()), message)
    return Score(
        arm=arm,
        answered=len(scenarios) - missing,
        scenarios=len(scenarios),
        recall=_rounded_mean(mark.recall for mark in marks),
        precision=_rounded_mean(mark.precision for mark in marks),
        exact_match=_share(mark.has_exact_rules for mark in marks),
        skill_activation=_share(mark.has_exact_skills for mark in marks),
    )


def _marks(answer: AgentAnswer, expected: Selection) -> _AnswerMarks:
    right = len(answer.rules.intersection(expected.rules))
    recall = right / len(expected.rules) if expected.rules else 1.0
    if answer.rules:
        precision = right / len(answer.rules)
    elif expected.rules:
        precision = 0.0
    else:
        precision = 1.0  # nothing was to be selected, and nothing was
    return _AnswerMarks(
        recall=recall,
        precision=precision,
        has_exact_rules=answer.rules == set(expected.rules),
        has_exact_skills=answer.skills == set(expected.skills),
    )


def _share(outcomes: Iterable[bool]) -> float:
    return _rounded_mean(1.0 if outcome else 0.0 for outcome in outcomes)


def _rounded_mean(values: Iterable[float]) -> float:
    return round(mean(values), 3)
