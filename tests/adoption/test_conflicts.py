"""`split` and `import` refuse an unresolved merge at its own file and line, and write nothing."""

import pytest

CONFLICT = "<<<<<<< HEAD\nUse tabs.\n=======\nUse spaces.\n>>>>>>> topic\n"
HANDBOOK = f"# Guide\n\n## Indent\n\n{CONFLICT}\n## Test\n\nAdd one.\n"
LESSON = f"# Guide\n\n## Merge\n\nNever commit a merge conflict:\n\n```\n{CONFLICT}```\n\n## Test\n\nAdd one.\n"


def refusals(project, *arguments):
    errors = project.errors(*arguments, "--to", "new")
    assert not (project.root / "new").exists()
    return [(error["code"], error["file"], error["line"]) for error in errors]


def test_split_refuses_it(project):
    project.write("guide.md", HANDBOOK)
    assert refusals(project, "split", "guide.md") == [("merge-conflict", "guide.md", 5)]


def test_import_names_every_file_that_has_one(project):
    project.write("AGENTS.md", f"{HANDBOOK}\n")
    project.write("CLAUDE.md", "@docs/style.md\n")
    project.write("docs/style.md", CONFLICT)
    project.write(".cursor/rules/a.mdc", f"---\nalwaysApply: true\n{CONFLICT}---\nText.\n")
    assert refusals(project, "import", ".") == [
        ("merge-conflict", ".cursor/rules/a.mdc", 3),
        ("merge-conflict", "AGENTS.md", 5),
        ("merge-conflict", "docs/style.md", 1),
    ]


def test_import_refuses_it_in_an_installed_handbook(project):
    project.rule("web/indent")
    project.run("sync", "--agent", "codex")
    path = ".agents/skills/web/HANDBOOK.md"
    clean = project.read(path)
    project.write(path, clean + CONFLICT)
    assert refusals(project, "import", ".") == [("merge-conflict", path, clean.count("\n") + 1)]


@pytest.mark.parametrize("arguments", [("split", "AGENTS.md"), ("import", ".")])
def test_an_example_in_a_rule_about_merging_is_kept(project, arguments):
    project.write("AGENTS.md", LESSON)
    assert project.codes(*arguments, "--to", "new") == []
    assert any(CONFLICT.encode() in data for data in project.tree("new").values())
