import re
import subprocess

import httpx
import pytest
from helpers import COMMAND

from rulefold.servers.registry import tables

NEW_TOKEN = ("registry", "token", "create", "--workspace", "shop", "--name", "lead", "--role", "read")


def test_tokens_are_hashed_and_revocable_and_agents_never_approve(project, database, engine, team):
    where = ("--db", database, "--workspace", team.name)
    team.tokens["new"] = project.json("registry", "token", "create", *where, "--name", "ci", "--role", "read")["token"]
    team.call("new", "GET", "/me", status=200)
    with engine.connect() as connection:
        assert team.tokens["new"] not in str(connection.execute(tables.tokens.select()).all())
    project.run("registry", "token", "revoke", "ci", *where, "--reason", "Leaked")
    team.call("new", "GET", "/me", status=401)
    assert [token["revoked"] for token in project.json("registry", "token", "list", *where)["tokens"]].count(True) == 1

    project.run("registry", "token", "create", *where, "--name", "bot", "--role", "approve", "--agent", status=1)
    with engine.begin() as connection:
        connection.execute(tables.tokens.update().where(tables.tokens.c.workspace == team.name).values(role="approve"))
    assert team.call("propose", "GET", "/me").json()["canApprove"] is False


@pytest.fixture
def in_subfolder(project, monkeypatch):
    """The user stands in `ops`, below the root of a project."""
    project.write("rulefold.toml", "")
    (project.root / "ops").mkdir()
    monkeypatch.chdir("ops")
    monkeypatch.delenv("RULEFOLD_DB", raising=False)
    return project


@pytest.mark.parametrize(
    ("flags", "file"),
    [
        ((), "ops/registry.db"),
        (("--db", "team.db"), "ops/team.db"),
        (("--db", "../team.db"), "team.db"),
        (("--db", "sqlite:///team.db"), "ops/team.db"),
        (("--db", "sqlite:///file:team.db?uri=true"), "ops/team.db"),
    ],
)
def test_a_relative_database_is_in_the_working_folder(in_subfolder, flags, file):
    in_subfolder.run(*NEW_TOKEN, *flags)
    assert set(in_subfolder.tree()) == {"rulefold.toml", file}
    assert len(in_subfolder.json("registry", "token", "list", "--workspace", "shop", *flags)["tokens"]) == 1


def test_a_server_uses_the_database_in_the_working_folder(in_subfolder, monkeypatch):
    monkeypatch.setenv("RULEFOLD_DB", "team.db")
    token = in_subfolder.json(*NEW_TOKEN)["token"]
    with subprocess.Popen([*COMMAND, "registry", "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.match(r"Serving at (\S+);", server.stdout.readline())[1]
            reply = httpx.get(f"{url}/me", headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60)
        finally:
            server.kill()
    assert reply.json()["name"] == "lead"
    assert set(in_subfolder.tree()) == {"rulefold.toml", "ops/team.db"}


@pytest.mark.parametrize("command", [("token", "list"), ("token", "revoke", "lead"), ("workspace", "--self-approval")])
def test_the_wrong_folder_or_workspace_is_an_error_and_makes_nothing(in_subfolder, database, team, command):
    [error] = in_subfolder.errors("registry", *command, "--workspace", "shop")
    assert error["message"] == f"there is no registry in {in_subfolder.root.resolve()}/ops/registry.db"
    assert set(in_subfolder.tree()) == {"rulefold.toml"}
    [error] = in_subfolder.errors("registry", *command, "--workspace", team.name[:-1], "--db", database)
    assert error["message"].endswith(f"did you mean `{team.name}`?")


def test_a_database_without_a_registry_stays_empty(project, empty_database):
    assert project.codes("registry", "token", "list", "--workspace", "shop", "--db", empty_database, status=1) == [
        "no-database"
    ]
    assert "has no workspace yet" in project.run(*NEW_TOKEN, "--db", empty_database).stderr
    assert project.run(*NEW_TOKEN, "--db", empty_database).stderr == ""


def test_self_approval_is_off_at_first_is_logged_and_is_never_an_agents(project, database, team):
    switch = ("registry", "workspace", "--db", database, "--workspace", team.name)
    own, agents = (team.propose({f"a/rules/{role}.md": "A."}, role=role) for role in ("approve", "propose"))
    assert project.json(*switch)["selfApproval"] is False
    assert "--self-approval" in team.approve(own, 403)["detail"]

    project.run(*switch, "--self-approval", "--reason", "I work alone")
    team.call("propose", "POST", f"/proposals/{agents['id']}/decision", {"approve": True, "reason": "Mine"}, 403)
    team.approve(own)
    team.approve(agents)
    project.run(*switch, "--no-self-approval")
    team.approve(team.propose({"a/rules/b.md": "B."}, role="approve"), 403)
    log = [(entry["action"], entry["selfApproved"]) for entry in team.call("read", "GET", "/log").json()]
    assert log[3:] == [
        ("self-approval on", False),
        ("approved", True),
        ("approved", False),
        ("self-approval off", False),
    ]
