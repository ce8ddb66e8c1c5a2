"""`push`, `pull`, `doctor` and `stats`, against a real server."""

import json
import shutil

import pytest

TABLE = ".rulefold/hooks.json"


def test_push_and_pull_byte_for_byte(project, cli):
    project.write("skills/web/rules/이름.md", "\ufeffSee ![it](a.png).\r\n")
    project.write("skills/web/rules/a.png", bytes(range(256)) * 1000)
    project.write("skills/web/empty.txt", "")
    project.rule("web/gone")
    cli("propose", "push")
    assert cli("read", "pull", "--skills", "copy")["version"] == 0
    cli("approve", "approve", "P-1", "--reason", "First rules")
    cli("read", "pull", "--skills", "copy")
    assert project.tree("copy") == project.tree("skills")
    assert cli("propose", "push")["proposal"] is None

    (project.root / "skills/web/rules/gone.md").unlink()
    project.write("skills/web/empty.txt", "Ours.")
    cli("approve", "approve", cli("propose", "push")["proposal"]["id"], "--reason", "Fine")
    assert cli("propose", "push", "--skills", "copy")["proposal"] is None  # an old copy undoes nothing
    project.write("copy/web/empty.txt", "Theirs.")
    project.write("CLAUDE.md", "Read copy/web/rules/gone.md first.")
    assert cli("propose", "push", "--skills", "copy", status=1)["diagnostics"][0]["code"] == "conflict"
    found = cli("read", "doctor", "--skills", "copy", status=1)["diagnostics"]
    assert [item["code"] for item in found] == ["points-to-copy", "edited-copy", "stale-copy"]
    cli("read", "pull", "--skills", "copy", status=1)
    cli("read", "pull", "--skills", "copy", "--force")
    assert project.tree("copy") == project.tree("skills")
    last = cli("read", "log")["decisions"][-1]
    assert (last["subject"], last["who"], last["reason"]) == ("P-2", "approve-name", "Fine")


@pytest.fixture
def synced(project, cli):
    """A project whose one rule is published, and synced with hooks."""
    project.rule("web/a", "First.", paths="'*.py'")
    cli("propose", "push")
    cli("approve", "approve", "P-1", "--reason", "First rules")
    project.run("sync", "--agent", "claude", "--hooks")
    return project


def test_pull_replaces_any_published_version_and_loses_no_edit(synced, team, cli):
    team.approve(team.propose({"web/rules/a.md": "Second.\n"}, base=1))
    assert cli("read", "pull")["changed"] == ["web/rules/a.md"]
    synced.write("skills/web/rules/a.md", "Second.\r\n")  # as git may check it out
    assert cli("read", "pull", "--version", 1)["changed"] == ["web/rules/a.md"]
    synced.write("skills/web/rules/a.md", "Mine.\n")
    assert [found["code"] for found in cli("read", "pull", status=1)["diagnostics"]] == ["conflict"]
    assert synced.read("skills/web/rules/a.md") == "<<<<<<< your copy\nMine.\n=======\nSecond.\n>>>>>>> the registry\n"


def test_push_and_pull_work_on_the_project_from_a_subfolder(synced, cli, monkeypatch):
    synced.rule("web/a", "Second.")
    pushed = synced.tree("skills")
    subfolder = synced.write("src/deep/a.py", "").parent
    monkeypatch.chdir(subfolder)
    assert cli("propose", "push")["proposal"]["files"] == ["skills/web/rules/a.md"]
    cli("approve", "approve", "P-2", "--reason", "Fine")

    shutil.rmtree(synced.root / "skills")
    assert cli("read", "pull")["changed"] == ["web/rules/a.md"]
    assert synced.tree("skills") == pushed
    assert list(synced.tree("src")) == ["deep/a.py"]
    cli("read", "pull", "--skills", "copy")
    assert synced.tree("src/deep/copy") == pushed


def test_doctor_and_stats_give_the_same_answer_in_a_subfolder(synced, team, cli, monkeypatch):
    synced.hook("PreToolUse", tool_name="Write", tool_input={"file_path": "a.py"})
    synced.write("AGENTS.md", "Read skills/web/rules/a.md first.")
    team.approve(team.propose({"web/rules/a.md": "Second."}, base=1))
    subfolder = synced.write("src/deep/a.py", "").parent

    def answers():
        return cli("read", "doctor", status=1)["diagnostics"], cli("read", "stats", "--send")["totals"]

    with monkeypatch.context() as there:
        there.chdir(subfolder)
        diagnostics, totals = answers()
    assert [found["file"] for found in diagnostics] == [TABLE, "AGENTS.md", "skills/web/rules/a.md"]
    assert {total["machines"] for total in totals} == {1}
    assert answers() == (diagnostics, totals)


def test_doctor_reports_a_damaged_or_newer_hook_table(synced, cli):
    table = json.loads(synced.read(TABLE))
    without_homes = {key: value for key, value in table.items() if key != "homes"}
    cases = [
        ("", "bad-json"),
        ("{", "bad-json"),
        ([], "bad-value"),
        ({}, "bad-value"),
        (without_homes, "bad-value"),
        (table | {"format": 0}, "bad-value"),
        (table | {"format": "2"}, "bad-value"),
        (table | {"format": 1}, "bad-value"),
        (table | {"guards": None}, "bad-value"),
        (table | {"guards": [7]}, "bad-value"),
        (table | {"format": 99}, "newer-format"),
        ({"format": 99}, "newer-format"),
    ]
    synced.write("AGENTS.md", "Read skills/web/rules/a.md first.")  # the other checks must still run
    for content, code in cases:
        synced.write(TABLE, content)
        diagnostics = cli("read", "doctor", status=1)["diagnostics"]
        found = [(one["file"], one["code"]) for one in diagnostics]
        assert found == [(TABLE, code), ("AGENTS.md", "points-to-copy")], content

    (synced.root / TABLE).unlink()  # as the hint says
    synced.run("sync")
    assert json.loads(synced.read(TABLE)) == table
