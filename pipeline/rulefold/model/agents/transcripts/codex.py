"""Codex writes a file for each conversation and each subagent, and appends to it when one is resumed.

What is said stands twice, as a `response_item` and as an event. Every version has the first, so that one is read.
"""

import hashlib
import re
from typing import Any

import msgspec
from msgspec import Struct, field

from rulefold.model.transcript import (
    JsonObject,
    TranscriptItem,
    TranscriptItemKind,
    TranscriptReader,
    UnknownRecordError,
    split_off_tags,
    texts_in,
)

_BOOKKEEPING = ("compacted", "world_state", "token_usage_record", "inter_agent_communication_metadata")
_ADDED_TAGS = (
    r"environment_context|user_instructions|INSTRUCTIONS|hook_prompt|turn_aborted|user_shell_command|user_action"
    r"|skill|subagent_notification"
)
_NOTICES = (
    "# AGENTS.md instructions",
    "Another language model started to solve this problem",
    "You were originally given instructions from a user",
    "Warning: apply_patch was requested via",
)
_BEFORE_THE_REQUEST = "## My request for Codex:"  # an editor puts its open files above this
_MADE_BY_A_SCRIPT = "exec-"


class _CodexLine(Struct):
    type: str
    payload: JsonObject
    timestamp: str = ""
    metadata: JsonObject | None = None


class _CodexSession(Struct):
    id: str
    cwd: str = ""
    session_id: str | None = None
    forked_from_id: str | None = None
    source: Any = None


class _CodexPart(Struct):
    text: str = ""


class _CodexOrigin(Struct):
    turn_id: str = ""
    content_item_metadata: list[JsonObject] = field(default_factory=list)


class _CodexItem(Struct):
    type: str
    id: str | None = None
    role: str = ""
    content: list[_CodexPart] | str | None = None
    name: str = ""
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    origin: _CodexOrigin | None = field(default=None, name="internal_chat_message_metadata_passthrough")

    @property
    def texts(self) -> list[str]:
        return [self.content] if isinstance(self.content, str) else [part.text for part in self.content or ()]


class _CodexChange(Struct):
    content: str = ""
    unified_diff: str = ""
    type: str = ""


class CodexReader(TranscriptReader):
    """A script's edit is recorded after the hook's reply to it. So what is unsaid waits for the model's next item."""

    @staticmethod
    def recognises(record: JsonObject) -> bool:
        return record.get("type") == "session_meta"

    def read(self, record: JsonObject) -> list[TranscriptItem]:
        if record.get("type") in _BOOKKEEPING:
            return []
        line = msgspec.convert(record, _CodexLine)
        if line.type == "session_meta":
            self._begin(msgspec.convert(line.payload, _CodexSession))
            return []
        if line.type == "turn_context":
            self.state.folder = str(line.payload.get("cwd") or self.state.folder)
            return []
        if line.type == "event_msg":
            calls, outputs = _done_by_a_script(line)
            self.waiting += outputs
            return calls
        if line.type != "response_item":
            raise UnknownRecordError
        if line.metadata and line.metadata.get("compaction_output"):
            return []

        given = msgspec.convert(line.payload, _CodexItem)
        items = [self._item(given, line.timestamp, *content) for content in self._contents(given) if content[1]]
        if any(item.kind != "unsaid" for item in items):
            return self.release() + items
        self.waiting += items
        return []

    def _begin(self, session: _CodexSession) -> None:
        """In older versions, a fork has its parent's whole file after its own first line."""
        state = self.state
        state.chain = session.id
        if state.conversation:
            return
        state.is_subagent = isinstance(session.source, dict) and "subagent" in session.source
        state.conversation = (state.is_subagent and session.session_id) or session.id
        state.forked_from = "" if state.is_subagent else session.forked_from_id or ""
        state.folder = session.cwd

    def _contents(self, given: _CodexItem) -> list[tuple[TranscriptItemKind, str, object]]:
        """The kind, the text and the arguments of each item."""
        if given.type in ("function_call", "custom_tool_call"):
            return [("call", given.name, given.arguments or given.input)]
        if given.type == "local_shell_call":
            return [("call", "shell", given.action)]
        if given.type.endswith("_output"):
            return [("unsaid", "\n".join(texts_in(given.output)), None)]
        if given.type != "message":
            return []
        if given.role == "assistant":
            return [("agent", "\n".join(given.texts), None)]

        typed, unsaid = [], []
        for index, text in enumerate(given.texts):
            if given.role != "user" or self.state.is_subagent or _is_added(given, index) or text.startswith(_NOTICES):
                unsaid.append(text)
            else:
                own, added = split_off_tags(text.rpartition(_BEFORE_THE_REQUEST)[2], _ADDED_TAGS)
                typed.append("" if re.fullmatch(r"</?image\b[^<>]*>", own) else own)
                unsaid.append(added)
        return [("person", "\n".join(typed).strip(), None), ("unsaid", "\n".join(unsaid), None)]

    def _item(
        self, given: _CodexItem, time: str, kind: TranscriptItemKind, text: str, arguments: object
    ) -> TranscriptItem:
        """A copy gets a new time. Where it has no id either, it is known by all that was said before it."""
        if kind != "unsaid" and text.strip():
            self.state.chain = hashlib.sha256(ascii((self.state.chain, text, arguments)).encode()).hexdigest()[:16]
        has_ids = given.id and given.origin and given.origin.turn_id
        identity = f"{given.origin.turn_id} {given.id}" if given.origin and has_ids else self.state.chain
        return TranscriptItem(kind, identity, time, text, arguments)


def _is_added(message: _CodexItem, index: int) -> bool:
    """Newer versions say where each part of a message comes from."""
    notes = message.origin.content_item_metadata if message.origin else []
    provenance = notes[index].get("provenance") if index < len(notes) else None
    return isinstance(provenance, dict) and provenance.get("type") != "user"


def _done_by_a_script(line: _CodexLine) -> tuple[list[TranscriptItem], list[TranscriptItem]]:
    """Calls and their output. Newer models call tools from a script, and only events tell what that did."""
    done = line.payload.get("item")
    if line.payload.get("type") != "item_completed" or not isinstance(done, dict):
        return [], []
    identity = str(done.get("id"))
    if not identity.startswith(_MADE_BY_A_SCRIPT):
        return [], []

    calls: list[tuple[str, object]] = []
    if done.get("type") == "CommandExecution":
        calls.append(("shell", {"command": done.get("command")}))
    elif done.get("type") == "McpToolCall":
        calls.append((str(done.get("tool")), done.get("arguments")))
    elif done.get("type") == "FileChange":
        changes = msgspec.convert(done.get("changes"), dict[str, _CodexChange])
        calls += [("apply_patch", _as_patch(file, change)) for file, change in changes.items()]
    output = "\n".join(texts_in([done.get("aggregated_output"), done.get("result")]))
    items = [TranscriptItem("call", identity, line.timestamp, tool, arguments) for tool, arguments in calls]
    return items, [TranscriptItem("unsaid", identity, line.timestamp, output)]


def _as_patch(file: str, change: _CodexChange) -> str:
    if change.type == "update":
        return f"*** Update File: {file}\n{change.unified_diff.rstrip()}"
    if change.type == "delete":
        return f"*** Delete File: {file}"
    return f"*** Add File: {file}" + "".join(f"\n+{line}" for line in change.content.splitlines())
