"""Claude Code writes a file for each conversation and each subagent. A fork copies records with their ids and times."""

import re
from pathlib import PurePath
from typing import Any

import msgspec
from msgspec import Struct, field

from rulefold.model.transcript import (
    JsonObject,
    TranscriptItem,
    TranscriptItemKind,
    TranscriptReader,
    TranscriptRecord,
    UnknownRecordError,
    split_off_tags,
    texts_in,
)

_BOOKKEEPING = re.compile(
    r"system|summary|progress|mode|tag|queue-operation|last-prompt|tools-used|call-started|cost-state|atis-latch"
    r"|permission-mode|pr-link|worktree-state|content-replacement|api-request.*|agent-.*|.*-title|.*-snapshot|file-.*"
)
_ADDED_TAGS = r"system-reminder|ide_\w+|[\w-]+-hook|command-message|task-notification|teammate-message"
_NOTICE = re.compile(
    r"\[Request interrupted by user|This session is being continued from a previous|<(?:bash|local-command)-\w+>"
    r"|[\w:]+ (?:hook|operation) feedback:|Operation stopped by hook"
)
_SESSION_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ATTACHMENTS_WITH_RULES = ("hook_additional_context", "hook_blocking_error", "nested_memory", "instructions")
_REFUSAL = "The user doesn't want to proceed with this tool use."
_BEFORE_THE_REASON = "the user said:\n"


class _ClaudeBlock(Struct):
    type: str
    text: str = ""
    name: str = ""
    input: Any = None
    content: Any = None


class _ClaudeMessage(Struct):
    content: str | list[_ClaudeBlock]
    id: str | None = None
    model: str | None = None

    @property
    def blocks(self) -> list[_ClaudeBlock]:
        return [_ClaudeBlock("text", self.content)] if isinstance(self.content, str) else self.content


class _ClaudeRow(TranscriptRecord, frozen=True):
    type: str
    uuid: str = ""
    timestamp: str = ""
    session_id: str = ""
    cwd: str = ""
    message: _ClaudeMessage | None = None
    attachment: JsonObject = field(default_factory=dict)
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    hook_text: bool = False

    def item(self, kind: TranscriptItemKind, text: str, arguments: object = None) -> TranscriptItem:
        identity = f"{self.uuid or self.session_id} {self.timestamp}"
        return TranscriptItem(kind, identity, self.timestamp, text, arguments)


class ClaudeReader(TranscriptReader):
    """Calls that the model made at once are recorded one by one, each with its result.

    A later one was not made in the light of an earlier one's result, so results wait for the end of the message.
    """

    _message_id: str | None = None

    @staticmethod
    def recognises(record: JsonObject) -> bool:
        return "type" in record and ("sessionId" in record or ("uuid" in record and "message" in record))

    def read(self, record: JsonObject) -> list[TranscriptItem]:
        if _BOOKKEEPING.fullmatch(str(record.get("type"))):
            return []
        row = msgspec.convert(record, _ClaudeRow)
        self.state.conversation = self.state.conversation or self._conversation_of(row)
        self.state.folder = row.cwd or self.state.folder

        if row.type == "assistant" and row.message:
            is_the_same_message = row.message.id is not None and row.message.id == self._message_id
            self._message_id = row.message.id
            return ([] if is_the_same_message else self.release()) + _from_the_agent(row, row.message)
        if row.type == "user" and row.message:
            items = [item for block in row.message.blocks for item in _to_the_agent(row, block)]
        elif row.type == "attachment":
            items = _attached(row)
        else:
            raise UnknownRecordError
        if any(item.kind == "person" for item in items):
            return self.release() + items
        self.waiting += items
        return []

    def _conversation_of(self, row: _ClaudeRow) -> str:
        """In older versions, what a resumed conversation has copied keeps its parent's id. The file has its own."""
        name = PurePath(self.file).stem
        is_named_by_the_client = _SESSION_ID.fullmatch(name) and not row.is_sidechain
        return name if is_named_by_the_client else row.session_id or name


def _from_the_agent(row: _ClaudeRow, message: _ClaudeMessage) -> list[TranscriptItem]:
    if message.model == "<synthetic>":  # the client's own words, such as an error of the API
        return []
    items = []
    for block in message.blocks:
        if block.type == "text":
            items.append(row.item("agent", block.text))
        elif block.type == "tool_use":
            items.append(row.item("call", block.name, block.input))
    return items


def _to_the_agent(row: _ClaudeRow, block: _ClaudeBlock) -> list[TranscriptItem]:
    if block.type == "text":
        return _typed(row, block.text)
    if block.type != "tool_result":
        return []
    result = "\n".join(texts_in(block.content))
    if result.startswith(_REFUSAL) and _BEFORE_THE_REASON in result:
        return _typed(row, result.partition(_BEFORE_THE_REASON)[2])
    return [row.item("unsaid", result)]


def _attached(row: _ClaudeRow) -> list[TranscriptItem]:
    attachment = row.attachment
    if attachment.get("type") in _ATTACHMENTS_WITH_RULES:
        return [row.item("unsaid", "\n".join(texts_in(attachment)))]
    was_typed_meanwhile = attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta")
    if attachment.get("type") == "queued_command" and was_typed_meanwhile:
        message = msgspec.convert({"content": attachment.get("prompt")}, _ClaudeMessage)
        return [item for block in message.blocks for item in _to_the_agent(row, block)]
    return []


def _typed(row: _ClaudeRow, text: str) -> list[TranscriptItem]:
    """Much that has the user's role comes from the client, a hook or a parent agent."""
    if row.is_compact_summary:
        return []
    if row.is_meta or row.hook_text or row.is_sidechain or _NOTICE.match(text):
        return [row.item("unsaid", text)]
    typed, added = split_off_tags(text, _ADDED_TAGS)
    if typed.startswith("<command-name>"):
        name = typed.removeprefix("<command-name>").partition("</")[0]
        arguments = typed.partition("<command-args>")[2].removesuffix("</command-args>").strip()
        typed = arguments and f"{name} {arguments}"
    return [row.item("person", typed), row.item("unsaid", added)] if typed else [row.item("unsaid", added)]
