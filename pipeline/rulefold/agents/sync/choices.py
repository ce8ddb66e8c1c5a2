"""What to install this time: from the flags, the settings and the last sync."""

from collections.abc import Sequence

from msgspec import Struct

from rulefold.agents.loading import agents_in_use
from rulefold.agents.sync.hook_commands import is_of_one_machine, words_of
from rulefold.agents.sync.record import Choices, load_record
from rulefold.base.diagnostics import Position, failure
from rulefold.base.settings import FILE_NAME, Settings
from rulefold.files.project_files import ProjectFiles
from rulefold.model import hook_formats
from rulefold.model.agents import AUTO, agent_name


class SyncRequest(Struct, frozen=True):
    """What the user said. None, or no agents, means as before."""

    agents: tuple[str, ...] = ()
    """`auto` stands for those that the project shows signs of."""
    hooks: bool | None = None
    mcp: bool | None = None
    remove: bool = False
    force: bool = False
    names_sources: bool = False
    """Whether the folder of skills was given with a flag."""


def choices_for(
    project: ProjectFiles, settings: Settings, request: SyncRequest | None = None, first_agents: Sequence[str] = ()
) -> Choices:
    """What was synced before stays, unless it is removed by name. `first_agents` replace the default ones."""
    request = request or SyncRequest()
    last = load_record(project).choices
    agents = _agents(project, request, last, settings, first_agents)
    had_hooks = last.hooks if last.agents else project.has(hook_formats.FILE)  # a clone may lack the record
    hooks = _resolve_switch(flag=request.hooks, previous=had_hooks, removing=request.remove)
    mcp = _resolve_switch(flag=request.mcp, previous=last.mcp, removing=request.remove)
    command = _command(settings, last) if hooks or mcp else ""
    return Choices(tuple(name for name in project.agents if name in agents), hooks, mcp, command)


def _agents(
    project: ProjectFiles, request: SyncRequest, last: Choices, settings: Settings, first_agents: Sequence[str]
) -> set[str]:
    in_settings = _named(settings.sync.agents, project)
    if request.remove:
        return set(last.agents) - _named(request.agents, project) if request.agents else set()
    if request.agents:
        return {*last.agents, *_named(request.agents, project)}
    if in_settings:
        return in_settings
    if last.agents:
        return {*last.agents, *settings.agents}
    return set(first_agents) or {name for name, agent in project.agents.items() if agent.is_default}


def _named(names: Sequence[str], project: ProjectFiles) -> set[str]:
    agents = {agent_name(name, Position(FILE_NAME), project.agents) for name in names if name != AUTO}
    if AUTO in names:
        record = load_record(project)
        for name in agents_in_use(project):
            signs = [sign for sign in project.agents[name].signs if (project.root / sign).exists()]
            is_shown_only_by_us = all(sign in record.created for sign in signs)  # such as AGENTS.md, made for another
            if name in record.choices.agents or not is_shown_only_by_us:
                agents.add(name)
        if not agents:
            hint = "Name the agents with --agent."
            raise failure("unknown-agent", project.at("."), "nothing here shows which agents are in use", hint)
    return agents


def _resolve_switch(flag: bool | None, previous: bool, removing: bool) -> bool:
    if flag is None:
        return previous
    return flag and not removing


def _command(settings: Settings, last: Choices) -> str:
    """An earlier release may have stored the path of one person's installation, which is not kept."""
    if not settings.sync.command.strip():
        return "rulefold" if is_of_one_machine(last.command) else last.command or "rulefold"
    command = settings.sync.command.strip()
    try:
        words_of(command)
    except ValueError as error:
        raise failure(
            "bad-value", settings.position_of("sync", "command"), f"`command` is no command: {error}"
        ) from None
    return command
