"""`whenCommand`, from the frontmatter to the entry file and the hook."""

import json

import pytest

from rulefold.model import hook_formats

PAGE = ".agents/skills/team/contracts/commits.md"


@pytest.fixture
def team(project):
    project.rule(
        "team/commits", "COMMIT-BODY", load="lazy", whenCommand="git commit, gh pr create", requiresSelected="base"
    )
    project.rule("team/base", "BASE-BODY")
    project.rule("team/inlined", "INLINED-BODY", load="always", whenCommand="[git push]")
    project.rule("team/publish", "PUBLISH-BODY", whenCommand="npm publish", agents="claude")
    project.run("sync", "--agent", "claude,codex,gemini", "--hooks")
    return project


def denial(project, command, agent="codex"):
    """Why the hook refuses to run a command, if it does."""
    event, tool = ("BeforeTool", "run_shell_command") if agent == "gemini" else ("PreToolUse", "Bash")
    reply = project.hook(event, agent, tool_name=tool, tool_input={"command": command})
    assert "systemMessage" not in reply
    return reply.get("reason") or reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_a_command_is_denied_once_with_its_rules(team, agent):
    assert not denial(team, 'echo "git commit"', agent)
    assert not denial(team, "git push", agent)
    reason = denial(team, "a && git -C app commit", agent)
    assert reason.startswith("Not run yet")
    assert "COMMIT-BODY" in reason
    assert "BASE-BODY" in reason
    assert not denial(team, "git commit; gh pr create", agent)
    assert bool(denial(team, "npm publish", agent)) == (agent == "claude")


def test_a_list_of_words_keeps_each_word_whole(team):
    assert not denial(team, ["echo", "a; git commit"])
    assert denial(team, ["bash", "-lc", "git commit -m x"])


@pytest.mark.parametrize(
    ("command", "reads_it"),
    [
        (f"cat {PAGE}", True),
        (["bash", "-lc", f"cd . && sed -n '1,200p' {PAGE}"], True),
        (f"sed -n 1,2p {PAGE}", False),
        (f"cat a; ls {PAGE}", False),
    ],
)
def test_a_rule_that_the_agent_has_read_is_not_given_again(team, command, reads_it):
    assert not denial(team, command)
    assert ("COMMIT-BODY" in denial(team, "git commit")) != reads_it


def test_reading_in_the_same_command_is_too_late(team):
    assert "COMMIT-BODY" in denial(team, f"cat {PAGE} && git commit")


def test_the_entry_file_and_explain_name_the_commands(team):
    assert f"Before you run `git commit` or `gh pr create`, read `{PAGE}`." in team.read("AGENTS.md")
    assert team.read("AGENTS.md").count(PAGE) == 1
    assert "git push" not in team.read("AGENTS.md")
    assert "the hook delivers it before `git commit` or" in team.run("explain", "team/commits").stdout
    team.run("sync", "--no-hooks")
    assert "AGENTS.md points to it before `git commit` or" in team.run("explain", "team/commits").stdout


def test_a_large_skills_commands_bring_its_index(project):
    project.write("skills/ship/metadata.json", {"whenCommand": ["make release*"]})
    project.rule("ship/long", "LONG-BODY " * 600, appliesWhen="LONG-CONDITION")
    project.run("sync", "--agent", "claude,codex", "--hooks")
    assert "Before you run `make release*`, read `.agents/skills/ship/SKILL.md`." in project.read("AGENTS.md")
    reason = denial(project, "make release-notes", "claude")
    assert ("LONG-CONDITION" in reason, "LONG-BODY" in reason) == (True, False)
    denial(project, "cat .agents/skills/ship/RULES_INDEX.md")
    assert not denial(project, "make release")


def test_the_table_has_the_key_only_when_needed_and_in_both_formats(team):
    table = json.loads(team.read(hook_formats.FILE))
    team.write(hook_formats.FILE, hook_formats.in_format_1(table))
    assert "COMMIT-BODY" in denial(team, "git commit")
    for name in ("commits", "inlined", "publish"):
        team.rule(f"team/{name}")
    team.run("sync", "--force")
    assert "commands" not in json.loads(team.read(hook_formats.FILE))


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"when_command": "git commit"}, "misspelt-key"),
        ({"whenCommands": "git commit"}, "misspelt-key"),
        ({"whenCommand": "a", "WhenCommand": "b"}, "duplicate-key"),
        ({"whenCommand": "a && b"}, "bad-value"),
        ({"whenCommand": "{run: a}"}, "bad-value"),
        ({"whenCommand": "true"}, "bad-value"),
    ],
)
def test_a_mistake_in_the_key_is_only_a_warning(project, fields, code):
    project.rule("team/a", **fields)
    assert code in project.codes("build")
    project.run("lint")


@pytest.mark.parametrize(
    ("now", "is_weaker"), [("git push", False), ("git push --force origin", True), ("{a: b}", True)]
)
def test_audit_finds_a_narrower_pattern(project, now, is_weaker):
    project.write("old/a.md", "---\nwhenCommand: git push --force\n---\nAsk first.\n")
    project.write("new/a.md", f"---\nwhenCommand: {now}\n---\nAsk first.\n")
    assert ("`whenCommand` lost" in project.run("audit", "old", "new", status=int(is_weaker)).output) == is_weaker
