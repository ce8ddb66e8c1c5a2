"""Each client's events and replies, in one vocabulary."""

from __future__ import annotations

import os

from rulefold.base.records import PlainRecord
from rulefold.model.agent import FileEdit, TextReplacement
from rulefold.model.agents import AGENTS, hook_events, tool_kinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from rulefold.model.agent import HookEvent, Moment, PatchSupport, ToolKind

Reply = dict[str, object]

_CLIENTS = [agent.hooks for agent in AGENTS.values() if agent.hooks]
_PARTIAL_READ_ARGUMENTS = ("offset", "limit", "start_line", "end_line")
_COMMAND_ARGUMENTS = [key for client in _CLIENTS for key in client.command_arguments]


class Event(PlainRecord):
    """One call of the hook."""

    agent: str
    kind: HookEvent
    conversation: str
    parent: str
    """Of a subagent: the conversation that started it."""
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
    tool_input: object
    has_failed: bool
    """Whether the client says that the tool did not do its work."""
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
    response = data.get("tool_response")

    # A subagent has a context of its own, and so counts as another conversation.
    session = "-".join(filter(None, [agent, _text(data, "session_id")]))
    subagent = _text(data, "agent_id")
    return Event(
        agent=agent,
        kind=kind,
        conversation=f"{session}-{subagent}" if subagent else session,
        parent=session if subagent else "",
        cwd=_text(data, "cwd") or os.getcwd(),
        source=_text(data, "source") or _text(data, "trigger"),
        prompt=_text(data, "prompt"),
        tool=tool,
        command=command,
        shell_line=_shell_line(tool_input, command) if tool == "shell" else "",
        files=_files(tool, tool_input, command),
        tool_input=tool_input,
        has_failed=isinstance(response, dict) and bool(response.get("error")),
        is_partial_read=isinstance(tool_input, dict) and any(map(tool_input.get, _PARTIAL_READ_ARGUMENTS)),
        is_repeated_stop=bool(data.get("stop_hook_active")),
    )


def edits_in(event: Event) -> list[FileEdit]:
    """What an edit writes, as far as its input tells. Each client that has hooks uses the same names for these."""
    edits = []
    for patches, patch in _patches(event.tool, event.tool_input, event.command):
        edits += patches.read_edits(patch)
    given = event.tool_input
    if edits or event.tool != "edit" or not event.files or not isinstance(given, dict):
        return edits

    file = event.files[0]
    if isinstance(given.get("content"), str):
        return [FileEdit(file=file, content=given["content"])]
    steps = given["edits"] if isinstance(given.get("edits"), list) else [given]
    steps = [step for step in steps if isinstance(step, dict) and isinstance(step.get("new_string"), str)]
    replacements = [
        TextReplacement(
            old=_text(step, "old_string").replace("\r\n", "\n"),
            new=step["new_string"].replace("\r\n", "\n"),
            everywhere=bool(step.get("replace_all") or step.get("allow_multiple")),
        )
        for step in steps
    ]
    return [FileEdit(file=file, replacements=replacements)] if replacements else []


def _files(tool: ToolKind | None, tool_input: object, command: str) -> list[str]:
    """The files that a tool's input names, directly or inside a patch."""
    keys = dict.fromkeys(key for client in _CLIENTS for key in client.file_arguments)
    files = [_text(tool_input, key) for key in keys if _text(tool_input, key)]
    for patches, patch in _patches(tool, tool_input, command):
        files += patches.read_files(patch)
    return files


def _patches(tool: ToolKind | None, tool_input: object, command: str) -> Iterator[tuple[PatchSupport, str]]:
    """The text that may be a patch, with each way to read one."""
    for client in _CLIENTS:
        patches = client.patches
        if patches and (tool == "edit" or (tool == "shell" and patches.command in command)):
            yield patches, command or _first_text(tool_input, patches.arguments)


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
