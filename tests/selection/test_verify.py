import json

import pytest
from helpers import REPOSITORY
from receipts import check_scenarios


@pytest.fixture
def receipt(web):
    web.run("pack", "W2", "--receipt", "r.json", "--reason", "not touched")
    written = json.loads(web.read("r.json"))
    for skill in written["skills"].values():
        skill["verdicts"] = {rule: {"verdict": "PASS", "evidence": "a.ts:1"} for rule in skill["selected"]}
    return written


def test_the_draft_holds_as_a_selection_only(web):
    web.run("pack", "W2", "--receipt", "r.json")
    assert web.codes("verify", "r.json", "--selection-only", status=1) == ["missing-reason"]
    web.run("pack", "W2", "--receipt", "r.json", "--reason", "not touched")
    web.run("verify", "r.json", "--selection-only")
    assert set(web.codes("verify", "r.json", status=1)) == {"failed-verdict"}


def test_a_wider_draft_keeps_verdicts_and_reasons(web, receipt):
    web.write("r.json", receipt)
    web.run("verify", "r.json")
    web.run("pack", "W2", "W4", "--receipt", "r.json")
    [problem] = web.errors("verify", "r.json")
    assert "web/query" in problem["message"]


def test_pack_overwrites_nothing_but_a_receipt(web):
    web.write("package.json", {"name": "mine"})
    web.run("pack", "W2", "--receipt", "package.json", status=1)
    assert "mine" in web.read("package.json")


FAULTS = {
    "stale-digest": lambda skills: skills["web"].update(digest="sha256:" + "0" * 64),
    "in-no-set": lambda skills: skills["web"]["notApplicable"][0].update(rules=["W3"]),
    "in-two-sets": lambda skills: skills["web"]["notApplicable"][0].update(rules=["W2-W4"]),
    "missing-reason": lambda skills: skills["web"]["notApplicable"][0].update(reason=" "),
    "unknown-rule": lambda skills: skills["web"].update(notApplicable=[], unknown=["W3-W4"]),
    "unknown-target": lambda skills: skills["web"]["selected"].append("T1"),
    "unknown-skill": lambda skills: skills.update(other=skills["web"]),
    "missing-companion": lambda skills: skills.pop("types"),
    "missing-evidence": lambda skills: skills["web"]["verdicts"]["fetch"].update(evidence=""),
    "failed-verdict": lambda skills: skills["web"]["verdicts"]["fetch"].update(verdict="FAIL"),
    "empty-receipt": dict.clear,
}


@pytest.mark.parametrize("code", FAULTS)
def test_each_fault(web, receipt, code):
    FAULTS[code](receipt["skills"])
    web.write("r.json", receipt)
    assert code in web.codes("verify", "r.json", status=1)


def test_an_auditor_who_selects_more_or_finds_a_failure(web, receipt):
    web.write("r.json", receipt)
    web.run("pack", "W2", "--receipt", "same.json", "--reason", "no")
    web.run("verify", "r.json", "--against", "same.json")
    web.run("pack", "W2", "W4", "--receipt", "more.json", "--reason", "no")
    assert web.codes("verify", "r.json", "--against", "more.json", status=1) == ["differs"]
    FAULTS["failed-verdict"](receipt["skills"])
    web.write("failed.json", receipt)
    assert web.codes("verify", "r.json", "--against", "failed.json", status=1) == ["failed-verdict"]


def test_every_shipped_scenario():
    assert check_scenarios(REPOSITORY / "skills") >= 25
