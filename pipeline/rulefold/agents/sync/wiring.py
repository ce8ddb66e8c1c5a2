"""The entries in each client's settings that start rulefold's hook and MCP server."""

import json
from collections.abc import Collection, Iterator

from rulefold.agents.sync.hook_commands import hook_command, words_of
from rulefold.agents.sync.hook_table import finds_violations
from rulefold.agents.sync.plan import Plan
from rulefold.agents.sync.record import JsonSetting, load_record
from rulefold.base.settings import Settings
from rulefold.files.inline_tables import has_inline_table
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agent import HookEvent, HookSupport, McpSupport
from rulefold.model.build import Build
from rulefold.model.layout import folder_above
from rulefold.project.registry.tokens import TOKEN_VARIABLE

_SERVER_NAME = "rulefold"
# What the server needs to reach a registry, and to find the hook's copy of its rules.
_REGISTRY_VARIABLES = (
    *(TOKEN_VARIABLE, "XDG_STATE_HOME", "SSL_CERT_FILE"),
    *("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"),
)


def wire_hooks(plan: Plan, build: Build, project: ProjectFiles, settings: Settings) -> None:
    for name in plan.choices.agents:
        hooks = project.agents[name].hooks
        if not hooks:
            continue
        events = [event for event in hooks.events if _is_needed(event, name, build, settings)]
        for file in _files(hooks.file, hooks.is_read_from_above, settings.by_package(), project):
            if hooks.version is not None:
                plan.add_setting(JsonSetting(file, ("version",), hooks.version))
            for event in events:
                entry = _hook_entry(event, hooks, name, plan.choices.command)
                plan.add_setting(JsonSetting(file, ("hooks", event.name), entry, is_item=True))


def wire_mcp(plan: Plan, project: ProjectFiles, settings: Settings) -> None:
    agents = [project.agents[name] for name in plan.choices.agents]
    for mcp in (mcp for agent in agents for mcp in (agent.mcp, *agent.more_mcp) if mcp):
        if mcp.is_never_created and (not project.has(mcp.file) or mcp.file in load_record(project).created):
            continue
        has_other_name = mcp.unless_there_is and project.has(mcp.unless_there_is)
        own_file = mcp.unless_there_is if has_other_name else mcp.file
        for file in _files(own_file, mcp.is_read_from_above, settings.by_package(), project):
            _add_server(plan, project, mcp, file, has_registry=bool(settings.registry.url))


def allow_reading_skills(plan: Plan, home: ProjectFiles) -> None:
    """Personal skills lie outside every project. Without this, some agents ask before they read each page."""
    for name in plan.choices.agents:
        file = home.agents[name].user_level.permissions_file
        if not file:
            continue
        own_copies = {f"{folder}/{skill}" for (skill, agent), folder in plan.homes.items() if agent == name}
        # An entry file that it shares with another agent may lead to that one's copies.
        pages = [place.target for place in plan.placements if name in place.readers]
        for folder in sorted(own_copies | {folder_above(page, plan.skill_folders) for page in pages} - {""}):
            permission = f"Read(~/{folder}/**)"
            plan.add_setting(JsonSetting(home.real_for_writing(file), ("permissions", "allow"), permission, True))


def _files(file: str, is_read_from_above: bool, packages: Collection[str], project: ProjectFiles) -> Iterator[str]:
    """The root's file and, for a client that does not find that from a subfolder, one in each package."""
    yield project.real_for_writing(file)
    if not is_read_from_above:
        yield from (project.real_for_writing(f"{package}/{file}") for package in packages)


def _is_needed(event: HookEvent, agent: str, build: Build, settings: Settings) -> bool:
    if event.moment == "stop":
        return settings.hooks.stop_gate
    if event.moment == "subagent":
        has_always_on_rules = any(rule.delivery.load[agent] == "always" for rule in build.rules.values())
        return has_always_on_rules or bool(settings.registry.url)
    return finds_violations(build) or not event.is_only_for_violations


def _hook_entry(event: HookEvent, hooks: HookSupport, agent: str, program: str) -> dict[str, object]:
    handler: dict[str, object] = {"type": "command"}
    for key, shell in hooks.commands.items():
        handler[key] = hook_command(program, agent, shell, tells_if_missing=event.moment == "start")
    entry: dict[str, object] = {"hooks": [handler]} if hooks.groups_handlers else handler
    if event.moment not in ("before", "after"):
        return entry
    tools = [tool for tool, kind in hooks.tools.items() if kind == "edit" or not event.is_only_for_violations]
    return {"matcher": "|".join(tools), **entry}


def _add_server(plan: Plan, project: ProjectFiles, mcp: McpSupport, file: str, has_registry: bool) -> None:
    command, *arguments = [*words_of(plan.choices.command), "mcp"]
    server: dict[str, object] = {"command": command, "args": arguments}
    if mcp.has_one_command_list:
        server = {"type": "local", "command": [command, *arguments]}
    if has_registry and mcp.variables_key:
        server[mcp.variables_key] = list(_REGISTRY_VARIABLES)
    if has_registry and mcp.secrets_key:
        server[mcp.secrets_key] = {TOKEN_VARIABLE: f"${TOKEN_VARIABLE}"}

    if file.endswith(".toml") and not has_inline_table(project.text(file) or "", mcp.key):
        lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in server.items()]
        plan.blocks[file] = "\n".join([f"[{mcp.key}.{_SERVER_NAME}]", *lines])
    else:
        plan.add_setting(JsonSetting(file, (mcp.key, _SERVER_NAME), server))
