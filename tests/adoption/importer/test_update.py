"""Importing again, after the originals, the imported rules or both have changed."""

import pytest

BUILD = "## Build\n\nRun make.\n\n"
TEST = "## Test\n\nAdd one.\n\n"
STYLE = "## Style\n\nUse tabs.\n\n"
IMPORT = ("import", ".", "--to", "skills")
BUILD_RULE = "skills/project/rules/001-build.md"
TEST_RULE = "skills/project/rules/002-test.md"


@pytest.fixture(params=["not synced", "synced"])
def app(project, request):
    project.write("CLAUDE.md", BUILD + TEST + STYLE)
    project.run(*IMPORT)
    if request.param == "synced":
        project.run("sync", "--agent", "codex", "--agent", "cursor")
    return project


def edit(project, path, old, new):
    assert old in project.read(path)
    project.write(path, project.read(path).replace(old, new))


def changes(project, *flags):
    found = project.json(*IMPORT, *flags)["changes"]
    return [f"{change['action']} {change['path'].removeprefix('project/rules/')}" for change in found]


def test_nothing_changes_by_itself(app):
    before = app.tree()
    assert app.codes(*IMPORT) == []
    assert app.tree() == before


def test_a_change_comes_in_and_no_other_rule_is_renamed(app):
    edit(app, BUILD_RULE, "\n", "\r\n")
    app.write("CLAUDE.md", "## Setup\n\nInstall.\n\n" + BUILD.replace("make", "just") + STYLE + TEST)
    assert changes(app) == ["create 004-setup.md", "update 001-build.md"]
    assert "Run just." in app.read(BUILD_RULE)
    assert changes(app) == []


def test_a_rule_is_followed_to_a_new_heading_or_file(app):
    app.write("CLAUDE.md", BUILD.replace("Build", "Compile") + STYLE)
    app.write(".claude/rules/tests.md", TEST)
    assert changes(app) == ["update 001-build.md", "update 002-test.md"]


def test_the_users_edit_deletion_and_move_stand(app):
    edit(app, BUILD_RULE, "make", "make -j")
    (app.root / TEST_RULE).unlink()
    (app.root / "skills/project/rules/003-style.md").rename("skills/project/rules/style.md")
    app.rule("project/setup")
    app.write("CLAUDE.md", BUILD + TEST + STYLE.replace("tabs", "spaces") + "## Setup\n\nInstall.\n")
    assert changes(app) == ["update style.md", "create 005-setup-2.md"]
    assert "make -j" in app.read(BUILD_RULE)


@pytest.mark.parametrize(("choice", "text"), [("keep", "make -j"), ("replace", "just")])
def test_an_edit_on_both_sides_is_a_conflict(app, choice, text):
    edit(app, BUILD_RULE, "make", "make -j")
    edit(app, "CLAUDE.md", "make", "just")
    edit(app, "CLAUDE.md", "one", "two")
    before = app.tree()
    [error] = app.errors(*IMPORT)
    assert (error["code"], error["file"]) == ("import-conflict", BUILD_RULE)
    assert "CLAUDE.md" in error["message"]
    assert app.tree() == before

    app.run(*IMPORT, "--on-conflict", choice)
    assert f"Run {text}." in app.read(BUILD_RULE)
    assert "Add two." in app.read(TEST_RULE)
    assert changes(app) == []


def test_a_removed_section_is_named_and_goes_only_on_request(app):
    edit(app, BUILD_RULE, "make", "make -j")
    app.write("CLAUDE.md", STYLE)
    found = app.json(*IMPORT)["diagnostics"]
    assert [(item["code"], item["file"]) for item in found] == [
        ("original-gone", BUILD_RULE),
        ("original-gone", TEST_RULE),
    ]
    assert changes(app, "--prune") == ["delete 002-test.md"]
    assert "make -j" in app.read(BUILD_RULE)


def test_rules_outlive_their_deleted_originals(app):
    (app.root / "CLAUDE.md").unlink()
    assert changes(app) == []
    app.write("CLAUDE.md", "## Test\n\nAlso lint.\n")
    assert changes(app) == ["create 004-test-2.md"]
    assert "Add one." in app.read(TEST_RULE)


def test_a_folder_without_a_record_gets_one(app):
    (app.root / "skills/project/.rulefold-import.json").unlink()
    edit(app, "CLAUDE.md", "make", "just")
    [error] = app.errors(*IMPORT)
    assert error["file"] == BUILD_RULE
    assert "without a record" in error["message"]
    assert "--on-conflict replace" in error["hint"]
    assert changes(app, "--on-conflict", "replace") == ["update 001-build.md"]

    edit(app, "CLAUDE.md", "one", "two")
    assert changes(app) == ["update 002-test.md"]


def test_another_project_does_not_overwrite_the_skill(app):
    app.write("other/CLAUDE.md", BUILD.replace("make", "just"))
    assert [error["code"] for error in app.errors("import", "other", "--to", "skills")] == ["not-ours"]


def test_a_hand_written_skill_of_that_name_is_the_users(project):
    project.write("CLAUDE.md", BUILD)
    project.write("skills/project/metadata.json", {"title": "Mine"})
    assert [error["code"] for error in project.errors(*IMPORT)] == ["not-ours"]


def test_an_earlier_versions_titles_and_links_are_no_conflict(project):
    project.write("skills/project/metadata.json", {"title": "Project rules"})
    for number, name in enumerate(("api", "web"), 1):
        text = f"Read the [{name} notes](./NOTES.md).\n"
        project.write(f"{name}/NOTES.md", "Notes.\n")
        project.write(f"{name}/AGENTS.md", f"# Notes\n\n{text}")
        header = (
            f"title: Notes\npaths:\n- {name}/**/*\nload: lazy\nreadInFull: true\nimportedFrom:\n- {name}/AGENTS.md\n"
        )
        project.write(f"skills/project/rules/00{number}-{name}.md", f"---\n{header}---\n\n{text}")
    assert changes(project) == ["update 001-api.md", "update 002-web.md"]
    assert "(/web/NOTES.md)" in project.read("skills/project/rules/002-web.md")
