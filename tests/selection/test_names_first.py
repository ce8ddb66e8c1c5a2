import pytest
from mcp_client import call_tools

import rulefold
from rulefold.base.tokens import count_tokens

LONG = "Fetching data, unless it is cached; " * 8 + "and the end."


@pytest.fixture
def web(project):
    project.rule("web/abort-fetches", "ABORT-BODY", appliesWhen=LONG)
    project.rule("web/key-lists", "KEY-BODY", appliesWhen="Rendering a list.", requiresSelected="w-017")
    project.rule("web/w-017", "PURE-BODY", title="Render purely", appliesWhen="Rendering.")
    return project


def test_a_brief_index_has_names_and_its_own_command_works(web):
    text = web.run("index", "web", "--brief").stdout
    assert "\nW1 abort-fetches\nW2 key-lists\nW3 w-017 Render purely\n" in text
    assert "Rendering" not in text
    digest = text.partition("--digest ")[2].split()[0]
    web.run("pack", "W1", "--digest", digest)
    assert rulefold.Rules().index("web", brief=True) == text
    assert web.json("index", "--brief")["rules"][0] == {
        "ref": "web/abort-fetches",
        "code": "W1",
        "name": "abort-fetches",
    }


def test_maybe_adds_whole_conditions_and_selects_nothing(web):
    text = web.run("pack", "W2", "--maybe", "W1,W3").stdout
    assert f"\nW1 {LONG}\n" in text
    assert "ABORT-BODY" not in text
    assert [rule["code"] for rule in web.json("pack", "W2", "--maybe", "W1,W3")["maybe"]] == ["W1"]
    assert "W2 Rendering a list." in web.run("pack", "--maybe", "W2").stdout
    assert web.codes("pack", "W1", "--maybe", "W9", status=1) == ["unknown-target"]
    assert rulefold.Rules().pack("W2", maybe=["W1", "W3"]) == text


def test_over_mcp(web):
    _tools, [(_, index), (_, packed)] = call_tools(("index", {"brief": True}), ("pack", {"refs": [], "maybe": ["W1"]}))
    assert "W1 abort-fetches" in index
    assert LONG in packed


def test_measure_counts_what_the_commands_print(web):
    web.write("skills/web/routing-evals.json", [{"id": "one", "selected": ["web/key-lists"]}])
    web.write("rulefold.toml", "[measure]\none_load_saving = -100\nall_phases_saving = -100\n")
    web.run("build")
    outputs = [web.run("index", "web", "--brief").stdout, web.run("pack", "W2", "--maybe", "W1").stdout]
    assert web.json("measure")["counted"]["namesFirst"]["median"] == sum(count_tokens(outputs))
