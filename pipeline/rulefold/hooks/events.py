"""Each client's events and replies, in one vocabulary."""

from __future__ import annotations

import os
import re

from rulefold.base.records import PlainRecord
from rulefold.model.agents import AGENTS, hook_events, tool_kinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulefold.model.agent import HookEvent, Moment, ToolKind

Reply = dict[str, object]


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
    files: list[str]
    """As the client names them."""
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
    command = _text(tool_input, "command") or _text(tool_input, "cmd")
    files = [file for key in ("file_path", "notebook_path", "absolute_path") if (file := _text(tool_input, key))]
    if tool == "edit" or (tool == "shell" and _applies_a_patch(command)):
        files += _patched_files(command or _text(tool_input, "input") or _text(tool_input, "patch"))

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
        files=files,
        is_repeated_stop=bool(data.get("stop_hook_active")),
    )


def _applies_a_patch(command: str) -> bool:
    names = [agent.hooks.patch_command for agent in AGENTS.values() if agent.hooks and agent.hooks.patch_command]
    return any(name in command for name in names)


def _patched_files(patch: str) -> list[str]:
    if "*** " not in patch:
        return []
    named = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", patch)
    return [name.strip() for name in named if name.strip()]


def _text(data: object, key: str) -> str:
    """A field as text, whatever the client sent. A command may come as a list of words."""
    value = data.get(key) if isinstance(data, dict) else None
    if isinstance(value, list):
        return " ".join(map(str, value))
    return value if isinstance(value, str) else ""
