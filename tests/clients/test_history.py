"""Transcripts that the real clients wrote are imported and found."""

import json

import pytest
from code_rules import SWALLOWED, write_rules
from conversations import found, steps_in, written_by_rulefold
from mock_model import SUBAGENT_TASK

pytestmark = pytest.mark.clients
each_client = pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
RESUME = {"claude": ["--continue"], "codex": ["resume", "--last"], "gemini": ["--resume", "latest"]}


def imported(project):
    result = project.json("history", "import")
    assert not any(result["skipped"].values())
    return result["turns"]


def conversations(project):
    return [one["conversation"] for one in project.json("history", "list")["conversations"]]


def spoken(project, kind):
    """A fork shows the steps that it shares with its parent under the same ids."""
    shown = [one for name in conversations(project) for one in project.json("history", "show", name)["passages"]]
    return sorted({one["id"]: one["text"] for one in shown if one["kind"] == kind}.values())


@each_client
def test_a_conversation_with_hooks_is_imported_found_and_resumed(project, run_client, agent):
    write_rules(project)
    project.write("rulefold.toml", '[hooks]\nstop_gate = true\nreceipt = ""\n')
    project.write("notes.txt", "TOOL-OUTPUT")
    project.run("sync", "--agent", agent, "--hooks")
    steps = [
        ("shell", "cat notes.txt"),
        ("write", "effect.ts", "useEffect(run);"),
        ("write", "a.ts", SWALLOWED.strip()),
        ("write", "b.ts", SWALLOWED.strip()),
        ("say", "The zebra is saved."),
    ]
    run_client(agent, *steps, prompts=["결제 모듈을 고쳐줘 @notes.txt"])
    assert imported(project) == 3
    [name] = conversations(project)
    assert steps_in(project, name) == [
        ("person", "결제 모듈을 고쳐줘 @notes.txt"),
        ("command", "cat notes.txt"),
        *(("edit", file) for file in ("effect.ts", "a.ts", "b.ts")),
        ("agent", "The zebra is saved."),
        ("agent", "Done."),  # after the stop gate
    ]
    [hit] = project.json("history", "search", "모듈")["hits"]
    assert (hit["agent"], hit["conversation"]) == (agent, name)
    assert not any(part in written_by_rulefold() for part in (b"TOOL-OUTPUT", b"Before you stop"))

    days = {rule["ref"]: rule["days"][0] for rule in project.json("stats")["history"]["rules"]}
    assert [days[ref]["shown"] for ref in ("web/effects", "web/errors")] == [1, 1]
    assert days["web/errors"]["broken"] == 1

    run_client(agent, ("say", "The zebra is fine."), prompts=["And now?"], flags=RESUME[agent])
    imported(project)
    assert imported(project) == 0
    assert (conversations(project), len(spoken(project, "person")), len(found(project, "zebra"))) == ([name], 2, 2)


@each_client
def test_a_conversation_in_a_subfolder_is_recalled_in_the_next(project, run_client, agent):
    project.rule("web/a")
    project.write("rulefold.toml", "[hooks]\nrecall = true\n")
    project.write("sub/a.txt", "")
    project.run("sync", "--agent", agent, "--hooks")
    run_client(agent, ("say", "The carrier webhook allows three retries, RECALLED."), cwd="sub")
    imported(project)
    [request] = run_client(agent, prompts=["Retry the carrier webhook"]).requests
    assert request.count("RECALLED") == 1
    imported(project)
    assert len(found(project, "recalled")) == 1


def test_claude_compacts_forks_and_starts_a_subagent(project, run_client):
    run_client("claude", ("say", "One."), ("say", "Summary."), prompts=["First", "/compact", "Second"])
    steps = [("subagent", "Explore"), ("say", "Of the subagent."), ("say", "Three.")]
    run_client("claude", *steps, prompts=["Third"], flags=["--continue", "--fork-session"])
    imported(project)
    assert spoken(project, "person") == ["First", "Second", "Third"]
    assert [len(found(project, word)) for word in ("one", "subagent", "three", SUBAGENT_TASK)] == [1, 1, 1, 0]
    assert len(conversations(project)) == 2


def test_codex_compacts_forks_and_works_from_a_script(project, run_client):
    write_rules(project)
    project.run("sync", "--agent", "codex", "--hooks")
    patch = f"*** Begin Patch\n*** Add File: a.ts\n+{SWALLOWED}*** End Patch\n"
    script = f'await tools.exec_command({{cmd: "echo hi"}}); await tools.apply_patch({json.dumps(patch)})'
    steps = [("script", script), ("subagent", "sub"), ("say", "Of the subagent."), ("say", "One.")]
    run_client("codex", *steps, prompts=["First"])
    compacting = ["-c", "model_auto_compact_token_limit=1", *RESUME["codex"]]
    run_client("codex", ("say", "Summary."), ("say", "Two."), prompts=["Second"], flags=compacting)
    imported(project)
    run_client("codex", ("say", "Three."), prompts=["Third"], flags=["fork", *conversations(project)])
    imported(project)
    assert spoken(project, "person") == ["First", "Second", "Third"]
    assert spoken(project, "agent") == ["Of the subagent.", "One.", "Three.", "Two."]
    assert (spoken(project, "command"), spoken(project, "edit")) == (["echo hi"], ["a.ts"])
    # The edit brought the rule, and so came before it.
    [day] = [rule["days"][0] for rule in project.json("stats")["history"]["rules"] if rule["ref"] == "web/errors"]
    assert (day["shown"], day["broken"]) == (1, 0)


def test_gemini_writes_turns_again_after_a_compression(project, run_client):
    run_client("gemini", ("say", " ".join(f"word{number}" for number in range(3000))), prompts=["First"])
    run_client("gemini", ("say", "Two."), prompts=["Second"], flags=RESUME["gemini"])
    project.write(".gemini/settings.json", {"model": {"compressionThreshold": 0.000001}})
    [request] = run_client("gemini", ("say", "Three."), prompts=["Third"], flags=RESUME["gemini"]).requests
    assert ("word2999" in request, "Second" in request) == (False, True)
    assert imported(project) == 6
    assert spoken(project, "person") == ["First", "Second", "Third"]
