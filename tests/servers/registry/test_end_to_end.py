import pytest
from helpers import Project

pytestmark = pytest.mark.browser

SCRIPT = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"
GUARD = "{command: rm -rf, deny: Move it to the bin., matches: rm -rf a, passes: rm a}"


def test_an_approval_in_the_browser_reaches_both_machines(project, team, cli, spare_server, page, monkeypatch):
    servers = [spare_server(), spare_server()]
    project.rule("ops/files", "Take care.")
    cli("propose", "push")
    cli("approve", "approve", "P-1", "--reason", "First rules")
    machines = [Project(project.root / name) for name in ("first", "second")]
    for machine, server in zip(machines, servers, strict=True):
        machine.write("rulefold.toml", project.read("rulefold.toml").replace(team.url, server.url))
        with monkeypatch.context() as there:
            there.chdir(machine.root)
            machine.run("registry", "pull")
            machine.run("sync", "--agent", "claude", "--hooks")

    def replies(session):
        return [
            m.hook("PreToolUse", session=session, tool_name="Bash", tool_input={"command": "rm -rf x"})
            for m in machines
        ]

    project.rule("ops/files", f"Take care. {SCRIPT}", guard=GUARD)
    proposal = cli("propose", "push", "-m", SCRIPT)["proposal"]["id"]
    assert cli("propose", "approve", proposal, "--reason", "Mine", status=1)["diagnostics"][0]["code"] == "no-access"
    assert replies("one") == [{}, {}]

    page.goto(servers[1].url)
    page.get_by_label("Token").fill(team.tokens["approve"])
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name=proposal).click()
    assert page.inner_text("main").count(SCRIPT) == 2
    assert page.locator("script, img").count() == 0
    page.get_by_label("Reason").fill("Safer")
    page.get_by_role("button", name="Approve").click()
    page.get_by_text("Approved by approve-name").wait_for()

    assert all("Move it to the bin." in str(reply) and "systemMessage" not in reply for reply in replies("one"))
    for server in servers:
        server.kill()
    for reply in replies("two"):
        assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
        assert "local copy of version 2, which is" in reply["systemMessage"]
