import json

import pytest
from helpers import REPOSITORY

WHEN = "Opening a file or a socket."
RETIRED = "\n  - value: 30 s\n    reason: too short for uploads"


@pytest.mark.parametrize(
    ("code", "body", "fields"),
    [
        ("missing-condition", "Do it.", {}),
        ("long-condition", "Do it.", {"appliesWhen": "word " * 40}),
        ("similar-conditions", "Do it.", {"appliesWhen": "Opening files or sockets"}),
        ("no-alternative", "Never use `eval`. It is unsafe.", {"appliesWhen": "Parsing."}),
        ("broken-link", "See [it](gone.md).", {"appliesWhen": "Parsing."}),
        ("unclosed-fence", "Do it.\n\n```js\nx", {"appliesWhen": "Parsing."}),
        ("over-budget", "Do it again. " * 600, {"appliesWhen": "Parsing."}),
    ],
)
def test_each_warning_and_how_to_silence_it(project, code, body, fields):
    project.rule("web/a", appliesWhen=WHEN)
    project.rule("web/b", body, **fields)
    assert project.codes("lint") == [code]
    assert project.codes("lint", "--strict", status=1) == project.codes("lint", "--level", f"{code}=error", status=1)
    assert project.codes("lint", "--level", f"{code}=off") == []
    project.rule("web/b", body, lintIgnore=code, **fields)
    assert project.codes("lint") == []


@pytest.mark.parametrize("body", ["Never use `eval`; parse JSON.", "Do not use `eval`. Parse the text as JSON."])
def test_a_prohibition_with_a_way_out(project, body):
    project.rule("web/a", body, appliesWhen=WHEN)
    assert project.codes("lint") == []


def test_a_retired_value_that_comes_back(project):
    project.rule("web/a", "Wait 130 s.\n\n**Bad:**\n\n```\nwait(30 s)\n```", appliesWhen=WHEN, retired=RETIRED)
    assert project.codes("lint") == []
    project.rule("net/b", "First this.\nThen wait 30s.", appliesWhen="Retrying.")
    [found] = project.errors("lint")
    assert (found["code"], found["file"], found["line"]) == ("retired-value", "skills/net/rules/b.md", 7)
    assert "too short for uploads" in found["message"]


def test_a_rule_that_no_scenario_expects(project):
    project.rule("web/a", appliesWhen=WHEN)
    project.rule("web/b", appliesWhen="Parsing.")
    project.write("skills/web/routing-evals.json", [{"id": "one", "selected": ["web/a"]}])
    [found] = project.json("lint")["diagnostics"]
    assert (found["code"], found["file"]) == ("unexpected-rule", "skills/web/rules/b.md")


def test_sarif_and_github(project):
    project.rule("web/a b", "See [it](100%25::x.md).", appliesWhen=WHEN)
    [result] = json.loads(project.run("lint", "--format", "sarif").stdout)["runs"][0]["results"]
    place = {"artifactLocation": {"uri": "skills/web/rules/a%20b.md"}, "region": {"startLine": 6}}
    assert (result["ruleId"], result["locations"]) == ("broken-link", [{"physicalLocation": place}])
    line = project.run("lint", "--format", "github").stdout
    assert line.startswith("::warning file=skills/web/rules/a b.md,line=6,title=broken-link::`100%2525::x.md`")


def test_repeats_are_folded_and_unknown_codes_refused(project):
    for number in range(10):
        project.rule(f"web/r{number}")
    assert project.run("lint").stderr.count("missing-condition") == 3
    assert project.run("lint", "--all").stderr.count("missing-condition") == 10
    assert "missing-condition" in project.errors("lint", "--level", "missing-conditon=off")[0]["message"]


def test_the_shipped_handbooks_are_clean(project):
    assert project.codes("lint", "--skills", REPOSITORY / "skills") == []


def test_the_same_answer_in_a_subfolder(project, monkeypatch):
    project.rule("web/a")
    project.rule("web/b", appliesWhen="Parsing.")
    project.write("skills/web/routing-evals.json", [{"id": "one", "selected": ["web/a"]}])
    project.write("pkg/a/main.py", "")
    from_root = project.json("lint")
    assert [found["code"] for found in from_root["diagnostics"]] == ["missing-condition", "unexpected-rule"]
    monkeypatch.chdir("pkg/a")
    assert project.json("lint") == project.json("lint", "--skills", "../../skills") == from_root
