"""Each agent's surfaces and limits, as data. docs/agents.md says which were observed and which are documented only."""

from dataclasses import dataclass

from rulefold.diagnostics import Position, failure


@dataclass(frozen=True)
class Agent:
    name: str
    entry_files: tuple[str, ...]
    """Read at start. The first is where `sync` prefers to write."""
    skill_folders: tuple[str, ...]
    """The first is where `sync` prefers to install."""
    rule_formats: tuple[str, ...] = ()
    """Keys of `native.FORMATS`: its own, then others that it also scans."""
    private_file: str = ""
    """Always on, and read by no other agent."""
    nested_files: tuple[str, ...] = ()
    """Loaded for work in the folder that holds them."""
    user_files: tuple[str, ...] = ()
    import_hops: int = 0
    file_bytes: int | None = None
    entry_bytes: int | None = None
    """For all entry files from the root to the working folder together."""
    always_tokens: int | None = None
    lists_descriptions: bool = True
    hooks_file: str = ""
    mcp_file: str = ""


_SHARED_SKILLS = ".agents/skills"
AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            "claude",
            entry_files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
            skill_folders=(".claude/skills",),
            rule_formats=("claude",),
            private_file=".claude/CLAUDE.md",
            nested_files=("CLAUDE.md",),
            user_files=(".claude/CLAUDE.md",),
            import_hops=4,
            hooks_file=".claude/settings.json",
            mcp_file=".mcp.json",
        ),
        Agent(
            "codex",
            entry_files=("AGENTS.md",),
            skill_folders=(_SHARED_SKILLS, ".codex/skills"),
            user_files=(".codex/AGENTS.md",),
            entry_bytes=32_768,
            lists_descriptions=False,
            hooks_file=".codex/hooks.json",
            mcp_file=".codex/config.toml",
        ),
        Agent(
            "gemini",
            entry_files=("GEMINI.md",),
            skill_folders=(_SHARED_SKILLS, ".gemini/skills"),
            private_file=".rulefold/gemini.md",
            nested_files=("GEMINI.md",),
            user_files=(".gemini/GEMINI.md",),
            import_hops=5,
            hooks_file=".gemini/settings.json",
            mcp_file=".gemini/settings.json",
        ),
        Agent(
            "antigravity",
            entry_files=("AGENTS.md", "GEMINI.md"),
            skill_folders=(_SHARED_SKILLS,),
            rule_formats=("antigravity",),
            private_file=".agents/rules/rulefold.md",
            nested_files=("AGENTS.md", "GEMINI.md"),
            user_files=(".gemini/AGENTS.md", ".gemini/GEMINI.md"),
            file_bytes=24_000,
            always_tokens=20_000,
            mcp_file=".agents/mcp_config.json",
        ),
        Agent(
            "cursor",
            entry_files=("AGENTS.md", "CLAUDE.md", ".cursorrules"),
            skill_folders=(_SHARED_SKILLS, ".cursor/skills", ".claude/skills"),
            rule_formats=("cursor",),
            private_file=".cursor/rules/rulefold.mdc",
            nested_files=("AGENTS.md",),
            mcp_file=".cursor/mcp.json",
        ),
        Agent(
            "copilot",
            entry_files=(".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
            skill_folders=(_SHARED_SKILLS, ".github/skills", ".claude/skills"),
            rule_formats=("copilot", "claude"),
            private_file=".github/copilot-instructions.md",
            import_hops=5,
            mcp_file=".vscode/mcp.json",
        ),
    )
}
OTHER_NAMES = {"agy": "antigravity", "claude-code": "claude", "gemini-cli": "gemini", "github-copilot": "copilot"}


def listing(agent: Agent, name: str, description: str, folder: str) -> str:
    """What the agent is told of a skill at start."""
    return f"{name}: {description if agent.lists_descriptions else f'{folder}/SKILL.md'}"


def agent_name(written: str, at: Position) -> str:
    name = written.strip().lower().replace(" ", "-").replace("_", "-")
    if (name := OTHER_NAMES.get(name, name)) not in AGENTS:
        raise failure("unknown-agent", at, f"`{written}` is no known agent; these are: {', '.join(AGENTS)}")
    return name
