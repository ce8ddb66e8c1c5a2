import pytest


def test_the_new_project_passes_every_check(project):
    project.run("init")
    for command in ("build", "check-generated", "measure"):
        project.run(command)
    assert project.codes("lint", "--strict") == []


def test_nothing_is_overwritten(project):
    project.write("rulefold.toml", "# mine\n")
    assert project.errors("init")[0]["code"] == "not-ours"
    assert project.tree() == {"rulefold.toml": b"# mine\n"}


@pytest.mark.parametrize(("arguments", "folder"), [([], "pkg"), (["new"], "pkg/new")])
def test_it_starts_in_the_working_folder_and_not_in_the_root_above(project, monkeypatch, arguments, folder):
    project.write("rulefold.toml", "")
    project.write("pkg/README.md", "")
    monkeypatch.chdir("pkg")
    project.run("init", *arguments)
    assert "rulefold.toml" in project.tree(folder)
    assert not (project.root / "skills").exists()
