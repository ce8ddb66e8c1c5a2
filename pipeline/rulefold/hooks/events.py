"""Each client's events and replies, in one vocabulary."""

from __future__ import annotations

import os

from rulefold.base.records import PlainRecord
from rulefold.model.agents import AGENTS, hook_events, tool_kinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulefold.model.agent import HookEvent, Moment, ToolKind

Reply = dict[str, object]

_CLIENTS = [agent.hooks for agent in AGENTS.values() if agent.hooks]
_PARTIAL_READ_ARGUMENTS = ("offset", "limit", "start_line", "end_line")
_COMMAND_ARGUMENTS = [key for client in _CLIENTS for key in client.command_arguments]


class Event(PlainRecord):
    """One call of the hook."""

    agent: str
    kind: HookEvent
    conversation: str
    cwd: str
    source: str
    """Why a conversation starts or is compressed, such as "compact" or "manual"."""
    prompt: str
    tool: ToolKind | None
    command: str
    """What guards search. A list of words is joined with spaces."""
    shell_line: str
    """The command as a shell would be given it. A list of words is quoted, so that each stays one word."""
    files: list[str]
    """As the client names them."""
    is_partial_read: bool
    is_repeated_stop: bool

    @property
    def moment(self) -> Moment:
        return self.kind.moment

    @property
    def is_edit(self) -> bool:
        return self.tool != "read" and bool(self.files)

    def context(self, text: str) -> Reply:
        """The reply that adds text to the agent's context."""
        return {"hookSpecificOutput": {"hookEventName": self.kind.name, "additionalContext": text}}

    def denial(self, reason: str) -> Reply:
        """The reply that refuses this step."""
        if self.kind.denial == "permission":
            output = {"hookEventName": self.kind.name, "permissionDecision": "deny", "permissionDecisionReason": reason}
            return {"hookSpecificOutput": output}
        return {"decision": self.kind.denial, "reason": reason}


def read_event(agent: str, data: dict[str, object]) -> Event | None:
    """The event in a client's JSON, or None for one that the hook does not act on.

    Clients run one another's hooks, so every client's names for events and tools are understood from any of them.
    """
    name = _text(data, "hook_event_name")
    hooks = AGENTS[agent].hooks
    own_events = {event.name: event for event in hooks.events} if hooks else {}
    kind = own_events.get(name) or hook_events().get(name)
    if not kind:
        return None

    tool = tool_kinds().get(_text(data, "tool_name"))
    tool_input = data.get("tool_input")
    command = _first_text(tool_input, _COMMAND_ARGUMENTS)

    # A subagent has a context of its own, and so counts as another conversation.
    conversation = "-".join(filter(None, [agent, _text(data, "session_id"), _text(data, "agent_id")]))
    return Event(
        agent=agent,
        kind=kind,
        conversation=conversation,
        cwd=_text(data, "cwd") or os.getcwd(),
        source=_text(data, "source") or _text(data, "trigger"),
        prompt=_text(data, "prompt"),
        tool=tool,
        command=command,
        shell_line=_shell_line(tool_input, command) if tool == "shell" else "",
        files=_files(tool, tool_input, command),
        is_partial_read=isinstance(tool_input, dict) and any(map(tool_input.get, _PARTIAL_READ_ARGUMENTS)),
        is_repeated_stop=bool(data.get("stop_hook_active")),
    )


def _files(tool: ToolKind | None, tool_input: object, command: str) -> list[str]:
    """The files that a tool's input names, directly or inside a patch."""
    keys = dict.fromkeys(key for client in _CLIENTS for key in client.file_arguments)
    files = [_text(tool_input, key) for key in keys if _text(tool_input, key)]
    for client in _CLIENTS:
        patches = client.patches
        if patches and (tool == "edit" or (tool == "shell" and patches.command in command)):
            files += patches.read_files(command or _first_text(tool_input, patches.arguments))
    return files


def _shell_line(tool_input: object, command: str) -> str:
    for key in _COMMAND_ARGUMENTS:
        words = tool_input.get(key) if isinstance(tool_input, dict) else None
        if isinstance(words, list) and len(words) > 1:
            import shlex

            return shlex.join(map(str, words))
    return command


def _first_text(data: object, keys: Sequence[str]) -> str:
    return next(filter(None, (_text(data, key) for key in keys)), "")


def _text(data: object, key: str) -> str:
    """A field as text, whatever the client sent. A command may come as a list of words."""
    value = data.get(key) if isinstance(data, dict) else None
    if isinstance(value, list):
        return " ".join(map(str, value))
    return value if isinstance(value, str) else ""
