"""The entries in each client's settings that start rulefold's hook and MCP server."""

import json
import shlex
from collections.abc import Iterator

from rulefold.agents.known import AGENTS
from rulefold.settings import Settings
from rulefold.sync.channels import inside
from rulefold.sync.plan import Planner
from rulefold.sync.state import Setting

_CLAUDE_TOOLS = "Bash|Edit|Write|MultiEdit|NotebookEdit|Read"
_GEMINI_TOOLS = "run_shell_command|write_file|replace|read_file"
# Each client's events, with their matchers. The last is the Stop gate's.
_EVENTS = {
    "claude": {"SessionStart": "", "UserPromptSubmit": "", "PreToolUse": _CLAUDE_TOOLS, "Stop": ""},
    "codex": {"SessionStart": "", "UserPromptSubmit": "", "PreToolUse": "Bash|Edit|Write", "Stop": ""},
    "gemini": {
        "SessionStart": "",
        "PreCompress": "",
        "BeforeAgent": "",
        "BeforeTool": _GEMINI_TOOLS,
        "AfterTool": _GEMINI_TOOLS,
        "AfterAgent": "",
    },
}


def wire_hooks(planner: Planner, settings: Settings) -> None:
    for agent in planner.agents:
        if agent not in _EVENTS:
            continue
        file = inside(planner.project, AGENTS[agent].hooks_file)
        handler = {"type": "command", "command": f"{planner.plan.choices.command} hook --agent {agent}"}
        for event, matcher in list(_EVENTS[agent].items())[: None if settings.hooks.stop_gate else -1]:
            entry = {"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]}
            planner.plan.settings.append(Setting(file, ("hooks", event), entry, is_item=True))


def wire_mcp(planner: Planner) -> None:
    command, *arguments = [*shlex.split(planner.plan.choices.command), "mcp"]
    for agent, file in _mcp_files(planner):
        if file.endswith(".toml"):
            planner.plan.blocks[file] = (
                f"[mcp_servers.rulefold]\ncommand = {json.dumps(command, ensure_ascii=False)}\n"
                f"args = {json.dumps(arguments, ensure_ascii=False)}"
            )
        else:
            key = "servers" if agent == "copilot" else "mcpServers"
            setting = Setting(file, (key, "rulefold"), {"command": command, "args": arguments})
            planner.plan.settings += [setting] * (setting not in planner.plan.settings)


def _mcp_files(planner: Planner) -> Iterator[tuple[str, str]]:
    return ((agent, inside(planner.project, AGENTS[agent].mcp_file)) for agent in planner.agents)
