import sys

import pytest

AGENT = """
import json, pathlib, sys
seen = {file.name for file in pathlib.Path().rglob("*")}
assert "routing-evals.json" not in seen and "Task: Do it" in sys.stdin.read()
if "SKILL.md" in seen:
    answer = {"skills": ["web"], "selected": ["W1"]}
elif "HANDBOOK.md" in seen:
    answer = {"skills": ["web"], "selected": ["web/a", "web/b"]}
else:
    answer = {"skills": [], "selected": []}
print("Here:", json.dumps(answer), "Done.")
"""


@pytest.fixture
def web(project):
    project.rule("web/a")
    project.rule("web/b")
    project.write("skills/web/routing-evals.json", [{"id": "one", "prompt": "Do it", "selected": ["web/a"]}])
    project.run("build")
    return project


def rows(result):
    columns = ("arm", "recall", "precision", "exactMatch", "skillActivation")
    return [tuple(score[column] for column in columns) for score in result["scores"]]


def test_three_arms_of_an_agent_command(web):
    web.write("agent.py", AGENT)
    result = web.json("measure", "--agent-command", f"{sys.executable} agent.py", "--receipts", "saved")
    assert rows(result) == [("none", 0, 0, 0, 0), ("full", 1, 0.5, 0, 1), ("progressive", 1, 1, 1, 1)]
    assert web.json("measure", "--receipts", "saved")["scores"] == result["scores"]


def test_the_commands_files_are_those_of_the_working_folder(web, monkeypatch):
    web.write("agent.py", "raise SystemExit(1)")
    web.write("tools/agent.py", AGENT)
    monkeypatch.chdir("tools")
    command = f"{sys.executable} agent.py"
    result = web.json("measure", "--agent-command", command, "--arm", "progressive", "--receipts", "saved")
    assert rows(result) == [("progressive", 1, 1, 1, 1)]
    assert list(web.tree("tools/saved")) == ["progressive/one.json"]


def test_a_command_that_cannot_be_read(web):
    for command in (" ", "agent 'unclosed"):
        assert web.codes("measure", "--agent-command", command, status=1) == ["bad-value"]


def test_saved_receipts(web):
    assert web.errors("measure", "--receipts", "saved")[0]["code"] == "no-receipts"
    web.run("pack", "W2", "--receipt", "saved/one.json")
    assert rows(web.json("measure", "--receipts", "saved")) == [("progressive", 0, 0, 0, 1)]
