"""What a sync wants in a project, and the record of what the last one put there."""

import os
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from rulefold.agents.known import AGENTS, agent_name
from rulefold.agents.project import ProjectFiles
from rulefold.diagnostics import Position, failure
from rulefold.formats import load_json
from rulefold.settings import FILE_NAME, Settings

FILE = ".rulefold/sync.json"
FORMAT = 1


class Choices(Struct, frozen=True):
    agents: tuple[str, ...] = ()
    hooks: bool = False
    mcp: bool = False
    command: str = ""
    """Kept from the first sync that needed it, so that `--check` does not depend on the PATH."""


class Setting(Struct, frozen=True, rename="camel"):
    """One value of ours in a JSON file of the user's."""

    file: str
    path: tuple[str, ...]
    value: Any
    is_item: bool = False
    kept_depth: int = 0
    """How much of `path` was there before."""


@dataclass
class Plan:
    """Paths are real ones: no symlink is among them."""

    choices: Choices = field(default_factory=Choices)
    files: dict[str, bytes] = field(default_factory=dict)
    blocks: dict[str, str] = field(default_factory=dict)
    settings: list[Setting] = field(default_factory=list)


class State(Struct, frozen=True, rename="camel"):
    format: int = FORMAT
    choices: Choices = Choices()
    files: dict[str, list[str]] = {}
    """The hash of each file of ours. While a sync is under way, both the old and the new."""
    blocks: dict[str, list[str]] = {}
    settings: list[Setting] = []
    created: list[str] = []
    """Shared files that were not there before."""
    empty_folders: list[str] = []


def load_state(project: ProjectFiles) -> State:
    data = project.read(FILE)
    state = load_json(data, State, project.at(FILE).file) if data is not None else State()
    if state.format != FORMAT:
        raise failure("newer-format", project.at(FILE), f"this file has format {state.format}", "Upgrade rulefold.")
    return state


def choices_for(
    project: ProjectFiles,
    settings: Settings,
    named: tuple[str, ...] = (),
    hooks: bool | None = None,
    mcp: bool | None = None,
    remove: bool = False,
) -> Choices:
    """What was synced before stays, unless it is removed by name."""
    last = load_state(project).choices
    usual = {agent_name(name, Position(FILE_NAME)) for name in settings.sync.agents}
    if remove:
        agents = {*last.agents} - {*named} if named else set()
    else:
        agents = {*last.agents, *named} if named else usual or {*last.agents} or {*AGENTS}
    hooks, mcp = (was if now is None else now and not remove for was, now in ((last.hooks, hooks), (last.mcp, mcp)))
    command = (settings.sync.command or last.command or _own_command()) if hooks or mcp else ""
    return Choices(tuple(name for name in AGENTS if name in agents), hooks, mcp, command)


def _own_command() -> str:
    script = shutil.which("rulefold", path=os.path.dirname(sys.executable))
    return (
        "rulefold"
        if shutil.which("rulefold")
        else shlex.join([script] if script else [sys.executable, "-m", "rulefold"])
    )
