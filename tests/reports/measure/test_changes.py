import pytest
from helpers import commit


def write_rules(project):
    for name in "abc":
        project.rule(f"web/{name}", f"Rule {name}. " * 100, appliesWhen=f"Case {name}.")
    project.write("skills/web/routing-evals.json", [{"id": "one", "selected": ["web/a"]}])


def changes(project):
    return {row["name"]: row for row in project.json("measure", "--against", "HEAD")["changes"]}


def test_changes_against_a_revision(project):
    write_rules(project)
    commit()
    project.rule("web/a", "Short.", appliesWhen="Case a.")
    project.rule("web/new")
    table = project.run("measure", "--against", "HEAD").stdout
    assert table.startswith("| Tokens | HEAD | Now | Change |\n|---|")
    growth = {name: row["after"] - row["before"] for name, row in changes(project).items()}
    assert growth["web/a"] < 0
    assert growth["median task"] < 0
    assert growth["routers"] == 0
    assert growth["web/new"] > 0
    assert "web/b" not in growth


@pytest.mark.parametrize("only_file", ["README.md", "skills/.gitkeep", "skills/notes.txt", "skills/web/metadata.json"])
def test_a_base_without_sources(project, only_file):
    project.write(only_file, "{}")
    commit()
    write_rules(project)
    found = changes(project)
    assert {row["before"] for row in found.values()} == {0}
    assert found["web/a"]["after"] > 0
    assert found["median task"]["after"] > 0


def test_a_base_without_the_audit_skill(project):
    write_rules(project)
    commit()
    project.rule("checks/evidence")
    project.write("rulefold.toml", '[measure]\naudit_skill = "checks"\n')
    found = changes(project)
    assert found["checks/evidence"]["before"] == 0
    assert found["median task"]["before"] == found["median task"]["after"] > 0


def test_a_base_from_before_the_projects_folder(project, monkeypatch):
    project.write("README.md", "A repository.")
    commit()
    project.write("app/rulefold.toml", "")
    project.write("app/skills/web/rules/a.md", "---\ntitle: A\n---\n\nDo it.\n")
    monkeypatch.chdir("app/skills")
    assert changes(project)["web/a"]["before"] == 0


def test_from_a_subfolder(project, monkeypatch):
    write_rules(project)
    commit()
    project.rule("web/a", "Short.")
    from_root = changes(project)
    assert from_root["web/a"]["before"] > from_root["web/a"]["after"]
    monkeypatch.chdir("skills/web")
    assert changes(project) == from_root
