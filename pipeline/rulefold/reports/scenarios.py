"""Scenarios: a task, its files, and the rules that an agent is expected to select for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from rulefold.base.diagnostics import Position, Report, did_you_mean
from rulefold.base.formats import load_json
from rulefold.base.text import canonical, decode
from rulefold.files.sources import SkillFolder, read_file
from rulefold.model.catalog import Catalog
from rulefold.model.ref import RuleRef
from rulefold.model.skill import Skill

SKILL_FILE = "routing-evals.json"
PROJECT_FILE = "scenarios.json"


@dataclass(frozen=True)
class Expectation:
    skills: tuple[str, ...]
    """The entry skill first."""
    rules: tuple[RuleRef, ...]


@dataclass(frozen=True)
class Scenario:
    id: str
    prompt: str
    files: tuple[str, ...]
    expected: Expectation
    after_drift: Expectation | None
    """What applies once the task has grown."""
    read_in_full: frozenset[str]


@dataclass(frozen=True)
class ScenarioFile:
    name: str
    """How reports name it: free of the machine's folders."""
    location: str
    data: bytes


class _Stage(Struct, rename="camel"):
    expected_skills: list[str] = []
    expected_selected: dict[str, list[str]] = {}
    # The short form: skills, and full refs.
    skills: list[str] = []
    selected: list[str] = []


class _WrittenScenario(_Stage, kw_only=True):
    id: str
    prompt: str = ""
    files: list[str] = []
    read_in_full: list[str] = []
    scope_drift: _Stage | None = None


class _Tasks(Struct):
    scenarios: list[_WrittenScenario]


def scenario_files(skills: Iterable[Skill], project_folder: Path, named: Sequence[Path] = ()) -> list[ScenarioFile]:
    """The named files; without any, each skill's own and the project's."""
    found = []
    if not named:
        for skill in skills:
            folder = SkillFolder(skill.name, skill.location, skill.files)
            if path := folder.find(SKILL_FILE):
                found.append(ScenarioFile(f"{skill.name}/{SKILL_FILE}", folder.at(path).file, skill.files[path]))
        named = [path for path in [project_folder / PROJECT_FILE] if path.is_file()]
    for file in dict.fromkeys(named):
        is_taken = any(other.name == file.name for other in found)
        found.append(ScenarioFile(f"{len(found) + 1}/" * is_taken + file.name, file.as_posix(), read_file(file)))
    return found


def parse_scenarios(files: Iterable[ScenarioFile], catalog: Catalog, report: Report) -> list[Scenario]:
    scenarios: dict[str, Scenario] = {}
    for file in files:
        with report.collecting():
            for task, at in _tasks(file):
                # Two skills may well use the same id.
                name = task.id if task.id not in scenarios else f"{file.name.partition('/')[0]}.{task.id}"
                if name in scenarios:
                    report.error("duplicate-id", at, f"another scenario has the id `{task.id}`")
                expected = _expectation(task, task.id, at, catalog, report)
                drift = _expectation(task.scope_drift, task.id, at, catalog, report) if task.scope_drift else None
                scenarios[name] = Scenario(
                    name, task.prompt, tuple(task.files), expected, drift, frozenset(task.read_in_full)
                )
    return list(scenarios.values())


def _tasks(file: ScenarioFile) -> Iterable[tuple[_WrittenScenario, Position]]:
    if canonical(file.data).lstrip().startswith(b"["):
        tasks = load_json(file.data, list[_WrittenScenario], file.location)
    else:
        tasks = load_json(file.data, _Tasks, file.location).scenarios
    text, start, line = decode(file.data, file.location), 0, 1
    for task in tasks:
        found = max(text.find(f'"{task.id}"', start), start)
        start, line = found, line + text.count("\n", start, found)
        yield task, Position(file.location, line)


def _expectation(stage: _Stage, task: str, at: Position, catalog: Catalog, report: Report) -> Expectation:
    refs = [
        *stage.selected,
        *(RuleRef.written_in(name, rule) for name, ids in stage.expected_selected.items() for rule in ids),
    ]
    skills = dict.fromkeys([*stage.expected_skills, *stage.skills, *(ref.partition("/")[0] for ref in refs)])
    if not skills:
        report.warning("empty-scenario", at, f"`{task}` has no `expectedSkills` or `expectedSelected`")
    for name in skills:
        if name not in catalog.skills:
            report.warning("unknown-skill", at, f"`{task}` expects `{name}`, which has no rules here; not counted")
    for ref in refs:
        if ref not in catalog.rules and (ref.partition("/")[0] in catalog.skills or "/" not in ref):
            message = f"`{task}` expects `{ref}`, which is no rule{did_you_mean(ref, catalog.rules)}"
            report.error("unknown-target", at, message)
    return Expectation(
        tuple(name for name in skills if name in catalog.skills),
        tuple(RuleRef(ref) for ref in dict.fromkeys(refs) if ref in catalog.rules),
    )
