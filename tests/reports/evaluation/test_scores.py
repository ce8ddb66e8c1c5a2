import sys

import pytest

AGENT = """
import json, pathlib, sys
seen = {file.name for file in pathlib.Path().rglob("*")}
assert "routing-evals.json" not in seen and "Task: Do it" in sys.stdin.read()
chosen = ["W1"] if "SKILL.md" in seen else ["web/a", "web/b"] if "HANDBOOK.md" in seen else []
print("Here:", json.dumps({"skills": ["web"] * bool(chosen), "selected": chosen}), "Done.")
"""


@pytest.fixture
def web(project):
    project.rule("web/a")
    project.rule("web/b")
    project.write("skills/web/routing-evals.json", [{"id": "one", "prompt": "Do it", "selected": ["web/a"]}])
    project.run("build")
    return project


def rows(result):
    return [(s["arm"], s["recall"], s["precision"], s["exactMatch"], s["skillActivation"]) for s in result["scores"]]


def test_three_arms_of_an_agent_command(web):
    web.write("agent.py", AGENT)
    result = web.json("measure", "--agent-command", f"{sys.executable} agent.py", "--receipts", "saved")
    assert rows(result) == [("none", 0, 0, 0, 0), ("full", 1, 0.5, 0, 1), ("progressive", 1, 1, 1, 1)]
    assert web.json("measure", "--receipts", "saved")["scores"] == result["scores"]


def test_saved_receipts(web):
    assert web.errors("measure", "--receipts", "saved")[0]["code"] == "no-receipts"
    web.run("pack", "W2", "--receipt", "saved/one.json")
    assert rows(web.json("measure", "--receipts", "saved")) == [("progressive", 0, 0, 0, 1)]
