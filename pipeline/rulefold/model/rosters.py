"""The agents as one place sees them: a project with its own settings, one of its packages, or the user's home.

Each is an ordinary `Agent` with other paths, so that the code which plans a sync is the same everywhere.
"""

import os
import posixpath
from collections.abc import Mapping
from pathlib import Path

from rulefold.base.diagnostics import failure
from rulefold.base.settings import DescribedAgent, Settings
from rulefold.model.agent import SHARED_ENTRY_FILE, Agent, McpSupport, RuleFormat, UserLevel
from rulefold.model.agents import AGENTS, agent_name

Roster = Mapping[str, Agent]


def roster_of(settings: Settings) -> Roster:
    """The known agents, and those that the settings describe. A description takes the place of its namesake."""
    return AGENTS | {name: _described(name, facts, settings) for name, facts in settings.agents.items()}


def in_package(agent: Agent, package: str) -> Agent:
    """The agent with those of its files that also count in a subfolder."""

    def below(*paths: str) -> tuple[str, ...]:
        return tuple(f"{package}/{path}" for path in paths if path)

    entry_files = [
        path for path in agent.entry_files if "/" not in path or posixpath.basename(path) in agent.nested_files
    ]
    if agent.reads_one_entry_file or not entry_files:
        entry_files = [SHARED_ENTRY_FILE]
    private_file_loads = agent.private_file in entry_files or not agent.rule_format or agent.rule_format.may_be_nested
    return agent.changed(
        entry_files=below(*entry_files),
        fallback_entry_file="".join(below(agent.fallback_entry_file)),
        override_file="".join(below(agent.override_file)),
        importing_files=agent.importing_files and below(*agent.importing_files),
        block_files=below(*agent.block_files),
        private_file="".join(below(agent.private_file)) if private_file_loads else "",
        needs_its_own_files=False,
        skill_folders=below(*agent.skill_folders),
    )


def at_home(agent: Agent, home: Path) -> Agent:
    """The agent with its user-level files. One that the environment has moved out of `home` starts with `..`."""
    level = agent.user_level

    def moved(path: str) -> str:
        folder, below = level.place_of(path)
        return Path(os.path.relpath(Path(folder, below), home)).as_posix() if folder else path

    entry_files = tuple(map(moved, level.entry_files))
    has_rule_files = agent.rule_format and level.rule_folder
    return agent.changed(
        signs=tuple(map(posixpath.dirname, entry_files[:1])),
        entry_files=entry_files,
        fallback_entry_file="",
        override_file=agent.override_file and posixpath.join(posixpath.dirname(entry_files[0]), agent.override_file),
        entry_names_setting=None,
        nested_files=(),
        importing_files=None,
        block_files=(),
        private_file="",
        needs_its_own_files=False,
        skill_folders=tuple(map(moved, level.skill_folders)),
        rule_format=_in_folder(agent.rule_format, moved(level.rule_folder)) if has_rule_files else None,
        also_reads_rules_of=(),
        user_level=UserLevel(permissions_file=level.permissions_file and moved(level.permissions_file)),
        hooks=None,
        mcp=None,
        more_mcp=(),
        entry_bytes=None,
    )


def _described(name: str, facts: DescribedAgent, settings: Settings) -> Agent:
    for key in ("entry_file", "skills", "rules", "mcp", "user_file", "user_skills"):
        path = getattr(facts, key)
        leads_out = path.startswith(("/", "~")) or ".." in path.split("/") or "\\" in path or ":" in path
        if leads_out or (path and posixpath.normpath(path) == "."):
            start = "your home folder" if key.startswith("user_") else "the project's root"
            message = f"`{key}` must be a path from {start}, with `/` between its folders"
            raise failure("bad-value", settings.position_of("agents", name, key), message)

    def plain(*paths: str) -> tuple[str, ...]:
        return tuple(posixpath.normpath(path) for path in paths if path)

    return Agent(
        name=name,
        title=facts.title or name,
        is_default=True,
        signs=plain(facts.entry_file),
        entry_files=plain(facts.entry_file),
        user_level=UserLevel(entry_files=plain(facts.user_file), skill_folders=plain(facts.user_skills)),
        skill_folders=plain(facts.skills),
        rule_format=_described_format(name, facts, settings),
        mcp=McpSupport(file=posixpath.normpath(facts.mcp), key=facts.mcp_key) if facts.mcp else None,
    )


def _described_format(name: str, facts: DescribedAgent, settings: Settings) -> RuleFormat | None:
    if not facts.rules:
        return None
    at = settings.position_of("agents", name, "rules_like")
    model = AGENTS[agent_name(facts.rules_like, at)].rule_format if facts.rules_like else None
    if model is None:
        choices = ", ".join(agent.name for agent in AGENTS.values() if agent.rule_format)
        raise failure("bad-value", at, f"with `rules`, `rules_like` must name one of {choices}")
    return _in_folder(model, posixpath.normpath(facts.rules))


def _in_folder(rule_format: RuleFormat | None, folder: str) -> RuleFormat:
    return RuleFormat(**{**vars(rule_format), "folder": folder, "legacy_folder": ""})
