import hashlib
import json

import pytest

from rulefold.model.hook_formats import FILE, in_current_format, in_format_1


@pytest.fixture
def table(project):
    project.rule("team/sql", "SQL-BODY", paths="*.sql", intent="schema design")
    project.run("sync", "--agent", "claude", "--hooks")
    return json.loads(project.read(FILE))


def test_the_table_names_its_fields(table):
    [trigger] = table["paths"]
    assert trigger["items"] == ["team/sql"]
    assert trigger["patterns"][0].keys() == {"literal", "regex", "includes"}
    assert table["intents"] == [{"phrases": ["schema design"], "skill": "team", "rules": ["team/sql"]}]


def test_nothing_is_lost_on_the_way_through_format_1(table):
    assert in_current_format(in_format_1(table)) == table


def test_a_table_of_format_1_keeps_its_format_for_teammates_on_the_older_release(project, table):
    digest = hashlib.sha256(project.write(FILE, in_format_1(table)).read_bytes()).hexdigest()
    record = json.loads(project.read(".rulefold/sync.json"))
    record["files"][FILE] = [digest]
    project.write(".rulefold/sync.json", record)
    project.run("sync")
    assert json.loads(project.read(FILE))["format"] == 1

    project.rule("team/sql", "SQL-BODY", paths="db/*.sql")
    project.run("sync", "--check", status=1)
    project.run("sync")
    assert json.loads(project.read(FILE))["format"] == 1
    assert "SQL-BODY" in str(project.hook("PreToolUse", tool_name="Write", tool_input={"file_path": "db/a.sql"}))

    project.run("sync", "--no-hooks")
    project.run("sync", "--hooks")
    assert json.loads(project.read(FILE))["format"] == 2


def test_a_newer_table_lets_the_agent_go_on_and_says_why(project, table):
    project.write(FILE, table | {"format": 3})
    reply = project.hook("PreToolUse", tool_name="Write", tool_input={"file_path": "a.sql"})
    assert list(reply) == ["systemMessage"]
    assert "upgrade rulefold" in reply["systemMessage"]
