"""What the real clients let the MCP server see of a registry's token."""

import pytest
from release.stored import serving

pytestmark = pytest.mark.clients


@pytest.fixture
def token(project, tmp_path, monkeypatch):
    """An agent's. The folder holds an edit that nobody approved, and this machine has never had the approved rules."""
    monkeypatch.setenv("RULEFOLD_DB", str(tmp_path / "registry.db"))
    create = ("registry", "token", "create", "--workspace", "shop", "--name")
    lead, agent = (project.json(*create, role, "--role", role)["token"] for role in ("approve", "propose"))
    with serving(tmp_path / "registry.db") as url:
        project.write("rulefold.toml", f'[registry]\nurl = "{url}"\nworkspace = "shop"\ntimeout = 20\n')
        project.rule("teamrules/other", "APPROVED-BODY")
        monkeypatch.setenv("RULEFOLD_TOKEN", agent)
        project.run("registry", "push")
        monkeypatch.setenv("RULEFOLD_TOKEN", lead)
        project.run("registry", "approve", "P-1", "--reason", "Agreed")
        project.rule("teamrules/other", "LOCAL-BODY")
        yield agent


def answer_under(agent, project, run_client, *variables):
    project.run("sync", "--agent", agent, "--mcp")
    return run_client(agent, ("mcp", "teamrules/other"), variables=variables).requests[-1]


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "opencode", "qwen", "copilot"])
def test_the_variable_reaches_the_server(project, run_client, token, agent):
    answer = answer_under(agent, project, run_client, f"RULEFOLD_TOKEN={token}")
    assert ("APPROVED-BODY" in answer, "Tell the user: the registry" in answer) == (True, False)


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_without_the_variable_the_server_says_so_and_a_login_helps(project, run_client, token, agent):
    assert "may not be the approved rules" in answer_under(agent, project, run_client)
    project.run("registry", "login", input=token)
    answer = answer_under(agent, project, run_client)
    assert ("APPROVED-BODY" in answer, "Tell the user: the registry" in answer) == (True, False)
