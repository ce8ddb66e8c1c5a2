"""The work of `import`: a project's agent files become a skill."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rulefold.adoption.convert import convert
from rulefold.adoption.originals import find_originals
from rulefold.agents.installed import recovered_skills
from rulefold.agents.loading import loads
from rulefold.agents.sync.record import Choices
from rulefold.agents.sync.run import prepare
from rulefold.base.diagnostics import Diagnostic, Position, Report, failure
from rulefold.base.settings import Settings
from rulefold.base.text import slug
from rulefold.base.tokens import count_tokens
from rulefold.compiler.compile import compile_skills
from rulefold.files.project_files import ProjectFiles
from rulefold.files.sources import group_skills
from rulefold.files.writer import create_files
from rulefold.model.agents import AGENTS

_DEFAULT_NAME = "project"


class AlwaysLoaded(NamedTuple):
    """The tokens that one agent loads before any work."""

    agent: str
    before: int
    after: int
    """Once every agent is synced, and the originals are deleted."""


@dataclass(frozen=True)
class ImportResult:
    """What an import read and wrote, and what it will save."""

    files_read: int
    """The hand-written originals that held text."""
    rules: int
    merged: int
    """Copies of a rule that were not written a second time."""
    always_loaded: list[AlwaysLoaded]
    kept_always_on_text: bool
    """Whether text stayed always-on that `on_demand` might have freed."""
    diagnostics: tuple[Diagnostic, ...]


def import_project(
    root: Path, folder: Path, settings: Settings, name: str = _DEFAULT_NAME, on_demand: bool = False
) -> ImportResult:
    """Write the instructions of the project at `root` into a folder of skills, as the skill `name`.

    With `on_demand`, always-on topics arrive through the index instead. No original is changed.
    """
    project = ProjectFiles.open(root)
    report = Report()
    originals = find_originals(project, report)
    report.raise_errors()

    recovered = recovered_skills(project, settings.examples, report)
    conversion = convert(originals, recovered, slug(name) or _DEFAULT_NAME, on_demand)
    if not conversion.rules:
        raise failure("no-sources", Position(root.as_posix()), "no agent's instructions or rules were found here")
    after = _tokens_once_synced(conversion.files, folder, settings)  # which also proves that the files build
    create_files(folder, conversion.files)

    with_text = [original for original in originals if original.body.strip()]
    hand_written = [original for original in with_text if not original.generated_from]
    return ImportResult(
        files_read=len(hand_written),
        rules=conversion.rules,
        merged=conversion.merged,
        always_loaded=[AlwaysLoaded(agent, _tokens_today(agent, project, settings), after[agent]) for agent in AGENTS],
        kept_always_on_text=not on_demand and any(original.is_always_on for original in with_text),
        diagnostics=report.diagnostics,
    )


def _tokens_today(agent: str, project: ProjectFiles, settings: Settings) -> int:
    texts = [load.text for load in loads(AGENTS[agent], project) if load.scope.when == "start"]
    return sum(count_tokens(texts, settings.tokenizer))


def _tokens_once_synced(sources: Mapping[str, bytes], folder: Path, settings: Settings) -> dict[str, int]:
    """What each agent would load at start in a project that held nothing but these skills."""
    build = compile_skills(group_skills(sources, folder.name, folder.as_posix()), settings)
    with tempfile.TemporaryDirectory() as empty:
        costs = prepare(build, ProjectFiles(Path(empty)), Choices(tuple(AGENTS)), settings).costs
    return {cost.agent: cost.total for cost in costs}
