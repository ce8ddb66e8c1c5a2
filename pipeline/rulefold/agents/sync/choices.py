"""What to install this time: from the flags, the settings and the last sync."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from rulefold.agents.sync.record import Choices, load_record
from rulefold.base.diagnostics import Position
from rulefold.base.settings import FILE_NAME, Settings
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agents import AGENTS, agent_name


@dataclass(frozen=True)
class SyncRequest:
    """What the user said. None, or no agents, means as before."""

    agents: tuple[str, ...] = ()
    hooks: bool | None = None
    mcp: bool | None = None
    remove: bool = False
    force: bool = False
    names_sources: bool = False
    """Whether the folder of skills was given with a flag."""


def choices_for(
    project: ProjectFiles, settings: Settings, request: SyncRequest | None = None, first_agents: Sequence[str] = ()
) -> Choices:
    """What was synced before stays, unless it is removed by name. A first sync is for `first_agents`, or for all."""
    request = request or SyncRequest()
    last = load_record(project).choices
    agents = _agents(request, last, settings, set(first_agents or AGENTS))
    hooks = _resolve_switch(flag=request.hooks, previous=last.hooks, removing=request.remove)
    mcp = _resolve_switch(flag=request.mcp, previous=last.mcp, removing=request.remove)
    command = ""
    if hooks or mcp:
        command = settings.sync.command or last.command or _own_command()
    return Choices(tuple(name for name in AGENTS if name in agents), hooks, mcp, command)


def _agents(request: SyncRequest, last: Choices, settings: Settings, first_agents: set[str]) -> set[str]:
    in_settings = {agent_name(name, Position(FILE_NAME)) for name in settings.sync.agents}
    if request.remove:
        return set(last.agents) - set(request.agents) if request.agents else set()
    if request.agents:
        return {*last.agents, *request.agents}
    return in_settings or set(last.agents) or first_agents


def _resolve_switch(flag: bool | None, previous: bool, removing: bool) -> bool:
    if flag is None:
        return previous
    return flag and not removing


def _own_command() -> str:
    """`rulefold` where that is on the PATH, or else the full path of this installation."""
    if shutil.which("rulefold"):
        return "rulefold"
    script = shutil.which("rulefold", path=os.path.dirname(sys.executable))
    return shlex.join([script] if script else [sys.executable, "-m", "rulefold"])
