"""What a call of any client's tool does: its command, its files and the text that it writes.

A hook's event and a transcript give a call in the same form. The hook imports this, so it imports little.
"""

from __future__ import annotations

import json

from rulefold.model.agent import FileEdit, TextReplacement
from rulefold.model.agents import AGENTS, tool_kinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from rulefold.model.agent import PatchSupport

_CLIENTS = [agent.hooks for agent in AGENTS.values() if agent.hooks]
_TOOL_KINDS = tool_kinds()
_PARTIAL_READ_ARGUMENTS = ("offset", "limit", "start_line", "end_line", "startLine", "view_range")
_CONTENT_ARGUMENTS = ("content", "file_text")
_REPLACEMENT_ARGUMENTS = (("old_string", "new_string"), ("old_str", "new_str"), ("oldString", "newString"))
_FILE_ARGUMENTS = list(dict.fromkeys(key for client in _CLIENTS for key in client.file_arguments))
_COMMAND_ARGUMENTS = [key for client in _CLIENTS for key in client.command_arguments]


class ToolCall:
    """One call. Files are named as the client names them."""

    def __init__(self, name: str, given: object) -> None:
        self.kind = _TOOL_KINDS.get(name)
        self.arguments = _as_arguments(given)
        self.command = first_text(self.arguments, _COMMAND_ARGUMENTS)
        """A list of words is joined with spaces."""

    def shell_line(self) -> str:
        """The command as a shell would be given it. A list of words is quoted, so that each stays one word."""
        if self.kind != "shell":
            return ""
        for key in _COMMAND_ARGUMENTS:
            words = self.arguments.get(key)
            if isinstance(words, list) and len(words) > 1:
                import shlex

                return shlex.join(map(str, words))
        return self.command

    def is_partial_read(self) -> bool:
        return any(map(self.arguments.get, _PARTIAL_READ_ARGUMENTS))

    def files(self) -> list[str]:
        """The files that the call names, directly or inside a patch.

        One client calls the hook for every tool, and the `path` of a search is no file that is edited.
        """
        keys = _FILE_ARGUMENTS if self.kind in ("edit", "read") else ["file_path"]
        files = [text_of(part, key) for part in (self.arguments, *self._single_edits()) for key in keys]
        for patches, patch in self._patches():
            files += patches.read_files(patch)
        return list(dict.fromkeys(filter(None, files)))

    def edits(self, usual_file: str) -> list[FileEdit]:
        """What the call writes, as far as it tells. `usual_file` is the one meant where an edit names none itself."""
        patched = [edit for patches, patch in self._patches() for edit in patches.read_edits(patch)]
        if patched or self.kind != "edit" or not usual_file:
            return patched

        for key in _CONTENT_ARGUMENTS:
            if isinstance(content := self.arguments.get(key), str):
                return [FileEdit(file=usual_file, content=content)]
        replacements: dict[str, list[TextReplacement]] = {}
        for step in self._single_edits():
            for old, new in _REPLACEMENT_ARGUMENTS:
                if isinstance(step.get(new), str):
                    replacement = TextReplacement(
                        old=text_of(step, old).replace("\r\n", "\n"),
                        new=text_of(step, new).replace("\r\n", "\n"),
                        everywhere=bool(step.get("replace_all") or step.get("allow_multiple")),
                    )
                    replacements.setdefault(text_of(step, "filePath") or usual_file, []).append(replacement)
        return [FileEdit(file=path, replacements=of_file) for path, of_file in replacements.items()]

    def _single_edits(self) -> list[dict[str, object]]:
        """A call may make several."""
        several = self.arguments.get("edits", self.arguments.get("replacements"))
        return [step for step in several if isinstance(step, dict)] if isinstance(several, list) else [self.arguments]

    def _patches(self) -> Iterator[tuple[PatchSupport, str]]:
        """The text that may be a patch, with each way to read one."""
        for client in _CLIENTS:
            patches = client.patches
            if patches and (self.kind == "edit" or (self.kind == "shell" and patches.command in self.command)):
                yield patches, self.command or first_text(self.arguments, patches.arguments)


def _as_arguments(given: object) -> dict[str, object]:
    """Some clients send them as JSON inside a string. A patch may come as a bare string."""
    if isinstance(given, str) and given.startswith("{"):
        try:
            return dict(json.loads(given))
        except (ValueError, RecursionError):
            pass
    if isinstance(given, str):
        return {"input": given}
    return given if isinstance(given, dict) else {}


def first_text(data: dict[str, object], keys: Sequence[str]) -> str:
    return next(filter(None, (text_of(data, key) for key in keys)), "")


def text_of(data: dict[str, object], key: str) -> str:
    """A field as text, whatever the client sent. A command may come as a list of words."""
    value = data.get(key)
    if isinstance(value, list):
        return " ".join(map(str, value))
    return value if isinstance(value, str) else ""
