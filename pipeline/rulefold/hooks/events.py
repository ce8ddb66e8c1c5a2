"""Each client's events and replies, in one vocabulary."""

import os
import re

AGENTS = ("claude", "codex", "gemini")
_MOMENTS = {
    "SessionStart": "start",
    "PreCompress": "compress",
    "UserPromptSubmit": "prompt",
    "BeforeAgent": "prompt",
    "PreToolUse": "before",
    "BeforeTool": "before",
    "AfterTool": "after",
    "Stop": "stop",
    "AfterAgent": "stop",
}
_TOOLS = {
    **dict.fromkeys(("Bash", "shell", "exec_command", "run_shell_command"), "shell"),
    **dict.fromkeys(("Edit", "Write", "MultiEdit", "NotebookEdit", "apply_patch", "write_file", "replace"), "edit"),
    **dict.fromkeys(("Read", "read_file"), "read"),
}


class Event:
    def __init__(self, agent: str, data: dict[str, object]) -> None:
        self.agent = agent
        self.name = _text(data, "hook_event_name")
        self.moment = _MOMENTS.get(self.name, "")
        # A subagent has a context of its own.
        self.conversation = "-".join(filter(None, [agent, _text(data, "session_id"), _text(data, "agent_id")]))
        self.cwd = _text(data, "cwd") or os.getcwd()
        self.source = _text(data, "source") or _text(data, "trigger")
        self.prompt = _text(data, "prompt")
        self.is_repeated_stop = bool(data.get("stop_hook_active"))

        given = data.get("tool_input")
        self.tool = _TOOLS.get(_text(data, "tool_name"), "")
        self.command = _text(given, "command") or _text(given, "cmd")
        named = [_text(given, key) for key in ("file_path", "notebook_path", "absolute_path")]
        self.files = [file for file in named if file]
        # Codex sends a patch, and may also pipe one to `apply_patch` in its shell.
        if self.tool == "edit" or (self.tool == "shell" and "apply_patch" in self.command):
            self.files += patched_files(self.command or _text(given, "input") or _text(given, "patch"))

    @property
    def is_edit(self) -> bool:
        return self.tool != "read" and bool(self.files)

    @property
    def accepts_context(self) -> bool:
        return self.name not in ("BeforeTool", "PreCompress") and self.moment != "stop"

    def context(self, text: str) -> dict[str, object]:
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}} if text else {}

    def denial(self, reason: str) -> dict[str, object]:
        if self.name == "PreToolUse":
            output = {"hookEventName": self.name, "permissionDecision": "deny", "permissionDecisionReason": reason}
            return {"hookSpecificOutput": output}
        return {"decision": "deny" if self.name in ("BeforeTool", "BeforeAgent") else "block", "reason": reason}


def patched_files(patch: str) -> list[str]:
    if "*** " not in patch:
        return []
    named = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", patch)
    return [name.strip() for name in named if name.strip()]


def _text(data: object, key: str) -> str:
    value = data.get(key) if isinstance(data, dict) else None
    return " ".join(map(str, value)) if isinstance(value, list) else value if isinstance(value, str) else ""
