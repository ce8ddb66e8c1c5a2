"""An adopted project afterwards: editing topics, `sync`, `explain` and the hook."""

import pytest
from shop import files_of, open_shop, plan_for, start_text

RELEASES = ".agents/topics/releases.md"
BILLING = ".claude/rules/topics/billing.md"


@pytest.fixture
def adopted(project):
    open_shop(project, name="AGENTS.md")
    project.write("CLAUDE.md", "@AGENTS.md\n")
    project.run("adopt")
    return project


def edit(project, path, old, new):
    assert old in project.read(path)
    project.write(path, project.read(path).replace(old, new, 1))


def before_tool(project, tool, agent="claude", session="one", **given):
    reply = project.hook("PreToolUse", agent, session, tool_name=tool, tool_input=given).get("hookSpecificOutput", {})
    return reply.get("permissionDecision"), reply.get("permissionDecisionReason") or reply.get("additionalContext", "")


@pytest.mark.parametrize("path", [RELEASES, BILLING])
def test_an_edit_of_one_word_changes_one_file_and_takes_effect_at_once(adopted, path):
    adopted.run("sync", "--agent", "claude", "--hooks")
    before = files_of(adopted)
    edit(adopted, path, "blue", "crimson")
    given = (
        {"tool": "Bash", "command": "git tag v1"}
        if path == RELEASES
        else {"tool": "Write", "file_path": "src/billing/a.js"}
    )
    assert "crimson" in before_tool(adopted, **given)[1]
    adopted.run("sync")
    assert [path for path, _ in files_of(adopted).items() - before.items()] == [path]


def test_sync_brings_a_changed_trigger_into_the_list(adopted):
    edit(adopted, RELEASES, "- git tag", "- npm publish")
    assert adopted.codes("scan") == ["stale-sync"]
    assert adopted.codes("sync", "--check", status=1) == ["stale-sync"]
    adopted.run("sync")
    assert "before you run `npm publish` or `gh release`" in adopted.read("AGENTS.md")
    assert not (adopted.root / ".rulefold/sync.json").exists()


def test_topics_can_be_added_and_deleted_by_hand(adopted):
    adopted.write(
        ".agents/topics/new.md", "---\nintent: refund, chargeback\nlistedIn: AGENTS.md\n---\nRefund in full.\n"
    )
    adopted.write(".agents/topics/README.md", "No topic.\n")
    (adopted.root / RELEASES).unlink()
    adopted.run("sync")
    assert '- `.agents/topics/new.md`: when the request says "refund" or "chargeback".' in adopted.read("AGENTS.md")
    assert "releases.md" not in adopted.read("AGENTS.md")


def test_a_list_may_be_formatted_but_an_edit_of_it_is_not_overwritten(adopted):
    adopted.write(
        "AGENTS.md", adopted.read("AGENTS.md").replace("\n- `.", "\n*   `.").replace(": before", ":\n    before")
    )
    adopted.run("sync", "--check")
    edit(adopted, "AGENTS.md", "`git tag`", "`git tag` by hand")
    assert adopted.codes("sync", status=1) == ["edited-output"]
    adopted.run("sync", "--force")
    assert "by hand" not in adopted.read("AGENTS.md")


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("- AGENTS.md", "- GONE.md", "bad-value"),
        ("- AGENTS.md", "- src/cart/main.js", "bad-value"),
        ("- AGENTS.md", "- .git/config", "bad-value"),
        ("listedIn", "listedin", "misspelt-key"),
        ("appliesWhen", "appliesWen", "misspelt-key"),
        ("---\n\n", "\n", "bad-frontmatter"),
    ],
)
def test_a_faulty_topic_is_named_and_keeps_its_row(adopted, old, new, code):
    edit(adopted, RELEASES, old, new)
    before = files_of(adopted)
    assert [(error["code"], error["file"]) for error in adopted.errors("sync")] == [(code, RELEASES)]
    assert code in adopted.codes("scan")
    assert files_of(adopted) == before


def test_a_handbook_beside_the_topics_comes_and_goes_without_them(adopted):
    before = files_of(adopted)
    adopted.run("init")
    edit(adopted, RELEASES, "- git tag", "- npm publish")
    adopted.run("sync", "--agent", "codex", "--hooks")
    assert all(text in adopted.read("AGENTS.md") for text in ("`npm publish`", "skills/team/SKILL.md"))
    adopted.run("sync", "--remove")
    assert adopted.read("AGENTS.md").count("\n") == before["AGENTS.md"].count(b"\n")
    assert RELEASES in start_text(adopted, "codex")


