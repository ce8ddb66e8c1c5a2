# ruff: noqa: E501
from typing import NamedTuple

import pytest

from rulefold.base.settings import Settings
from rulefold.project.builds import compile_project

NATIVE = {
    ".cursor/rules/sql.mdc": "---\ndescription: SQL: queries\nglobs: *.sql, db/**/*.{ts,js}\nalwaysApply: false\n---\nBind values.\n",
    ".cursor/rules/tone.mdc": "---\nalwaysApply: true\n---\n# Tone\n\nBe brief, @team.\n",
    ".cursor/rules/release.mdc": "---\ndescription: Cutting a release\n---\nTag it.\n",
    ".claude/rules/api/go.md": '---\npaths:\n  - "api/**/*.go"\n---\nWrap errors.\n\n**Bad:**\n\n```go\npanic(err)\n```\n',
    ".github/instructions/docs.instructions.md": "---\napplyTo: '**/*.md,**/*.rst'\n---\nWrap at 120. See [it](../../README.md).\n",
    ".agents/rules/css.md": '---\ntrigger: glob\nglobs: "**/*.css"\n---\nUse tokens.\n',
    ".cursorrules": "Write tests.\n",
    "web/AGENTS.md": "Use pnpm.\n",
}  # fmt: skip


class Imported(NamedTuple):
    load: str
    paths: tuple[str, ...]
    applies_when: str
    body: str


def rules_in(folder):
    skills = compile_project(Settings(skills=folder)).skills
    return {
        rule.id: Imported(
            rule.delivery.load["claude"], rule.paths, rule.applies_when, "\n".join(rule.body.lines).strip()
        )
        for skill in skills
        for rule in skill.rules
    }


@pytest.fixture
def app(project):
    for path, text in NATIVE.items():
        project.write(f"app/{path}", text)
    return project


def test_each_rule_keeps_its_scope_and_no_original_changes(app):
    before = app.tree("app")
    app.run("import", "app", "--to", "skills")
    assert app.tree("app") == before
    assert {name: (rule.load, rule.paths, rule.applies_when) for name, rule in rules_in("skills").items()} == {
        "sql": ("lazy", ("*.sql", "db/**/*.{ts,js}"), "SQL: queries"),
        "tone": ("always", (), ""),
        "release": ("skill", (), "Cutting a release"),
        "go": ("lazy", ("api/**/*.go",), ""),
        "docs": ("lazy", ("**/*.md", "**/*.rst"), ""),
        "css": ("lazy", ("**/*.css",), ""),
        "cursorrules": ("always", (), ""),
        "agents": ("lazy", ("web/**/*",), ""),
    }


def test_imported_synced_and_imported_again(app):
    app.run("import", "app", "--to", "skills")
    app.write("fresh/README.md", "")
    for root in ("fresh", "app"):
        app.run("sync", "--project", root)
        app.run("import", root, "--to", f"again-{root}")
        assert rules_in(f"again-{root}") == rules_in("skills")


def test_sync_warns_while_the_originals_remain(app):
    app.run("import", "app", "--to", "skills")
    found = app.json("sync", "--project", "app", "--agent", "cursor")["diagnostics"]
    assert "app/.cursor/rules/sql.mdc" in [item["file"] for item in found if item["code"] == "double-load"]


def test_entry_files_with_imports_and_copies(project):
    text = "# App\n\nA shop.\n\n## Build\n\nRun make.\n\n@docs/style.md\n\n## Test\n\nSee @package.json and @../secret.md\n"
    project.write("app/CLAUDE.md", text)
    project.write("app/GEMINI.md", "\ufeff" + text.replace("\n", "\r\n"))
    project.write("app/docs/style.md", "Use tabs.\n\n@../CLAUDE.md\n")
    project.write("app/package.json", "{}")
    project.write("secret.md", "Outside.")
    result = project.json("import", "app", "--to", "skills")
    assert (result["rules"], result["merged"]) == (4, 3)
    assert {found["code"] for found in result["diagnostics"]} == {"not-imported"}
    bodies = [rule.body for rule in rules_in("skills").values()]
    assert bodies == ["A shop.", "Run make.", "See @package.json and @../secret.md", "Use tabs."]


