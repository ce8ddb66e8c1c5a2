import json
from itertools import combinations

import pytest


@pytest.fixture
def tangled(project):
    """Chains within and across skills, a required companion, and completion rules that require others."""
    project.write("skills/web/metadata.json", {"extends": ["lang"]})
    project.write(
        "skills/db/metadata.json", {"companions": [{"skill": "web", "mode": "conditional", "appliesWhen": "Pages."}]}
    )
    project.rule("db/keys", requiresSelected="web/labels", reviewWith="tables")
    project.rule("db/tables")
    project.rule("db/views", requiresSelected="keys")
    project.rule("lang/finish", requiredOnCompletion="true", requiresSelected="tests")
    project.rule("lang/names")
    project.rule("lang/tests")
    project.rule("web/forms", requiresSelected="labels, lang/finish")
    project.rule("web/labels", reviewWith="lang/names")
    project.run("site", "--to", "site")
    return project


def test_what_a_skill_brings_is_stated_once(tangled):
    data = json.loads(tangled.read("site/data.js").removeprefix("const DATA = ").removesuffix(";\n"))
    refs = [node["ref"] for node in tangled.json("graph")["nodes"]]

    def brought(holder):
        brings = holder.get("brings", {})
        rules = [ref for first, last in brings.get("rules", []) for ref in refs[first : last + 1]]
        return brings.get("skills", []), rules

    skills = {skill["name"]: brought(skill) for skill in data["skills"]}
    rules = {ref: brought(rule) for ref, rule in zip(refs, data["rules"], strict=True)}
    assert skills["web"] == (["lang", "web"], ["lang/finish", "lang/tests"])
    assert rules["web/labels"] == ([], [])
    assert rules["web/forms"] == ([], ["web/forms", "web/labels"])
    assert rules["db/views"] == (["lang", "web"], ["db/keys", "db/views", "web/labels"])


@pytest.mark.browser
def test_any_two_rules_give_what_pack_and_measure_give(tangled, page):
    refs = [node["ref"] for node in tangled.json("graph")["nodes"]]
    pairs = list(combinations(refs, 2))
    tangled.write("pairs.json", [{"id": " ".join(pair), "selected": pair} for pair in pairs])
    tangled.run("build")
    no_gates = ("--one-load-saving", -1000, "--all-phases-saving", -1000)
    tasks = tangled.json("measure", "--scenarios", "pairs.json", *no_gates)["tasks"]

    page.goto((tangled.root / "site/index.html").as_uri())
    for pair, task in zip(pairs, tasks, strict=True):
        boxes = [page.locator(f"[data-ref='{ref}'] input") for ref in pair]
        for box in boxes:
            box.dispatch_event("click")
        packed = [rule["ref"] for rule in tangled.json("pack", *pair)["rules"]]
        assert [text.split()[1] for text in page.locator("#closure li").all_inner_texts()] == packed
        assert page.inner_text("#cost").startswith(f"{task['tokens']:,} tokens")
        for box in boxes:
            box.dispatch_event("click")


@pytest.mark.browser
def test_reasons_and_rules_to_judge_again(tangled, page):
    page.goto((tangled.root / "site/index.html").as_uri())
    page.get_by_label("Select D3").check()
    assert page.locator("#closure li").all_inner_texts() == [
        "D1 db/keys (required by D3)",
        "D3 db/views (ticked)",
        "L1 lang/finish (on completion)",
        "L3 lang/tests (required by L1)",
        "W2 web/labels (required by D1)",
    ]
    assert page.inner_text("#review") == "Judge again: D2 L2"
