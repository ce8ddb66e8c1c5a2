"""Approved rules reach hooks, selection and the MCP server."""

import shutil

from conversations import said, talk
from mcp_client import call_tools

from rulefold.base.tokens import count_tokens


def test_mcp_and_selection_use_the_registry(project, team, cli, monkeypatch):
    project.rule("web/a", "Local.")
    team.approve(team.propose({"web/rules/a.md": "Approved."}))
    monkeypatch.setenv("RULEFOLD_TOKEN", team.tokens["propose"])
    assert "Approved." in project.run("pack", "web/a").stdout
    tools, results = call_tools(
        ("put_doc", {"path": "notes/a", "text": "Remember this.", "base": 0}),
        ("search_docs", {"query": "remember"}),
        ("get_doc", {"path": "notes/a"}),
        ("put_doc", {"path": "skills/web/rules/a.md", "text": "Looser.", "base": 1}),
        ("decide_proposal", {"id": "P-2", "approve": True, "reason": "Mine"}),
    )
    assert [is_error for is_error, _ in results] == [False, False, False, False, True]
    _, searched, read, proposed, _ = (text for _, text in results)
    assert "notes/a" in searched
    assert "Remember this." in read
    assert "P-2" in proposed
    assert "decide_proposal" not in tools
    monkeypatch.setenv("RULEFOLD_TOKEN", team.tokens["approve"])
    tools, results = call_tools(("decide_proposal", {"id": "P-2", "approve": True, "reason": "Fine"}))
    assert results == [(False, "P-2 is approved.")]
    assert sum(count_tokens(list(tools.values()))) < 600


def test_an_approved_command_trigger_reaches_the_hook(project, team, cli):
    project.rule("web/a", "A-BODY")
    cli("propose", "push")
    cli("approve", "approve", "P-1", "--reason", "Yes")
    project.run("sync", "--agent", "claude", "--hooks")
    team.approve(team.propose({"web/rules/a.md": "---\nwhenCommand: git commit\n---\nA-BODY"}, base=1))
    reply = project.hook("PreToolUse", tool_name="Bash", tool_input={"command": "git commit"})
    assert "A-BODY" in reply["hookSpecificOutput"]["permissionDecisionReason"]


def test_always_on_rules_damaged_copies_and_counts(project, team, cli, monkeypatch):
    project.rule("web/a", "OLD-BODY", load="always")
    cli("propose", "push")
    cli("approve", "approve", "P-1", "--reason", "Yes")
    project.run("sync", "--agent", "claude", "--hooks")
    assert project.hook("SessionStart") == {}
    assert cli("read", "doctor")["diagnostics"] == []
    team.approve(team.propose({"web/rules/a.md": "---\nload: always\n---\nNEW-BODY"}, base=1))
    assert "NEW-BODY" in str(project.hook("UserPromptSubmit"))
    for _ in range(2):
        assert [row["count"] for row in cli("read", "stats", "--send")["totals"]] == [1]

    [copy] = (project.root.parent / "home/.local/state/rulefold/registry").iterdir()
    shutil.copy(copy, "whole")
    copy.write_bytes(copy.read_bytes().replace(b"NEW-BODY", b"TAMPERED"))
    monkeypatch.setenv("RULEFOLD_TOKEN", "revoked")
    assert "no local copy" in project.hook("SessionStart", session="two")["systemMessage"]
    shutil.copy("whole", copy)
    assert "local copy of version 2" in project.hook("SessionStart", session="two")["systemMessage"]


def test_notes_are_recalled_and_nothing_of_the_archive_is_sent(project, team, cli, monkeypatch):
    note = "The carrier blocks us after three webhook retries."
    team.call("propose", "PUT", "/docs/notes/배송 메모", {"text": f"{'Other matters. ' * 60}{note}", "base": 0})
    team.call("propose", "PUT", "/docs/notes/lunch", {"text": "The carrier brings lunch.", "base": 0})
    project.rule("web/a")
    project.write("rulefold.toml", project.read("rulefold.toml") + "\n[hooks]\nrecall = true\n")
    project.run("sync", "--agent", "claude", "--hooks")
    talk(project, "earlier", [*said("Private words."), {"delivered": ["web/a"]}])
    project.run("history", "import")
    assert cli("read", "stats", "--send")["totals"] == []

    def recalled(session):
        reply = project.hook("UserPromptSubmit", session=session, prompt="Retry the carrier webhook more often")
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    first = recalled("one")
    assert (note in first, "> (notes/배송 메모)" in first, "lunch" in first) == (True, True, False)
    assert recalled("one") == ""
    monkeypatch.setenv("RULEFOLD_TOKEN", "revoked")
    assert recalled("two") == first
