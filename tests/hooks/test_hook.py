import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import COMMAND, commit

from rulefold.files import usage_log as usage


def write(project, path, agent="claude", **fields):
    patch = f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n"
    event, tool, given = {
        "claude": ("PreToolUse", "Write", {"file_path": str(project.root / path)}),
        "codex": ("PreToolUse", "apply_patch", {"command": patch}),
        "gemini": ("BeforeTool", "write_file", {"file_path": path}),
    }[agent]
    reply = project.hook(event, agent, tool_name=tool, tool_input=given, **fields)
    return reply or project.hook("AfterTool", agent, tool_name=tool, tool_input=given) if agent == "gemini" else reply


def shell(project, command):
    return project.hook("PreToolUse", tool_name="Bash", tool_input={"command": command})


def denial(reply):
    return reply.get("reason") or reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_edits(hooked, agent):
    assert write(hooked, "a.txt", agent) == write(hooked, "../a.sql", agent) == {}
    reason = denial(write(hooked, "db/new.sql", agent))
    assert "SQL-BODY" in reason
    assert "BASE-BODY" in reason
    assert write(hooked, "db/new.sql", agent) == {}
    text = context(write(hooked, "a.py", agent))
    assert "PY-BODY" in text
    assert "ALWAYS-BODY" not in text
    assert write(hooked, "b.py", agent) == {}
    assert denial(write(hooked, "db/new.sql", agent, session="two"))


def test_the_level_that_denies_is_a_setting(hooked):
    hooked.write("rulefold.toml", "[hooks]\ndeny_first_write = false\n")
    hooked.run("sync")
    assert "SQL-BODY" in context(write(hooked, "a.sql"))


def test_guards(hooked):
    assert shell(hooked, "git push --force-with-lease") == {}
    first, second = (denial(shell(hooked, "git push origin --force")) for _ in range(2))
    assert "GIT-BODY" in first
    assert second == "Blocked by the rule team/git. Use --force-with-lease."
    assert "Regenerate it." in context(write(hooked, "uv.lock"))
    assert write(hooked, "uv.lock") == {}


def test_a_pattern_cannot_hang_the_hook(hooked):
    assert list(reply := shell(hooked, "slow " + "a" * 80 + "b")) == ["systemMessage"]
    assert "took too long" in reply["systemMessage"]


def test_intent_brings_the_index_once(hooked):
    assert hooked.hook("UserPromptSubmit", prompt="a redesign reviewer") == {}
    assert "DESIGN-CONDITION" in context(hooked.hook("UserPromptSubmit", prompt="Do a Design\nReview."))
    assert hooked.hook("UserPromptSubmit", prompt="설계를 봐줘") == {}
    assert "DESIGN-CONDITION" in context(hooked.hook("BeforeAgent", "gemini", prompt="설계를 봐줘"))


def test_rules_return_after_compaction(hooked):
    write(hooked, "a.py")
    assert hooked.hook("SessionStart", source="resume") == {}
    assert "PY-BODY" in context(hooked.hook("SessionStart", source="compact"))
    assert write(hooked, "a.py") == {}
    assert hooked.hook("SessionStart", source="clear") == {}
    assert write(hooked, "a.py")


def test_a_rule_that_the_agent_opened_is_not_sent(hooked):
    hooked.hook("PreToolUse", tool_name="Read", tool_input={"file_path": ".claude/skills/team/contracts/py.md"})
    assert write(hooked, "a.py") == {}


@pytest.mark.parametrize("count", [8, 400])
def test_whole_rules_up_to_the_cap_then_pointers(hooked, count):
    for number in range(count):
        hooked.rule(f"team/big{number}", f"START {'규칙 ' * 400}END", paths="*.md")
    hooked.run("sync")
    text = context(write(hooked, "a.md", "codex"))
    assert len(text.encode()) <= 10_000
    assert 0 < text.count("START") == text.count("END") < count
    assert ".agents/skills/team/contracts/big7.md" in text
    assert bool(write(hooked, "a.md", "codex")) == (count == 400)


def test_a_large_skills_own_paths_bring_its_index_and_critical_rules(project):
    project.write("skills/web/metadata.json", {"paths": ["*.ts"]})
    project.rule("web/big", "BIG-BODY " * 600, appliesWhen="BIG-CONDITION")
    project.rule("web/safe", "SAFE-BODY", impact="CRITICAL")
    project.run("sync", "--agent", "claude", "--hooks")
    reason = denial(write(project, "a.ts"))
    assert [part in reason for part in ("SAFE-BODY", "BIG-CONDITION", "BIG-BODY")] == [True, True, False]


