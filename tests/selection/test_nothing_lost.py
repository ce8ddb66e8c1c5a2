"""A pack gives each rule's text as its author wrote it, even where that looks like the opening of a generated page."""

import shutil

import pytest
from mcp_client import call_tools

import rulefold

BODIES = {
    "approvals": "Requires: two approvals.\n\nAsk early.",
    "lookalike": "Requires: base\n\nThe line above is the author's.",
    "alone": "Requires: two approvals.",
    "heading": "# Before you merge\n\nRequires: a green run.",
    "empty": "",
    "long": "Requires: patience.\n\n" + "\n\n".join(f"Step {number} {'is slow ' * 30}here." for number in range(250)),
}
SHORT = [name for name in BODIES if name != "long"]


@pytest.fixture(params=[{}, {"requiresSelected": "base"}], ids=["by itself", "requiring a rule"])
def team(request, project):
    project.rule("team/base", "Be kind.")
    for name, body in BODIES.items():
        project.rule(f"team/{name}", body, **request.param)
    return project


def leave_only(project, origin):
    """Leave the project with one place to read its rules from."""
    if origin == "sources":
        return
    if origin == "installed skills":
        project.run("sync", "--agent", "claude")
    else:
        project.run("build")
        assert (project.root / "build/team/contracts/long.part2.md").is_file()
    if origin == "build with CRLF":
        for path, data in project.tree("build").items():
            project.write(f"build/{path}", data.replace(b"\n", b"\r\n"))
    shutil.rmtree(project.root / "skills")


def assert_whole(text, names):
    for name in names:
        assert f" team/{name}\n{BODIES[name]}".rstrip() + "\n" in text


@pytest.mark.parametrize("origin", ["sources", "build", "build with CRLF", "installed skills"])
def test_the_command_and_the_mcp_tool(team, origin):
    leave_only(team, origin)
    for flags in ([], ["--full"]):
        rules = team.json("pack", "base", *BODIES, *flags)["rules"]
        assert {rule["ref"]: rule["text"] for rule in rules} == {
            "team/base": "Be kind.",
            **{f"team/{name}": body for name, body in BODIES.items()},
        }
        assert_whole(team.run("pack", *BODIES, *flags).stdout, BODIES)

    # The long rule is more than clients take in one result.
    _tools, results = call_tools(("pack", {"refs": SHORT}), ("pack", {"refs": SHORT, "full": True}))
    for _is_error, text in results:
        assert_whole(text, SHORT)


@pytest.mark.parametrize("full", [False, True])
def test_the_api(team, full):
    assert_whole(rulefold.Rules().pack(*BODIES, full=full), BODIES)
