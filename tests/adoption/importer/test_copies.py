"""Which texts become one rule, and how the others are told apart in the index."""

import pytest


def index_lines(project):
    return [rule["appliesWhen"] for rule in project.json("index")["rules"]]


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "## Force push\n\nNever do this.\n\n## Skip hooks\n\nNever do this.\n"},
        {"CLAUDE.md": "# Force push\n\nNever do this.\n", "AGENTS.md": "# Skip hooks\n\nNever do this.\n"},
        {".claude/rules/a.md": "# Force push\nNever do this.", ".claude/rules/b.md": "# Skip hooks\nNever do this."},
        {"CLAUDE.md": "Never do this.\n", "AGENTS.md": "# Force push\nNever do this.\n# Skip hooks\nNever do this.\n"},
    ],
)
def test_one_text_under_two_headings_is_two_rules(project, files):
    for path, text in files.items():
        project.write(path, text)
    project.run("import", ".", "--to", "skills")
    assert index_lines(project) == ["Force push", "Skip hooks"]


def test_one_heading_under_two_others_is_two_rules(project):
    topics = [
        f"## {name}\n\n### Setup\n\n{f'Use {name}. ' * 600}\n\n### Panics\n\nNever.\n\n" for name in ("Go", "Rust")
    ]
    project.write("CLAUDE.md", "".join(topics))
    project.run("import", ".", "--to", "skills")
    assert {"Panics (Go, CLAUDE.md)", "Panics (Rust, CLAUDE.md)"} < set(index_lines(project))


def test_an_installed_rule_does_not_swallow_another_heading(project):
    project.rule("git/force", "Never do this.", title="Force push")
    project.run("sync", "--agent", "codex")
    project.write("CLAUDE.md", "## Force push\n\nNever do this.\n\n## Skip hooks\n\nNever do this.\n")
    project.run("import", ".", "--to", "skills")
    assert index_lines(project) == ["Force push", "Skip hooks"]


def test_copies_merge_under_their_files_names_and_keep_each_condition(project):
    for name in ("CLAUDE.md", "AGENTS.md"):
        project.write(name, f"# {name}\n\nUse tabs.\n")
    project.write(".cursor/rules/a.mdc", "---\ndescription: Rebasing\n---\nAsk first.\n")
    project.write(".cursor/rules/b.mdc", "---\ndescription: Deploying\n---\nAsk first.\n")
    assert project.json("import", ".", "--to", "skills")["merged"] == 2
    assert index_lines(project) == ["CLAUDE.md", "Rebasing; Deploying"]


@pytest.mark.parametrize("flags", [(), ("--on-demand",)])
def test_equal_headings_name_their_documents(project, flags):
    project.write("CLAUDE.md", "@docs/db.md\n@docs/ui.md\n")
    project.write("docs/db.md", "# Database\n\n## Setup\n\nMigrate.\n\n## Pitfalls\n\nLocks.\n")
    project.write("docs/ui.md", "## Layout\n\nGrids.\n\n## pitfalls\n\nFocus.\n")
    project.run("import", ".", "--to", "skills", *flags)
    assert index_lines(project) == ["Setup", "Pitfalls (Database, docs/db.md)", "Layout", "pitfalls (docs/ui.md)"]


def test_no_two_index_lines_are_equal(project):
    project.write("CLAUDE.md", "---\ndescription: Our ways\n---\n## Build\n\nMake.\n\n## Test\n\nCheck.\n")
    for name in ("api", "web"):
        project.write(f"{name}/AGENTS.md", f"About {name}.\n")
        project.write(f".cursor/rules/{name}.mdc", f"---\ndescription: Style\n---\nStyle of {name}.\n")
    project.run("import", ".", "--to", "skills")
    assert len(set(index_lines(project))) == 6
