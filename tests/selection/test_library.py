import json

import pytest


def test_unknown_names(web):
    assert "`web/fetch`" in web.errors("pack", "web/fetc")[0]["message"]
    assert [found["code"] for found in web.errors("pack", "W9", "W4-W2")] == ["unknown-target"] * 2
    assert web.errors("index", "wbe")[0]["code"] == "unknown-skill"


@pytest.fixture
def react(project):
    """Skills whose names are long beside a typo, so that whole refs look alike."""
    for ref in ("react/keys", "react/effect-clean-up", "react/data-avoid-waterfalls", "typescript/keep", "css/grid"):
        project.rule(ref)
    return project


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("react/efect-cleanup", "react/effect-clean-up"),
        ("raect/effect-clean-up", "react/effect-clean-up"),
        ("raect/kyes", "react/keys"),
        ("gird", "css/grid"),
        ("react/data-waterfalls", "react/data-avoid-waterfalls"),
        ("react/avoid", "react/data-avoid-waterfalls"),
        ("typescript/keys", "react/keys"),
        ("typescript/grid", "css/grid"),
    ],
)
def test_a_near_miss_gets_the_rule_that_was_meant(react, typed, meant):
    [error] = react.errors("pack", typed)
    assert error["message"].endswith(f"did you mean `{meant}`?")


def test_the_skill_decides_between_rules_with_the_same_id(react):
    react.rule("css/keys")
    assert "`react/keys`" in react.errors("pack", "raect/keys")[0]["message"]
    assert "`css/keys`" in react.errors("pack", "css/kyes")[0]["message"]


@pytest.mark.parametrize(
    "arguments",
    [
        "pack zzzzqq",
        "pack react/zzzzqq",
        "pack typescript/zzzzqq",
        "pack --skill zzzzqq",
        "explain typescript/zzzzqq",
        "index zzzzqq",
        "index --section zzzzqq",
        "suggest keys --skill zzzzqq",
    ],
)
def test_nonsense_gets_no_suggestion(react, arguments):
    [error] = react.errors(*arguments.split())
    assert error["message"].endswith("zzzzqq`")


@pytest.mark.parametrize("target", ["zzzzqq", "typescript/zzzzqq"])
def test_nonsense_in_a_receipt_or_an_edge_gets_no_suggestion(react, target):
    react.run("pack", "react/keys", "--receipt", "r.json", "--reason", "not touched")
    receipt = json.loads(react.read("r.json"))
    receipt["skills"]["react"]["selected"].append(target)
    react.write("r.json", receipt)
    [in_receipt] = react.errors("verify", "r.json", "--selection-only")

    react.rule("react/other", requiresSelected=target)
    [in_edge] = react.errors("build")
    assert in_receipt["message"] == in_edge["message"] == f"there is no rule `{target}`"
