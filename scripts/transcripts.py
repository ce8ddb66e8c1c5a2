"""Write conversations as each client does, for the tests, the benchmark and the scoring of signals.

A step is one of these, and `make clients` holds the formats against the real clients:

    {"person": TEXT}   {"agent": TEXT}   {"command": LINE, "output": TEXT}   {"read": PATH}
    {"edit": PATH, "old": TEXT, "new": TEXT}   {"delivered": [REF, ...]}   {"hook": TEXT}
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

Step = dict[str, Any]
Line = dict[str, Any]
START = datetime(2026, 3, 2, 9, tzinfo=UTC)
CLIENTS = ("claude", "codex", "gemini")


class Conversation(NamedTuple):
    name: str
    folder: Path
    steps: list[Step]
    start: datetime = START

    def timed(self) -> Iterator[tuple[str, str, Step]]:
        """Each step with an id and a time. They are a second apart."""
        for number, step in enumerate(self.steps):
            if "delivered" in step:
                pages = [f"[{ref}: skills/{ref.replace('/', '/contracts/')}.md]\nText." for ref in step["delivered"]]
                step = {"hook": "\n\n".join(["Rules for this work:", *pages])}
            time = (self.start + timedelta(seconds=number)).strftime("%Y-%m-%dT%H:%M:%S.000Z")
            yield f"{self.name}-{number}", time, step


def claude_lines(conversation: Conversation) -> Iterator[Line]:
    for name, time, step in conversation.timed():
        row = {"uuid": name, "timestamp": time, "sessionId": conversation.name, "cwd": str(conversation.folder)}
        if "person" in step:
            yield {**row, "type": "user", "message": {"role": "user", "content": step["person"]}}
        elif "hook" in step:
            attachment = {"type": "hook_additional_context", "content": [step["hook"]]}
            yield {**row, "type": "attachment", "attachment": attachment}
        elif "agent" in step:
            content = [{"type": "text", "text": step["agent"]}]
            yield {**row, "type": "assistant", "message": {"id": name, "role": "assistant", "content": content}}
        else:
            tool, given = _call(conversation, step, ("Bash", "Read", "Write", "Edit"))
            content = [{"type": "tool_use", "id": name, "name": tool, "input": given}]
            yield {**row, "type": "assistant", "message": {"id": name, "role": "assistant", "content": content}}
            content = [{"type": "tool_result", "tool_use_id": name, "content": step.get("output", "Done.")}]
            yield {**row, "uuid": f"{name}-result", "type": "user", "message": {"role": "user", "content": content}}


def codex_lines(conversation: Conversation) -> Iterator[Line]:
    yield {"type": "session_meta", "payload": {"id": conversation.name, "cwd": str(conversation.folder)}}
    for name, time, step in conversation.timed():
        roles = {"person": "user", "agent": "assistant", "hook": "developer"}
        if key := next((key for key in roles if key in step), None):
            items = [{"type": "message", "role": roles[key], "content": [{"type": "input_text", "text": step[key]}]}]
        elif "edit" in step:
            action = f"Update File: {step['edit']}\n@@" if step.get("old") else f"Add File: {step['edit']}"
            lines = [f"-{line}" for line in step.get("old", "").splitlines()]
            lines += [f"+{line}" for line in step["new"].splitlines()]
            patch = "\n".join(["*** Begin Patch", f"*** {action}", *lines, "*** End Patch"])
            items = [{"type": "custom_tool_call", "call_id": name, "name": "apply_patch", "input": patch}]
        else:
            given = json.dumps({"cmd": step.get("command") or f"cat {step['read']}"})
            items = [
                {"type": "function_call", "call_id": name, "name": "exec_command", "arguments": given},
                {"type": "function_call_output", "call_id": name, "output": step.get("output", "Done.")},
            ]
        yield from ({"timestamp": time, "type": "response_item", "payload": item} for item in items)


def gemini_lines(conversation: Conversation) -> Iterator[Line]:
    yield {"sessionId": conversation.name, "projectHash": _hash_of(conversation.folder), "kind": "main"}
    for name, time, step in conversation.timed():
        message = {"id": name, "timestamp": time}
        if "person" in step:
            yield {**message, "type": "user", "content": [{"text": step["person"]}]}
        elif "hook" in step:
            yield {**message, "type": "user", "content": [{"text": f"<hook_context>{step['hook']}</hook_context>"}]}
        elif "agent" in step:
            yield {**message, "type": "gemini", "content": step["agent"]}
        else:
            tool, given = _call(conversation, step, ("run_shell_command", "read_file", "write_file", "replace"))
            call = {"id": name, "name": tool, "args": given}
            result = [{"functionResponse": {"name": tool, "response": {"output": step.get("output", "Done.")}}}]
            yield {**message, "type": "gemini", "content": "", "toolCalls": [call]}
            yield {**message, "type": "gemini", "content": "", "toolCalls": [{**call, "result": result}]}
        yield {"$set": {"lastUpdated": time}}


def _call(conversation: Conversation, step: Step, tools: tuple[str, str, str, str]) -> tuple[str, dict[str, str]]:
    shell, read, write, edit = tools
    if "command" in step:
        return shell, {"command": step["command"]}
    file = str(conversation.folder / (step.get("read") or step["edit"]))
    if "read" in step:
        return read, {"file_path": file}
    if not step.get("old"):
        return write, {"file_path": file, "content": step["new"]}
    return edit, {"file_path": file, "old_string": step["old"], "new_string": step["new"]}


def _hash_of(folder: Path) -> str:
    return hashlib.sha256(str(folder).encode()).hexdigest()


LINES = {"claude": claude_lines, "codex": codex_lines, "gemini": gemini_lines}


def usual_file(home: Path, agent: str, conversation: Conversation) -> Path:
    if agent == "claude":
        return home / ".claude/projects" / re.sub(r"\W", "-", str(conversation.folder)) / f"{conversation.name}.jsonl"
    if agent == "codex":
        return home / f".codex/sessions/{conversation.start:%Y/%m/%d}/rollout-{conversation.name}.jsonl"
    return home / f".gemini/tmp/{_hash_of(conversation.folder)[:8]}/chats/session-{conversation.name}.jsonl"


def write_lines(file: Path, lines: Iterable[Line]) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    with open(file, "w", encoding="utf-8", errors="backslashreplace") as opened:
        opened.writelines(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    return file


def write_transcript(home: Path, agent: str, conversation: Conversation) -> Path:
    """In the client's usual place."""
    file = write_lines(usual_file(home, agent, conversation), LINES[agent](conversation))
    if agent == "gemini":
        (file.parents[1] / ".project_root").write_text(str(conversation.folder), encoding="utf-8")
    return file
