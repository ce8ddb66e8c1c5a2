"""The hook answers from the table and the state that a release stored, with no new sync."""

import json
import shlex
import socket
import subprocess

import pytest
from helpers import COMMAND
from release.compare import assert_kept
from release.surface import hook_reply

SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
WRITE_SQL = {"tool_name": "Write", "tool_input": {"file_path": "db/refunds.sql"}}


def assert_recorded_replies(release, project, agent):
    (project.root / "receipt.json").unlink()
    for step in release.load("hooks")[agent]:
        reply = hook_reply(project, agent, step["event"])
        assert_kept(step["reply"], reply)
        assert reply.keys() == step["reply"].keys(), "the hook must stay silent where it was, and give no warning"


@pytest.mark.parametrize("agent", SETTINGS)
def test_the_stored_table_gives_the_recorded_replies(release, stored, agent):
    assert_recorded_replies(release, stored, agent)


@pytest.mark.parametrize("agent", SETTINGS)
def test_a_new_table_gives_the_recorded_replies(release, project, agent):
    release.restore(project, "sources", "records")
    project.run("sync", "--hooks")
    assert_recorded_replies(release, project, agent)


@pytest.mark.parametrize("agent", SETTINGS)
def test_the_installed_command_still_runs(release, stored, agent):
    [entry] = json.loads(stored.read(SETTINGS[agent]))["hooks"]["SessionStart"]
    _, *arguments = shlex.split(entry["hooks"][0]["command"])
    step = next(step for step in release.load("hooks")[agent] if step["reply"])
    event = json.dumps(step["event"] | {"session_id": "one", "cwd": str(stored.root)})
    done = subprocess.run([*COMMAND, *arguments], input=event, capture_output=True, text=True, check=True)
    assert_kept(step["reply"], json.loads(done.stdout))


def test_the_stop_gate_accepts_the_receipt(stored):
    assert stored.hook("Stop") == {}
    stored.write("receipt.json", stored.read("receipt.json").replace("PASS", "FAIL"))
    assert stored.hook("Stop")["decision"] == "block"


def test_a_conversation_remembers_what_it_was_given(release, stored):
    release.restore_state(stored)
    assert stored.hook("PreToolUse", session="stored", **WRITE_SQL) == {}
    assert stored.hook("PreToolUse", session="new", **WRITE_SQL)["hookSpecificOutput"]["permissionDecision"] == "deny"
    again = stored.hook("SessionStart", session="stored", source="compact")
    assert "Give every migration a step" in again["hookSpecificOutput"]["additionalContext"]


def test_the_usage_log_is_read_and_continued(release, stored):
    release.restore_state(stored)
    recorded = release.load("stats")
    assert_kept(recorded, stored.json("stats"))
    stored.hook("PreToolUse", session="new", **WRITE_SQL)
    assert stored.json("stats")["sample"] == recorded["sample"] + 1


def test_the_cached_rules_serve_while_the_registry_is_down(release, stored):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # it never listens, so it refuses every connection
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        release.connect(stored, url)
        release.restore_state(stored, url)
        (stored.root / ".claude/skills/database/rules/reversible-migrations.md").unlink()
        reply = stored.hook("PreToolUse", **WRITE_SQL)
    assert "Give every migration a step" in reply["hookSpecificOutput"]["permissionDecisionReason"]
    assert "local copy of version 1" in reply["systemMessage"]