def test_the_stop_gate(hooked):
    assert hooked.hook("Stop") == {}
    hooked.write("rulefold.toml", "[hooks]\nstop_gate = true\n")
    hooked.run("sync")
    hooked.hook("UserPromptSubmit", prompt="Hello")
    assert hooked.hook("Stop") == {}
    write(hooked, "a.txt")
    assert hooked.hook("Stop")["decision"] == "block"
    assert hooked.hook("Stop", stop_hook_active=True) == {}
    hooked.run("pack", "team/py", "--receipt", ".rulefold/receipt.json", "--reason", "no")
    assert "UNKNOWN" in hooked.hook("Stop")["reason"]
    passed = hooked.read(".rulefold/receipt.json").replace("UNKNOWN", "PASS").replace('""', '"a.py:1"')
    hooked.write(".rulefold/receipt.json", passed)
    assert hooked.hook("Stop") == {}


def run_hook(data, *arguments):
    return subprocess.run([*COMMAND, "hook", *(arguments or ("--agent", "claude"))], input=data, capture_output=True)


EDIT = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": {"file_path": "a.py"}}).encode()


def test_parallel_calls_deliver_once(hooked):
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(run_hook, [EDIT] * 12))
    assert sorted(b"PY-BODY" in reply.stdout for reply in replies) == [False] * 11 + [True]


@pytest.mark.parametrize("data", [b"", b"{", b"[]", b"\xff\xfe", b"[" * 100_000, b" " * (40 << 20)], ids=range(6))
def test_a_bad_event_never_blocks(hooked, data):
    done = run_hook(data)
    assert (done.returncode, list(json.loads(done.stdout))) == (0, ["systemMessage"])


def test_odd_fields_a_damaged_table_and_wrong_usage_never_block(hooked):
    assert hooked.hook("PreToolUse", tool_name=[1], tool_input=7, session="../../x\0", cwd=None) == {}
    assert run_hook(EDIT, "--nothing").returncode == 0
    hooked.write(".rulefold/hooks.json", "{")
    assert list(write(hooked, "a.sql")) == ["systemMessage"]


def test_the_hook_loads_nothing_heavy(hooked):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "hook", "--agent", "claude"]
    done = subprocess.run(command, input=EDIT, capture_output=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert b"PY-BODY" in done.stdout
    assert loaded.isdisjoint({"click", "yaml", "markdown_it", "tiktoken", "msgspec", "jinja2"})
    assert loaded.isdisjoint({"typing", "dataclasses"})


def test_stats_from_the_log(hooked):
    hooked.rule("team/always", "Long advice. " * 100, paths="*.go", load="always")
    hooked.run("sync")
    for session in "abcd":
        write(hooked, "SECRET.py", session=session)
    write(hooked, "a.go", session="a")
    result = hooked.json("stats")
    rules = {rule["ref"]: rule for rule in result["rules"]}
    assert (rules["team/py"]["hitRate"], rules["team/py"]["counts"]["shown"], rules["team/py"]["moveTo"]) == (
        1,
        4,
        "always",
    )
    assert (rules["team/always"]["hitRate"], rules["team/always"]["moveTo"]) == (0.25, "lazy")
    assert "team/sql" in result["neverFired"]
    assert "Make team/always lazy" in hooked.run("stats").stdout
    with open(usage.log_files(str(hooked.root))[1]) as log:
        assert "SECRET" not in log.read()


def test_the_log_is_bounded_and_can_be_switched_off(hooked, monkeypatch):
    monkeypatch.setattr(usage, "FILE_BYTES", 300)
    for session in range(30):
        write(hooked, "a.py", session=str(session))
    assert 0 < (kept := hooked.json("stats")["rules"][4]["counts"]["shown"]) < 10
    hooked.write("rulefold.toml", "[hooks]\nlog = false\n")
    hooked.run("sync")
    write(hooked, "a.sql", session="later")
    assert [rule["counts"]["shown"] for rule in hooked.json("stats")["rules"][4:]] == [kept, 0]


def test_stats_from_commits(hooked):
    commit()
    for path in ("a.py", "b c.py", "é.sql"):
        hooked.write(path, "x")
        commit()
    rates = {rule["ref"]: rule["hitRate"] for rule in hooked.json("stats", "--git")["rules"]}
    assert (rates["team/py"], rates["team/sql"], rates["team/base"]) == (0.5, 0.25, None)


def test_a_guard_holds_when_its_page_is_missing(hooked):
    (hooked.root / ".claude/skills/team/contracts/git.md").unlink()
    reply = shell(hooked, "git push --force")
    assert ("Use --force-with-lease." in denial(reply), "missing" in reply["systemMessage"]) == (True, True)
