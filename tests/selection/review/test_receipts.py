import json

import pytest
from code_rules import SWALLOWED
from helpers import commit, git

import rulefold

JUDGED = {
    "web/deps": "PASS src/a.ts:1",
    "web/effects": "PASS src/a.ts:1-2 it returns nothing",
    "web/finish": "PASS ran tsc",
}


def judge(project, file="r.json", **changes):
    """Fill the receipt in. A rule that is given None is taken out."""
    receipt = json.loads(project.read(file))
    rules = JUDGED | {f"web/{name}": text for name, text in changes.items()}
    receipt["rules"] = {ref: text for ref, text in rules.items() if text is not None}
    project.write(file, receipt)


def rules_of(project):
    return json.loads(project.read("r.json"))["rules"]


@pytest.fixture
def drafted(web):
    web.write("src/a.ts", "useEffect(run, []);\nrest();\n")
    web.run("review", "--receipt", "r.json")
    return web


def test_the_draft_is_short_and_holds_only_once_it_is_filled_in(drafted):
    assert rules_of(drafted) == dict.fromkeys(JUDGED, "")
    assert drafted.read("r.json").count("\n") == 10 + len(JUDGED)
    drafted.run("verify", "r.json", "--selection-only")
    assert drafted.codes("verify", "r.json", status=1) == ["missing-evidence"] * 3
    judge(drafted)
    assert drafted.run("verify", "r.json").stdout == "r.json holds: 3 PASS, 0 N/A.\n"
    assert rulefold.Rules().verify(json.loads(drafted.read("r.json"))) == ()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("PASS nowhere.ts:999", "no file of the project"),
        ("PASS src/a.ts:3", "ends at line 2"),
        ("PASS src/a.ts:0", "line 0"),
        ("PASS src/a.ts:1-9", "line 9"),
        ("PASS src/a.ts:1, and src/b.ts:4", "src/b.ts"),
        ("PASS ../outside.ts:1", "no file of the project"),
        ("PASS r.json:1", "the receipt itself"),
        ("PASS looks fine at 12:30", "names no file and line"),
        ("PASS", "is missing"),
        ("src/a.ts:1", "no verdict"),
        ("FAIL src/a.ts:1", "is FAIL"),
        ("N/A", "without a reason"),
        (None, "neither selected nor dismissed"),
    ],
)
def test_what_does_not_hold(drafted, text, problem):
    drafted.write("../outside.ts", "x\n")
    judge(drafted, effects=text)
    [error] = drafted.errors("verify", "r.json")
    assert problem in error["message"]


@pytest.mark.parametrize(
    "text",
    ["pass: `./src/a.ts:2`", "PASS see src\\a.ts:1 (4.5:1, http://localhost:3000/a)", "N/A only a name", "na - no"],
)
def test_what_holds(drafted, text):
    judge(drafted, effects=text)
    drafted.run("verify", "r.json")


def test_evidence_may_name_a_deleted_file_or_one_with_spaces(drafted):
    (drafted.root / "src/old.ts").unlink()
    drafted.write("app/(shop)/my page.md", "x\n")
    drafted.run("review", "--receipt", "r.json")
    judge(drafted, effects="PASS src/old.ts:21 is gone", deps="PASS app/(shop)/my page.md:1")
    drafted.run("verify", "r.json")


@pytest.mark.parametrize(
    "changes",
    [
        {"deps": None},
        {"deps": "N/A no"},
        {"finish": None},
        {"finish": "N/A no"},
        {"deps": "N/A no", "effects": "N/A no", "finish": "N/A no"},
    ],
)
def test_required_rules_cannot_be_left_out_or_dismissed(drafted, changes):
    judge(drafted, **changes)
    assert drafted.codes("verify", "r.json", status=1) == ["missing-required"]


def test_a_violation_cannot_pass_or_be_dismissed(drafted):
    drafted.write("src/b.ts", SWALLOWED)
    drafted.run("review", "--receipt", "r.json", status=1)
    for text in ("PASS src/b.ts:1", "N/A it is fine"):
        judge(drafted, errors=text)
        [error] = drafted.errors("verify", "r.json")
        assert (error["code"], error["file"], error["line"]) == ("violation", "src/b.ts", 1)


@pytest.mark.parametrize(("path", "content"), [("src/a.ts", "useEffect(run, []);\nmore();\n"), ("logo.png", b"\0")])
def test_a_later_edit_makes_it_stale_and_its_verdicts_are_marked(drafted, path, content):
    judge(drafted)
    drafted.write(path, content)
    assert drafted.codes("verify", "r.json", status=1) == ["stale-receipt"]
    for _again in range(2):
        drafted.run("review", "--receipt", "r.json")
        assert rules_of(drafted) == {ref: f"RECHECK {text}" for ref, text in JUDGED.items()}
    assert drafted.codes("verify", "r.json", status=1) == ["failed-verdict"] * 3


def test_it_outlives_a_commit_but_not_a_change_to_the_rules(drafted):
    judge(drafted)
    drafted.run("review", "--receipt", "r.json")
    assert rules_of(drafted) == JUDGED
    commit()
    drafted.run("verify", "r.json")
    drafted.rule("web/deps", "Another text.")
    assert drafted.codes("verify", "r.json", status=1) == ["stale-digest"]


def test_a_commit_does_not_empty_it(drafted):
    judge(drafted)
    drafted.write("src/b.ts", SWALLOWED)
    commit()
    drafted.run("review", "--receipt", "r.json", status=1)
    assert rules_of(drafted)["web/deps"] == "RECHECK PASS src/a.ts:1"
    assert "violation" in drafted.codes("verify", "r.json", status=1)


def test_rules_from_the_index_join_it(drafted):
    judge(drafted)
    drafted.run("pack", "W6", "--receipt", "r.json")
    drafted.run("review", "--read", "W4", "--receipt", "r.json")
    assert rules_of(drafted) == JUDGED | {"web/migrations": "", "web/eval": ""}


def test_a_receipt_of_format_1_keeps_its_evidence_and_no_other_file_is_overwritten(web):
    web.run("pack", "W1", "--receipt", "r.json", "--reason", "no")
    web.write("r.json", web.read("r.json").replace("UNKNOWN", "PASS").replace('"evidence": ""', '"evidence": "a.ts:9"'))
    web.run("verify", "r.json")
    web.run("review", "--receipt", "r.json")
    assert rules_of(web)["web/deps"] == "RECHECK PASS a.ts:9"
    web.write("package.json", {"name": "mine"})
    web.run("review", "--receipt", "package.json", status=1)
    assert "mine" in web.read("package.json")


def test_an_auditors_receipt(drafted):
    judge(drafted)
    drafted.run("review", "--receipt", "audit.json")
    drafted.run("verify", "r.json")
    drafted.run("verify", "r.json", "--against", "audit.json")
    judge(drafted, "audit.json", effects="FAIL src/a.ts:1", eval="PASS src/a.ts:2")
    assert drafted.codes("verify", "r.json", "--against", "audit.json", status=1) == ["failed-verdict", "differs"]


def test_staging_a_moved_file_does_not_make_it_stale(web):
    web.write("notes.md", "Notes.\n")
    commit()
    (web.root / "notes.md").rename(web.root / "moved.md")
    web.run("review", "--receipt", "r.json")
    git("add", "-A")
    web.run("verify", "r.json")
