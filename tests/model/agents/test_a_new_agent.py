"""One new module is all that an agent needs. The test adds it to a copy of the package."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from helpers import COMMAND

import rulefold

MODULE = """
from rulefold.model.agent import Agent, HookEvent, HookSupport, McpSupport, RuleFormat, Scope

AGENT = Agent(
    name="newcomer",
    title="Newcomer",
    entry_files=("NEWCOMER.md",),
    skill_folders=(".newcomer/skills",),
    rule_format=RuleFormat(
        folder=".newcomer/rules",
        suffix=".md",
        globs_key="files",
        write_header=lambda patterns: f"files: {', '.join(patterns)}",
        read_scope=lambda fields, _text: Scope(when="path", globs=fields.texts("files")),
    ),
    hooks=HookSupport(
        file=".newcomer/settings.json",
        events=(HookEvent(name="AboutToRun", moment="before", denial="deny"),),
        tools={"terminal": "shell"},
    ),
    mcp=McpSupport(file=".newcomer/settings.json"),
)
"""
GUARD = "{tool: terminal, pattern: rm -rf, deny: Ask first., matches: rm -rf a, passes: ls}"


def test_one_module_gives_keys_sync_explain_and_hooks(project, tmp_path):
    package = tmp_path / "copy/rulefold"
    shutil.copytree(Path(rulefold.__file__).parent, package)
    (package / "model/agents/newcomer.py").write_text(MODULE)

    def run(*arguments, input=None):
        environment = os.environ | {"PYTHONPATH": str(package.parent)}
        done = subprocess.run([*COMMAND, *arguments], env=environment, input=input, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    project.rule("team/always", "ALWAYS-BODY", load="always")
    project.run("sync", "--agent", "claude", "--hooks")
    run("sync", "--check")  # a project that does not use the new agent stays current
    run("sync", "--remove")

    project.rule("team/sql", "SQL-BODY", newcomer_lazy="true", paths="*.sql", guard=GUARD)
    run("sync", "--agent", "newcomer", "--hooks", "--mcp")

    assert "ALWAYS-BODY" in project.read("NEWCOMER.md")
    assert project.read(".newcomer/rules/team--sql.md").startswith("---\nfiles: **/*.sql\n")
    assert (project.root / ".newcomer/skills/team/SKILL.md").is_file()
    settings = json.loads(project.read(".newcomer/settings.json"))
    assert settings["hooks"]["AboutToRun"][0]["matcher"] == "terminal"
    assert settings["mcpServers"]["rulefold"]["args"][-1] == "mcp"
    assert "a native rule for *.sql" in run("explain", "db/a.sql", "--agent", "newcomer")

    event = {"hook_event_name": "AboutToRun", "tool_name": "terminal", "tool_input": {"command": "rm -rf src"}}
    assert json.loads(run("hook", "--agent", "newcomer", input=json.dumps(event)))["decision"] == "deny"
