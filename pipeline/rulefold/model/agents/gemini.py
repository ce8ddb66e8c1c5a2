"""Gemini CLI."""

from rulefold.model.agent import SHARED_SKILLS, Agent, HookEvent, HookSupport, McpSupport, UserLevel

_SETTINGS = ".gemini/settings.json"

AGENT = Agent(
    name="gemini",
    title="Gemini CLI",
    other_names=("gemini-cli",),
    position=3,
    is_default=True,
    tested_version="0.72.0",
    signs=("GEMINI.md", _SETTINGS, ".gemini/skills"),
    entry_files=("GEMINI.md",),
    entry_names_setting=(_SETTINGS, "fileName"),
    user_level=UserLevel(
        entry_files=(".gemini/GEMINI.md",),
        skill_folders=(SHARED_SKILLS, ".gemini/skills"),
        moved_by=("GEMINI_CLI_HOME", ""),
        transcript_folders=(".gemini/tmp/*/chats",),
    ),
    nested_files=("GEMINI.md",),
    import_hops=5,
    skill_folders=(SHARED_SKILLS, ".gemini/skills"),
    merges_skills_by_name=True,
    private_file=".rulefold/gemini.md",
    hooks=HookSupport(
        file=_SETTINGS,
        events=(
            HookEvent(name="SessionStart", moment="start"),
            HookEvent(name="PreCompress", moment="compress", accepts_context=False, may_be_idle=True),
            HookEvent(name="BeforeAgent", moment="prompt", denial="deny"),
            HookEvent(name="BeforeTool", moment="before", accepts_context=False, denial="deny"),
            HookEvent(name="AfterTool", moment="after"),
            HookEvent(name="AfterAgent", moment="stop", accepts_context=False),
        ),
        tools={"run_shell_command": "shell", "write_file": "edit", "replace": "edit", "read_file": "read"},
        file_arguments=("file_path", "absolute_path"),
        is_read_from_above=False,
        project_variable="GEMINI_PROJECT_DIR",
    ),
    mcp=McpSupport(file=_SETTINGS, is_read_from_above=False, secrets_key="env"),
)
