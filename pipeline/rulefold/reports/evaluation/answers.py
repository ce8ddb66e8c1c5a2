"""An agent's saved answers: which file holds one, and what it selects."""

from pathlib import Path
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from rulefold.base.diagnostics import RulefoldError
from rulefold.base.formats import load_json
from rulefold.base.text import slug
from rulefold.files.sources import read_file
from rulefold.reports.scenarios import Scenario
from rulefold.selection.library import Library

Arm = Literal["none", "full", "progressive"]
"""What an agent is given to answer from: no rules, the handbooks, or the layers."""
ARMS: tuple[Arm, ...] = get_args(Arm)


class AgentAnswer(NamedTuple):
    """What an agent selected for one scenario."""

    skills: set[str]
    rules: set[str]
    """Refs, and any invented names as they were written."""


class _WrittenSkillAnswer(Struct):
    """The part of a skill's receipt that is scored."""

    selected: list[str] = []


class _WrittenAnswer(Struct):
    """A receipt, or the short form that the runner asks for."""

    skills: list[str] | dict[str, _WrittenSkillAnswer] = []
    selected: list[str] = []


def answer_name(scenario: Scenario) -> str:
    """The file for a scenario's answer. It is named by the id, as far as that makes a safe name."""
    without_punctuation = scenario.id.replace("-", "").replace("_", "").replace(".", "")
    is_safe = without_punctuation.isalnum() and not scenario.id.startswith(".")
    stem = scenario.id if is_safe else slug(scenario.id)
    return f"{stem}.json"


def read_answer(file: Path, library: Library) -> AgentAnswer | None:
    """The answer in a file. None when the file is missing, or holds no answer."""
    try:
        written = load_json(read_file(file), _WrittenAnswer, file.as_posix())
    except (RulefoldError, FileNotFoundError):
        return None

    rules: set[str] = set()
    for name in written.selected:
        rules.update(_rules_named(name, library))
    if isinstance(written.skills, dict):
        for skill, receipt in written.skills.items():
            for name in receipt.selected:
                rules.update(_rules_named(name, library, skill))
    return AgentAnswer(set(written.skills), rules)


def _rules_named(name: str, library: Library, skill: str = "") -> list[str]:
    try:
        return [entry.ref for entry in library.resolve(name, skill=skill)]
    except RulefoldError:
        return [name]  # an invented rule costs precision
