"""Gemini CLI writes a message again, under the same id, whenever it learns more of it.

After a compression it writes a summary, and then the turns that it keeps once more, under new ids.
"""

from pathlib import Path
from typing import Any

import msgspec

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

_BOOKKEEPING = ("info", "warning", "error")
_ADDED_TAGS = "session_context|hook_context|state_snapshot"
_NOTICES = (
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:",
    "System: Please continue",
    "System: Potential loop detected",
)
_BEFORE_REFERENCED_FILES = "--- Content from referenced files ---"
_ANSWER_TO_A_SUMMARY = "Got it. Thanks for the additional context!"


class _GeminiHeader(TranscriptRecord, frozen=True):
    session_id: str
    project_hash: str = ""
    kind: str | None = None


class _GeminiPart(TranscriptRecord, frozen=True):
    text: str = ""
    thought: Any = None
    function_response: Any = None


class _GeminiCall(TranscriptRecord, frozen=True):
    name: str
    args: Any = None
    result: Any = None


class _GeminiMessage(TranscriptRecord, frozen=True):
    id: str
    type: str
    timestamp: str = ""
    content: str | list[_GeminiPart | str] | None = None
    display_content: str | list[_GeminiPart | str] | None = None
    """What the person typed, where the client has added to it."""
    tool_calls: tuple[_GeminiCall, ...] = ()

    def item(self, kind: TranscriptItemKind, text: str, arguments: object = None) -> TranscriptItem:
        return TranscriptItem(kind, f"{self.id} {self.timestamp}", self.timestamp, text, arguments)


class GeminiReader(TranscriptReader):
    """Only the answer to it shows that a message is a summary, so each of the user's waits for the next record."""

    @staticmethod
    def recognises(record: JsonObject) -> bool:
        return "sessionId" in record and "type" not in record

    def read(self, record: JsonObject) -> list[TranscriptItem]:
        if "$patch" in record or "$rewindTo" in record or "$set" in record:
            if self.state.is_replaying and _reorders_the_messages(record):
                self.state.is_replaying, self.waiting = False, []
            return self._read_all(record["$set"].get("messages")) if isinstance(record.get("$set"), dict) else []
        if self.recognises(record):
            self._begin(msgspec.convert(record, _GeminiHeader))
            return self._read_all(record.get("messages"))
        if record.get("type") in _BOOKKEEPING:
            return []
        return self._read_message(msgspec.convert(record, _GeminiMessage))

    def _begin(self, header: _GeminiHeader) -> None:
        """Above `chats`, a file names the project. A subagent's transcript lies in a folder named for its parent."""
        state, folders = self.state, Path(self.file).parents
        state.is_subagent = header.kind == "subagent"
        state.conversation = folders[0].name if state.is_subagent else header.session_id
        state.folder_hash = header.project_hash
        for folder in folders[1:3]:
            if not state.folder and (marker := folder / ".project_root").is_file():
                state.folder = marker.read_text("utf-8-sig", "replace").strip()

    def _read_all(self, records: object) -> list[TranscriptItem]:
        messages = msgspec.convert(records or [], list[JsonObject])
        spoken = [message for message in messages if message.get("type") in ("user", "gemini")]
        return [item for message in spoken for item in self._read_message(msgspec.convert(message, _GeminiMessage))]

    def _read_message(self, message: _GeminiMessage) -> list[TranscriptItem]:
        state = self.state
        if message.type == "user":
            earlier = self.release()
            self.waiting = self._to_the_agent(message)
            return [] if state.is_replaying else earlier
        if message.type != "gemini":
            raise UnknownRecordError

        text = "".join(part.text for part in _parts(message.content) if not part.thought)
        # What the model has just said is a string. What is replayed comes in parts.
        state.is_replaying = isinstance(message.content, list) and (state.is_replaying or text == _ANSWER_TO_A_SUMMARY)
        if state.is_replaying:
            self.waiting = []
            return []
        items = [*self.release(), message.item("agent", text)]
        items += [message.item("call", call.name, call.args) for call in message.tool_calls]
        return items + [message.item("unsaid", "\n".join(texts_in(call.result))) for call in message.tool_calls]

    def _to_the_agent(self, message: _GeminiMessage) -> list[TranscriptItem]:
        """The results of tools are left out here, since they also stand with their calls."""
        whole = "\n".join(part.text for part in _parts(message.content))
        if self.state.is_subagent or whole.startswith(_NOTICES) or whole == "Please continue.":
            return [message.item("unsaid", whole)]
        typed, added = split_off_tags(whole, _ADDED_TAGS)
        if message.display_content:
            typed = "".join(part.text for part in _parts(message.display_content))
        elif any(part.function_response for part in _parts(message.content)):
            typed = ""  # any text beside a result is a tool's or a hook's
        return [message.item("person", typed.partition(_BEFORE_REFERENCED_FILES)[0]), message.item("unsaid", added)]


def _parts(content: str | list[_GeminiPart | str] | None) -> list[_GeminiPart]:
    given = [content] if isinstance(content, str) else content or []
    return [_GeminiPart(text=part) if isinstance(part, str) else part for part in given]


def _reorders_the_messages(record: JsonObject) -> bool:
    return "$set" not in record or (isinstance(record["$set"], dict) and "messages" in record["$set"])