def test_on_demand_cuts_what_is_always_loaded(project):
    project.write("CLAUDE.md", "".join(f"## Topic {n}\n\n{f'Advice number {n}. ' * 50}\n\n" for n in range(10)))
    kept = project.json("import", ".", "--to", "a")["alwaysLoaded"][0]
    freed = project.json("import", ".", "--to", "b", "--on-demand")["alwaysLoaded"][0]
    assert kept["before"] == freed["before"] > 2000
    assert freed["after"] < 150 < 2000 < kept["after"]


def test_a_project_without_instructions(project):
    assert project.errors("import", ".", "--to", "skills")[0]["code"] == "no-sources"


def test_on_demand_keeps_the_opening_and_the_headings_above_a_topic(project):
    long = "Advice. " * 300
    project.write(
        "CLAUDE.md",
        f"<!-- note -->\n# Shop\n\nA shop.\n\n## Code\n\n### Names\n\n{long}A\n\n### Errors\n\n{long}B\n\n## Tests\n\nAdd.\n",
    )
    project.run("import", ".", "--to", "skills", "--on-demand")
    rules = rules_in("skills")
    assert {name: rule.load for name, rule in rules.items()} == {
        "shop": "always",
        "names": "skill",
        "errors": "skill",
        "tests": "skill",
    }
    assert "<!-- note -->" in rules["shop"].body
    assert "## Code\nP1 Names\nP2 Errors\n" in project.run("index").stdout
    project.run("sync", "--agent", "claude")
    project.run("audit", "CLAUDE.md", "skills")


def test_rules_are_numbered_in_a_fixed_order_of_folders(app):
    app.write("app/.agent/rules/old.md", "Keep it.\n")
    app.write("app/web/.cursor/rules/ui.mdc", "---\nglobs: src/*.tsx\n---\nUse hooks.\n")
    app.run("import", "app", "--to", "skills")
    rules = rules_in("skills")
    assert list(rules) == ["cursorrules", "go", "release", "sql", "tone", "docs", "css", "old", "ui", "agents"]
    assert rules["ui"].paths == ("web/src/*.tsx",)


def test_a_personal_file_is_left_out_and_an_overriding_one_is_read(project):
    project.write("CLAUDE.local.md", "Call me Sam.\n")
    project.write("AGENTS.override.md", "Use tabs.\n")
    assert project.codes("import", ".", "--to", "skills") == ["not-imported"]
    assert [rule.body for rule in rules_in("skills").values()] == ["Use tabs."]


def test_a_picture_among_an_installed_skills_rules_is_no_rule(project):
    project.rule("web/layout", "Follow ![the grid](1-grid.png) on every page.")
    project.write("skills/web/rules/1-grid.png", b"\x89PNG\r\n\0")
    project.run("sync", "--agent", "codex")
    assert project.json("import", ".", "--to", "again")["rules"] == 1
    assert project.tree("again")["web/rules/1-grid.png"] == b"\x89PNG\r\n\0"


def test_copies_merge_whatever_space_follows_a_headings_marks(project):
    project.write(".claude/rules/a.md", "Test it.\n\n## Why\n\nIt breaks.\n")
    project.write(".claude/rules/b.md", "Test it.\n\n###\u00a0Why\n\nIt breaks.\n")
    result = project.json("import", ".", "--to", "skills")
    assert (result["rules"], result["merged"]) == (1, 1)


def test_paths_are_read_from_the_working_folder(project, monkeypatch):
    project.write("rulefold.toml", "")
    project.write("CLAUDE.md", "For the root.\n")
    project.write("app/CLAUDE.md", "For the app.\n")
    monkeypatch.chdir("app")
    project.run("import", ".", "--to", "imported")
    assert [rule.body for rule in rules_in("imported").values()] == ["For the app."]
