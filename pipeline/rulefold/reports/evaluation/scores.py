"""Saved selections, scored against the scenarios."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import mean

from msgspec import Struct

from rulefold.base.diagnostics import Position, Report, RulefoldError, failure
from rulefold.base.formats import load_json
from rulefold.base.text import plural, slug
from rulefold.files.sources import read_file
from rulefold.model.graph import RuleGraph
from rulefold.reports.scenarios import Scenario
from rulefold.selection.library import Library

ARMS = ("none", "full", "progressive")


class _Selected(Struct):
    selected: list[str] = []


class _Answer(Struct):
    """A receipt, or the short form that the runner asks for."""

    skills: list[str] | dict[str, _Selected] = []
    selected: list[str] = []


class Score(Struct, frozen=True, rename="camel"):
    """Means over the scenarios. A missing or unreadable answer counts as selecting nothing."""

    arm: str
    answered: int
    scenarios: int
    recall: float
    precision: float
    exact_match: float
    skill_activation: float


def answer_name(scenario: Scenario) -> str:
    is_plain = scenario.id.replace("-", "").replace("_", "").replace(".", "").isalnum() and scenario.id[0] != "."
    return f"{scenario.id if is_plain else slug(scenario.id)}.json"


def score_folder(folder: Path, library: Library, scenarios: Sequence[Scenario], report: Report) -> list[Score]:
    """`folder` holds a folder for each arm, or the progressive arm's answers itself."""
    arms = {arm: folder / arm for arm in ARMS if (folder / arm).is_dir()} or {"progressive": folder}
    scores = [_score(arm, held, library, scenarios, report) for arm, held in arms.items()]
    if not any(score.answered for score in scores):
        raise failure(
            "no-receipts", Position(folder.as_posix()), "no readable file here is named after a scenario's id"
        )
    return scores


def _score(arm: str, folder: Path, library: Library, scenarios: Sequence[Scenario], report: Report) -> Score:
    graph, rows, answered = RuleGraph(library.catalog), [], 0
    for scenario in scenarios:
        skills: set[str] = set()
        rules: set[str] = set()
        with suppress(RulefoldError, FileNotFoundError):
            skills, rules = _read(folder / answer_name(scenario), library)
            answered += 1
        expected = graph.select(scenario.expected.rules, scenario.expected.skills)
        right = len(rules & {*expected.rules})
        recall = right / len(expected.rules) if expected.rules else 1
        precision = right / len(rules) if rules else not expected.rules
        rows.append((recall, precision, rules == {*expected.rules}, skills == {*expected.skills}))
    if missing := len(scenarios) - answered:
        report.warning(
            "no-receipt", Position(folder.as_posix()), f"no readable answer for {plural(missing, 'scenario')}"
        )
    return Score(
        arm, answered, len(scenarios), *(round(mean(map(float, column)), 3) for column in zip(*rows, strict=True))
    )


def _read(file: Path, library: Library) -> tuple[set[str], set[str]]:
    answer = load_json(read_file(file), _Answer, file.as_posix())
    names = [("", name) for name in answer.selected]
    if isinstance(answer.skills, dict):
        names += [(skill, name) for skill, own in answer.skills.items() for name in own.selected]
    rules: set[str] = set()
    for skill, name in names:
        try:
            rules.update(entry.ref for entry in library.resolve(name, skill=skill))
        except RulefoldError:
            rules.add(name)  # an invented rule costs precision
    return {*answer.skills}, rules
