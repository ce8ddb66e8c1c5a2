"""Commands, schemas and the Python API may gain things, but neither lose nor change any."""

import json

import pytest
from release import surface
from release.compare import assert_kept, breaks
from release.stored import with_todays_routers

import rulefold


@pytest.mark.parametrize(
    ("current", "is_kept"),
    [
        ({"flag": {"required": False, "default": 1}, "new": {"required": False}}, True),
        ({"flag": {"required": False, "default": 1}, "new": {"required": True}}, False),
        ({"flag": {"required": False, "default": 2}}, False),
        ({"flag": {"required": False}}, False),
        ({}, False),
    ],
)
def test_the_comparison_allows_only_optional_additions(current, is_kept):
    recorded = {"flag": {"required": False, "default": 1}}
    assert (breaks(recorded, current) == []) == is_kept


def test_commands_keep_their_flags_and_arguments(release, project):
    assert_kept(release.load("commands"), surface.commands())


def test_every_agent_is_still_known_by_its_name(stored):
    for agent in ("claude", "codex", "gemini", "antigravity", "cursor", "copilot"):
        assert {load["agent"] for load in stored.json("explain", "--agent", agent)["loads"]} == {agent}


def test_json_output_keeps_its_keys(release, stored):
    recorded = release.load("outputs")
    release.restore_state(stored)
    stored.run("sync")
    assert_kept(recorded, {command: surface.json_output(stored, command) for command in recorded})


def test_file_schemas_keep_their_keys_and_defaults(release, project):
    assert_kept(release.load("schemas"), surface.file_schemas(project))


def test_the_python_api_keeps_its_names_and_signatures(release):
    assert_kept(release.load("python"), surface.python_api())


def test_the_python_api_reads_the_stored_project(release, stored):
    rules = rulefold.Rules()
    pages = with_todays_routers(release.load("build"))
    assert "database/reversible-migrations" in rules.refs
    assert rules.files["database/SKILL.md"].decode() == pages["layers/database/SKILL.md"]
    assert "Name each constraint" in rules.pack(*rules.suggest("migration", limit=1))
    assert rules.verify(json.loads(stored.read("receipt.json"))) == ()
    rulefold.build()
    assert rulefold.check_generated() == ()


def test_a_python_error_carries_diagnostics(stored):
    stored.write("handbook/service/rules/broken.md", "---\nrequiresSelected: absent\n---\n\n# Broken\n\nText.\n")
    with pytest.raises(rulefold.RulefoldError) as raised:
        rulefold.build()
    [found] = raised.value.diagnostics
    assert isinstance(found, rulefold.Diagnostic)
    assert (found.severity, found.file, found.line) == ("error", "handbook/service/rules/broken.md", 2)
    assert "absent" in found.message
