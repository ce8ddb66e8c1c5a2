def test_the_new_project_passes_every_check(project):
    project.run("init")
    for command in ("build", "check-generated", "measure"):
        project.run(command)
    assert project.codes("lint", "--strict") == []


def test_nothing_is_overwritten(project):
    project.write("rulefold.toml", "# mine\n")
    assert project.errors("init")[0]["code"] == "not-ours"
    assert project.tree() == {"rulefold.toml": b"# mine\n"}
