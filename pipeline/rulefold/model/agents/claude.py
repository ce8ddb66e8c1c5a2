"""Claude Code."""

from __future__ import annotations

import os
import re

from rulefold.model.agent import (
    SHARED_ENTRY_FILE,
    Agent,
    HookEvent,
    HookSupport,
    McpSupport,
    RuleFormat,
    Scope,
    UserLevel,
)
from rulefold.model.glob_dialects import yaml_list

TYPE_CHECKING = False  # the hook imports this module, and has no time for `typing`
if TYPE_CHECKING:
    from collections.abc import Sequence

    from rulefold.model.fields import Fields

_DEFINITION_BYTES = 20_000


def _write_header(patterns: Sequence[str]) -> str:
    # Without a slash, Claude would match the name of a file in the root at any depth.
    anchored = dict.fromkeys(re.sub(r"^(!?)([^/]*)$", r"\1/\2", pattern) for pattern in patterns)
    return yaml_list("paths", list(anchored))


def _read_scope(fields: Fields, text: str) -> Scope:
    globs = fields.texts("paths")
    header = text.split("\n---")[0]
    for key in ("globs", "applyTo"):
        if key in fields.values and not globs:
            return Scope(when="start", mistake=f"Claude knows only `paths`, not `{key}`, so this rule is always on")
    if "paths" not in fields.values:
        return Scope(when="start")
    if not text.startswith("---"):
        return Scope(when="start", mistake="text above the opening `---` hides `paths`, so this rule is always on")
    if re.search(r"(?m)^\s*- \*", header):
        return Scope(when="start", mistake="an unquoted glob breaks the `paths` list, so this rule is always on")
    if not globs or globs == ("**",):
        return Scope(when="start", mistake="with an empty `paths`, or `**`, this rule is always on")
    if not _is_valid_yaml(header):
        return Scope(when="never", mistake="Claude drops a rule whose frontmatter is not valid YAML")

    dead = [glob for glob in globs if glob.startswith("./") or "@(" in glob]
    if dead:
        live = tuple(glob for glob in globs if glob not in dead)
        return Scope(when="path" if live else "never", globs=live, mistake=f"`{dead[0]}` never matches in Claude")
    # Unlike git, Claude matches `folder/**` at any depth.
    return Scope(when="path", globs=tuple(re.sub(r"^([^/!]+)/\*\*$", r"**/\1/**", glob) for glob in globs))


def _read_skill_globs(fields: Fields, text: str) -> tuple[str, ...]:
    """A skill's `paths` are read like a rule's. Where a rule would be always on, the skill is listed at start."""
    return _read_scope(fields, text).globs


def _is_valid_yaml(header: str) -> bool:
    import yaml

    try:
        yaml.compose(re.sub(r"(?m)^(\w+): \*.*", r"\1: x", header))  # Claude repairs `key: *.ts` by itself
    except yaml.YAMLError:
        return False
    return True


def _skips_entry_files(subagent: str, root: str) -> bool:
    if subagent in ("Explore", "Plan"):
        return True
    try:
        with open(os.path.join(root, ".claude/agents", f"{os.path.basename(subagent)}.md"), "rb") as definition:
            return bool(re.search(rb"(?m)^omitClaudeMd: *true", definition.read(_DEFINITION_BYTES)))
    except (OSError, ValueError):
        return False


AGENT = Agent(
    name="claude",
    title="Claude Code",
    other_names=("claude-code",),
    position=1,
    is_default=True,
    tested_version="2.1.358",
    signs=("CLAUDE.md", "CLAUDE.local.md", ".claude"),
    entry_files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
    fallback_entry_file=SHARED_ENTRY_FILE,
    personal_file="CLAUDE.local.md",
    user_level=UserLevel(
        entry_files=(".claude/CLAUDE.md",),
        skill_folders=(".claude/skills",),
        rule_folder=".claude/rules",
        moved_by=("CLAUDE_CONFIG_DIR", ".claude/"),
        permissions_file=".claude/settings.json",
        transcript_folders=(".claude/projects",),
    ),
    nested_files=("CLAUDE.md",),
    drops_comments=True,
    import_hops=4,
    merges_linked_files=True,
    skill_folders=(".claude/skills",),
    knows_manual_key=True,
    read_skill_globs=_read_skill_globs,
    rule_format=RuleFormat(
        folder=".claude/rules",
        suffix=".md",
        globs_key="paths",
        write_header=_write_header,
        read_scope=_read_scope,
        reads_imports=True,
        is_always_on_without_globs=True,
        needs_a_row_too=True,  # they arrive only after a first write, and do not survive compaction
    ),
    block_files=("CLAUDE.md", ".claude/CLAUDE.md"),
    private_file=".claude/CLAUDE.md",
    hooks=HookSupport(
        file=".claude/settings.json",
        events=(
            HookEvent(name="SessionStart", moment="start"),
            HookEvent(name="UserPromptSubmit", moment="prompt"),
            HookEvent(name="PreToolUse", moment="before", denial="permission"),
            HookEvent(name="PostToolUse", moment="after", is_only_for_violations=True),
            HookEvent(name="SubagentStart", moment="subagent"),
            HookEvent(name="Stop", moment="stop", accepts_context=False),
        ),
        tools={
            "Bash": "shell",
            "PowerShell": "shell",
            "Monitor": "shell",
            "Edit": "edit",
            "Write": "edit",
            "MultiEdit": "edit",
            "NotebookEdit": "edit",
            "Read": "read",
        },
        file_arguments=("file_path", "notebook_path"),
        is_read_from_above=False,
        project_variable="CLAUDE_PROJECT_DIR",
        loads_rules_on=("read", "edit"),
        own_variable="CLAUDE_CODE_ENTRYPOINT",
        skips_entry_files=_skips_entry_files,
    ),
    mcp=McpSupport(file=".mcp.json"),
)
