"""Each client's events and replies, in one vocabulary."""

from __future__ import annotations

import os

from rulefold.base.records import PlainRecord
from rulefold.hooks.locating import as_local
from rulefold.model.agents import AGENTS, hook_events
from rulefold.model.tool_call import ToolCall, first_text, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulefold.model.agent import FileEdit, HookEvent, HookSupport, Moment, ToolKind

Reply = dict[str, object]


class Event(PlainRecord):
    """One call of the hook."""

    agent: str
    """The client that calls, which may have found the command in another's settings."""
    client: HookSupport
    kind: HookEvent
    conversation: str
    parent: str
    """Of a subagent: the conversation that started it."""
    subagent_type: str
    cwd: str
    started_in: str
    """The folder in which the client was started, if it says."""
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
    call: ToolCall
    has_failed: bool
    """Whether the client says that the tool did not do its work."""
    is_partial_read: bool
    is_repeated_stop: bool
    """Whether the agent was sent back once already, or did not stop by its own will."""

    @property
    def moment(self) -> Moment:
        return self.kind.moment

    @property
    def is_edit(self) -> bool:
        return self.tool != "read" and bool(self.files)

    def context(self, text: str) -> Reply:
        """The reply that adds text to the agent's context."""
        if self.client.context_reply:
            return self.client.context_reply(self.kind, text)
        return {"hookSpecificOutput": {"hookEventName": self.kind.name, "additionalContext": text}}

    def denial(self, reason: str) -> Reply:
        """The reply that refuses this step."""
        if self.client.denial_reply:
            return self.client.denial_reply(self.kind, reason)
        if self.kind.denial == "permission":
            output = {"hookEventName": self.kind.name, "permissionDecision": "deny", "permissionDecisionReason": reason}
            return {"hookSpecificOutput": output}
        return {"decision": self.kind.denial, "reason": reason}


def read_event(agent: str, data: dict[str, object]) -> Event | None:
    """The event in a client's JSON, or None for one that the hook does not act on.

    Clients run one another's hooks, so every client's names for events and tools are understood from any of them.
    """
    agent, client = _caller(agent, data)
    kind = _kind_of(data, client)
    if not kind:
        return None

    call = ToolCall(first_text(data, ("tool_name", "toolName")), data.get("tool_input", data.get("toolArgs")))
    response = data.get("tool_response")
    started_in = os.environ.get(client.project_variable) or _first_root(data)
    cwd = text_of(data, "cwd") or started_in

    # A subagent has a context of its own, and so counts as another conversation.
    session = "-".join(filter(None, [agent, first_text(data, ("session_id", "conversation_id", "sessionId"))]))
    subagent = text_of(data, "agent_id") or (os.urandom(4).hex() if kind.moment == "subagent" else "")
    return Event(
        agent=agent,
        client=client,
        kind=kind,
        conversation=f"{session}-{subagent}" if subagent else session,
        parent=session if subagent else "",
        subagent_type=first_text(data, ("agent_type", "agentName")),
        cwd=as_local(cwd, cwd) or os.getcwd(),
        started_in=as_local(started_in, cwd),
        source=text_of(data, "source") or text_of(data, "trigger"),
        prompt=text_of(data, "prompt"),
        tool=call.kind,
        command=call.command,
        shell_line=call.shell_line(),
        files=[as_local(file, cwd) for file in call.files()],
        call=call,
        has_failed=isinstance(response, dict) and bool(response.get("error")),
        is_partial_read=call.is_partial_read(),
        is_repeated_stop=bool(data.get("stop_hook_active") or data.get("loop_count"))
        or data.get("status") in ("aborted", "error"),
    )


def edits_in(event: Event) -> list[FileEdit]:
    """What an edit writes, as far as its input tells."""
    edits = event.call.edits(usual_file=event.files[0] if event.files else "")
    for edit in edits:
        edit.file, edit.moved_from = as_local(edit.file), as_local(edit.moved_from)
    return edits


def _caller(named: str, data: dict[str, object]) -> tuple[str, HookSupport]:
    """The client that sent the event: the named one, or one that runs its hooks too."""
    clients = {name: agent.hooks for name, agent in AGENTS.items() if agent.hooks}
    for name, client in clients.items():
        if client.borrows_from == named and any(key in data for key in client.telling_keys):
            return name, client
    return named, clients[named]


def _kind_of(data: dict[str, object], client: HookSupport) -> HookEvent | None:
    name = text_of(data, "hook_event_name")
    if not name:  # a later event has the keys of an earlier one too
        return next((event for event in reversed(client.events) if event.known_by and event.known_by in data), None)
    own = next((event for event in client.events if event.name.lower() == name.lower()), None)
    return own or hook_events().get(name)


def _first_root(data: dict[str, object]) -> str:
    roots = data.get("workspace_roots")
    return str(roots[0]) if isinstance(roots, list) and roots else ""