def test_installed_skills_are_not_removed_for_want_of_their_sources(adopted):
    adopted.run("init")
    adopted.run("sync", "--agent", "codex")
    (adopted.root / "skills").rename(adopted.root / "elsewhere")
    assert adopted.codes("sync", status=1) == ["no-sources"]


def test_explain_counts_the_topics_that_a_path_calls_for(adopted):
    answer = adopted.json("explain", "src/billing/main.js", "--agent", "claude,codex")
    arrivals = {(one["agent"], one["file"]): one["when"] for one in answer["loads"]}
    assert (arrivals["claude", BILLING], arrivals["codex", BILLING]) == ("path", "pointer")
    assert arrivals["codex", RELEASES] == "command"
    assert [total["reads"] for total in answer["totals"]] == [0, 1]
    assert all(total["tokens"] - total["start"] > 300 for total in answer["totals"])


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_with_hooks_a_topic_comes_once_before_its_command(adopted, agent):
    adopted.run("sync", "--agent", agent, "--hooks")
    assert before_tool(adopted, "Bash", agent, command='echo "git commit"') == (None, "")
    decision, reason = before_tool(adopted, "Bash", agent, command="git add . && git -C app commit")
    assert (decision, "COMMIT-30" in reason, "RELEASE-1" in reason) == ("deny", True, False)
    assert before_tool(adopted, "Bash", agent, command="git commit") == (None, "")


def test_with_hooks_a_topic_comes_before_a_first_write_unless_the_agent_has_it(adopted):
    adopted.run("sync", "--agent", "claude", "--hooks")
    decision, reason = before_tool(adopted, "Write", file_path="src/billing/new.js")
    assert (decision, "BILLING-1" in reason) == ("deny", True)

    # On a read, Claude loads its own rule file. A document is no such file.
    assert before_tool(adopted, "Read", session="two", file_path="src/billing/main.js") == (None, "")
    assert before_tool(adopted, "Edit", session="two", file_path="src/billing/main.js") == (None, "")
    assert "PARSER-1" in before_tool(adopted, "Read", session="two", file_path="src/parser/main.js")[1]

    before_tool(adopted, "Bash", session="three", command=f"cat {RELEASES}")
    assert before_tool(adopted, "Bash", session="three", command="git tag v1") == (None, "")


def test_with_hooks_a_topic_comes_with_a_request_and_only_to_agents_that_had_it(project):
    open_shop(project)
    plan = plan_for(project, '[topics.naming]\nintent = ["rename"]', naming="NAMING-")
    project.run("adopt", "--plan", project.write("../plan.toml", plan))
    project.run("sync", "--agent", "claude,codex", "--hooks")
    assert "NAMING-1" in str(project.hook("UserPromptSubmit", prompt="Rename the cart"))
    assert project.hook("UserPromptSubmit", "codex", prompt="Rename the cart") == {}


def test_after_an_undo_the_hooks_can_be_brought_up_to_date_or_removed(project):
    open_shop(project)
    original = files_of(project)
    project.run("adopt")
    project.run("sync", "--agent", "claude", "--hooks")
    assert project.codes("adopt", "--undo") == ["stale-sync"]
    assert before_tool(project, "Bash", command="git commit") == (None, "")
    project.run("sync")
    project.run("sync", "--remove")
    assert files_of(project) == original


def test_a_projects_own_skills_folder_is_installed_only_on_request(adopted):
    adopted.rule("product/feature")
    before = files_of(adopted)
    assert adopted.codes("sync") == ["not-synced"]
    assert files_of(adopted) == before
    adopted.run("sync", "--hooks")
    assert files_of(adopted).keys() - before.keys() == {
        *(".claude/settings.json", ".codex/hooks.json", ".rulefold/hooks.json", ".rulefold/sync.json")
    }
    adopted.run("sync", "--skills", "skills")
    assert "product/SKILL.md" in start_text(adopted)


def test_a_topic_that_no_list_leads_to_or_that_is_always_on_is_named(adopted):
    adopted.write(".agents/topics/new.md", "---\nwhenCommand: npm publish\n---\nSign it.\n")
    edit(adopted, BILLING, 'paths:\n  - "src/billing/**/*"', "intent: invoice")
    assert adopted.codes("sync") == ["unlisted-topic", "always-loaded"]


def test_reading_the_start_of_a_topic_is_not_reading_it(adopted):
    adopted.run("sync", "--agent", "claude", "--hooks")
    before_tool(adopted, "Read", file_path=RELEASES, limit=3)
    before_tool(adopted, "Read", file_path=f"other/{RELEASES}")
    before_tool(adopted, "Bash", command=f"cat {RELEASES} | head -3")
    decision, reason = before_tool(adopted, "Bash", command="git tag v1")
    assert (decision, "RELEASE-14" in reason, "listedIn" in reason) == ("deny", True, False)
