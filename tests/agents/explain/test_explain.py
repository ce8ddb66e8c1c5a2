import shutil

import pytest


def answers(project, *arguments):
    found = project.json("explain", "--project", "app", *arguments)["loads"]
    return {(answer["agent"], answer["what"]): (answer["when"], answer["file"]) for answer in found}


def test_a_rule_and_a_path_with_or_without_the_sources(team):
    team.sync("--agent", "claude,codex")
    for _ in range(2):
        rule = answers(team, "team/sql")
        assert rule["claude", "team/sql"] == ("path", ".claude/rules/team--sql.md")
        assert rule["codex", "team/sql"] == ("pointer", ".agents/skills/team/contracts/sql.md")
        assert rule["gemini", "team/sql"] == ("never", "")
        assert answers(team, "db/new.sql")["claude", "team/sql"] == rule["claude", "team/sql"]
        other = answers(team, "a.py")
        assert (other["claude", "team/sql"], other["codex", "team/always"]) == (("never", ""), ("start", "AGENTS.md"))
        shutil.rmtree("skills", ignore_errors=True)
    assert "team/sql" in team.errors("explain", "team/sqll", "--project", "app")[0]["message"]


def test_hand_written_files_imports_and_nested_files(team):
    team.write("app/CLAUDE.md", "@docs/a.md and `@docs/b.md`")
    for path in ("docs/a.md", "docs/b.md", "web/CLAUDE.md"):
        team.write(f"app/{path}", "Text.")
    assert {what for _, what in answers(team, "--agent", "claude")} == {"CLAUDE.md", "docs/a.md"}
    assert answers(team, "web/a.ts")["claude", "web/CLAUDE.md"][0] == "path"


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        (".claude/rules/a.md", "---\nglobs: '*.ts'\n---\nx", "always-loaded"),
        (".claude/rules/a.md", "---\npaths:\n  - **/*.ts\n---\nx", "always-loaded"),
        (".claude/rules/a.md", "<!-- c -->\n---\npaths: [a]\n---\nx", "always-loaded"),
        (".claude/rules/a.md", "---\npaths: []\n---\nx", "always-loaded"),
        (".claude/rules/a.md", "---\npaths: ./src/*\n---\nx", "ignored-file"),
        (".claude/rules/a.mdc", "x", "ignored-file"),
        (".cursor/rules/a.md", "x", "ignored-file"),
        (".agents/rules/a.md", "---\ntrigger: always\n---\nx", "ignored-file"),
        (".agents/rules/sub/a.md", "---\ntrigger: always_on\n---\nx", "ignored-file"),
        (".github/instructions/a.instructions.md", "x", "ignored-file"),
        (".agents/skills/a/SKILL.md", "No frontmatter.", "ignored-file"),
    ],
)
def test_files_that_an_agent_would_misread(project, path, text, code):
    project.write(path, text)
    assert [(found["code"], found["file"]) for found in project.json("explain")["diagnostics"]] == [(code, path)]


@pytest.mark.parametrize(("glob", "is_loaded"), [("db/**", True), ("“db/**”", False)])
def test_an_agent_takes_typographic_quotes_for_part_of_a_glob(team, glob, is_loaded):
    team.write("app/.cursor/rules/db.mdc", f"---\nglobs: {glob}\n---\n\nBind values.\n")
    assert (("cursor", ".cursor/rules/db.mdc") in answers(team, "db/a.sql", "--agent", "cursor")) == is_loaded
