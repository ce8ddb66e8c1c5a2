"""The MCP server when its agent hides RULEFOLD_TOKEN from it."""

import json
import os
import stat
import tomllib

import pytest
from mcp_client import call_tools

RULE = "web/rules/a.md"
PACK = ("pack", {"refs": ["web/a"]})


@pytest.fixture
def bob(team, machine):
    team.publish({RULE: "APPROVED-BODY"})
    made = machine("bob")
    made.write(f"skills/{RULE}", "LOCAL-BODY")
    return made


def without_the_variable(machine, *calls):
    with machine.in_use():
        del os.environ["RULEFOLD_TOKEN"]
        return call_tools(*calls)[1]


def test_it_has_the_approved_rules_of_the_last_pull_and_says_so(bob):
    (_, packed), (is_error, searched) = without_the_variable(bob, PACK, ("search_docs", {"query": "body"}))
    assert "APPROVED-BODY" in packed
    assert packed.startswith("Tell the user: the registry needs a token")
    assert is_error
    assert "registry login" in searched


def test_with_no_verified_rules_every_answer_says_that_these_are_the_local_ones(bob):
    [copy] = (bob.home / ".local/state/rulefold/registry").iterdir()
    copy.unlink()
    calls = [PACK, ("index", {}), ("list_skills", {}), ("read_rule", {"ref": "web/a"}), ("pack", {"refs": ["none"]})]
    for _, text in without_the_variable(bob, *calls):
        assert "may not be the approved rules" in text.partition("\n")[0]
    bob.token = ""
    assert "may not be the approved rules" in bob.run("index").stderr


def test_a_stored_token_gives_it_the_latest_rules_and_the_documents(team, bob):
    file = bob.run("registry", "login", input=f"\ufeff{bob.token}\r\n").stdout.split()[-1].removesuffix(".")
    assert stat.S_IMODE(os.stat(file).st_mode) == 0o600
    team.publish({RULE: "LATEST-BODY"})
    (_, packed), (_, read) = without_the_variable(bob, PACK, ("get_doc", {"path": f"skills/{RULE}"}))
    assert "Tell the user" not in packed
    assert "LATEST-BODY" in packed
    assert read.endswith("version 2\n\nLATEST-BODY")

    bob.token = ""
    assert bob.codes("registry", "log", "--url", team.url.replace("127.0.0.1", "localhost"), status=1) == ["no-access"]
    assert bob.json("registry", "logout")["deleted"] is True
    assert bob.codes("registry", "log", status=1) == ["no-access"]


@pytest.mark.parametrize("holder", ["approve", "unknown", "nobody"])
def test_a_token_that_approves_or_does_not_work_is_not_stored(team, bob, holder):
    token = (team.tokens | {"unknown": "rf_unknown", "nobody": ""})[holder]
    bob.run("registry", "login", input=token, status=1)
    assert not (bob.home / ".local/state/rulefold/tokens").exists()


def test_codex_and_gemini_are_told_to_pass_the_variable_on(bob):
    bob.run("sync", "--agent", "codex", "--agent", "gemini", "--mcp")
    assert "RULEFOLD_TOKEN" in tomllib.loads(bob.read(".codex/config.toml"))["mcp_servers"]["rulefold"]["env_vars"]
    in_gemini = json.loads(bob.read(".gemini/settings.json"))["mcpServers"]["rulefold"]
    assert in_gemini["env"] == {"RULEFOLD_TOKEN": "$RULEFOLD_TOKEN"}
