"""Codex CLI."""

import os
import re

from rulefold.model.agent import (
    SHARED_ENTRY_FILE,
    SHARED_SKILLS,
    Agent,
    FileEdit,
    HookEvent,
    HookSupport,
    McpSupport,
    PatchSupport,
    SkillPolicy,
    TextReplacement,
    UserLevel,
)

_LINE_CHARS = 1_000


def _patched_files(patch: str) -> list[str]:
    if "*** " not in patch:  # spares compiling the pattern
        return []
    named = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", patch)
    return [_path_in(patch, name) for name in named if name.strip()]


def _path_in(patch: str, name: str) -> str:
    """A patch that comes through the shell may follow a change of folder."""
    folder = re.search(r"""\bcd +["']?(.+?)["']? *&& *apply_patch""", patch.partition("\n")[0][:_LINE_CHARS])
    return os.path.join(folder[1], name.strip()) if folder else name.strip()


def _patch_edits(patch: str) -> list[FileEdit]:
    """The format is Codex's own, and no unified diff: a hunk has no line numbers, and is found by its context."""
    if "*** " not in patch:
        return []
    edits = []
    text = "\n" + patch.replace("\r\n", "\n").partition("\n*** End Patch")[0]
    parts = re.split(r"\n\*\*\* (Add|Update|Delete) File: (.+)(?:\n\*\*\* Move to: (.+))?", text)
    for action, name, new_name, body in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        file = _path_in(patch, name)
        if action == "Update":
            new_file = _path_in(patch, new_name or name)
            edits.append(FileEdit(file=new_file, replacements=_replacements(body), moved_from=file))
        else:
            edits.append(FileEdit(file=file, content=_side_of(body, "+")))
    return edits


def _replacements(body: str) -> list[TextReplacement]:
    """The `@@` above a hunk may quote a line that stands above it in the file."""
    parts = ["", *re.split(r"\n@@(.*)", body)]
    return [
        TextReplacement(old=_side_of(hunk, " -"), new=_side_of(hunk, " +"), below=quoted.strip())
        for quoted, hunk in zip(parts[::2], parts[1::2], strict=True)
        if hunk
    ]


def _side_of(hunk: str, signs: str) -> str:
    """The lines that start with one of the signs, without it. An empty line counts for both sides."""
    return "".join(f"{line[1:]}\n" for line in hunk.split("\n")[1:] if line[:1] in signs)


def _forbids_implicit_use(text: str) -> bool:
    """Only a plain `false` counts. Codex takes neither `no` nor `"false"` for one, and ignores a broken file."""
    if "allow_implicit_invocation" not in text:
        return False
    import yaml

    try:
        node = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return False
    for name in ("policy", "allow_implicit_invocation"):
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        node = next((value for key, value in pairs if key.value == name), None)
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value.lower() == "false"


AGENT = Agent(
    name="codex",
    title="Codex",
    position=2,
    is_default=True,
    tested_version="0.177.3",
    signs=(SHARED_ENTRY_FILE, "AGENTS.override.md", ".codex"),
    entry_files=(SHARED_ENTRY_FILE,),
    override_file="AGENTS.override.md",
    user_level=UserLevel(
        entry_files=(".codex/AGENTS.md",),
        skill_folders=(SHARED_SKILLS, ".codex/skills"),
        moved_by=("CODEX_HOME", ".codex/"),
        transcript_folders=(".codex/sessions", ".codex/archived_sessions"),
    ),
    skill_folders=(SHARED_SKILLS, ".codex/skills"),
    lists_descriptions=False,
    skill_policy=SkillPolicy(
        file="agents/openai.yaml",
        setting="policy: {allow_implicit_invocation: false}",
        is_manual=_forbids_implicit_use,
    ),
    hooks=HookSupport(
        file=".codex/hooks.json",
        events=(
            HookEvent(name="SessionStart", moment="start"),
            HookEvent(name="UserPromptSubmit", moment="prompt"),
            HookEvent(name="PreToolUse", moment="before", denial="permission"),
            HookEvent(name="PostToolUse", moment="after", is_only_for_violations=True),
            HookEvent(name="Stop", moment="stop", accepts_context=False),
        ),
        tools={"Bash": "shell", "Edit": "edit", "Write": "edit"},
        other_tools={"shell": "shell", "shell_command": "shell", "exec_command": "shell", "apply_patch": "edit"},
        command_arguments=("command", "cmd"),
        patches=PatchSupport(
            command="apply_patch", arguments=("input", "patch"), read_files=_patched_files, read_edits=_patch_edits
        ),
    ),
    mcp=McpSupport(file=".codex/config.toml", key="mcp_servers", variables_key="env_vars"),
    entry_bytes=32_768,
)
