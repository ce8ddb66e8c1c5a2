"""The entries in each client's settings that start rulefold's hook and MCP server."""

import json
import shlex

from rulefold.agents.sync.plan import Plan
from rulefold.agents.sync.record import JsonSetting
from rulefold.base.settings import Settings
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agents import AGENTS

_SERVER_NAME = "rulefold"


def wire_hooks(plan: Plan, project: ProjectFiles, settings: Settings, finds_violations: bool) -> None:
    for name in plan.choices.agents:
        hooks = AGENTS[name].hooks
        if not hooks:
            continue
        file = project.real_for_writing(hooks.file)
        handlers = [{"type": "command", "command": f"{plan.choices.command} hook --agent {name}"}]
        for event in hooks.events:
            if event.moment == "stop" and not settings.hooks.stop_gate:
                continue
            if event.is_only_for_violations and not finds_violations:
                continue
            entry: dict[str, object] = {"hooks": handlers}
            if event.moment in ("before", "after"):
                tools = [
                    tool for tool, kind in hooks.tools.items() if kind == "edit" or not event.is_only_for_violations
                ]
                entry = {"matcher": "|".join(tools), **entry}
            plan.settings.append(JsonSetting(file, ("hooks", event.name), entry, is_item=True))


def wire_mcp(plan: Plan, project: ProjectFiles) -> None:
    command, *arguments = [*shlex.split(plan.choices.command), "mcp"]
    server = {"command": command, "args": arguments}
    for name in plan.choices.agents:
        mcp = AGENTS[name].mcp
        if not mcp:
            continue
        file = project.real_for_writing(mcp.file)
        if file.endswith(".toml"):
            lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in server.items()]
            plan.blocks[file] = "\n".join([f"[{mcp.key}.{_SERVER_NAME}]", *lines])
            continue
        setting = JsonSetting(file, (mcp.key, _SERVER_NAME), server)
        if setting not in plan.settings:  # two agents' files may be one, through a symlink
            plan.settings.append(setting)
