import pytest


def only_error(project):
    (error,) = project.errors("build")
    assert project.errors("check-generated") == [error]
    return error


def companions(project, skill, *names):
    project.write(f"skills/{skill}/metadata.json", {"companions": [{"skill": name} for name in names]})


@pytest.mark.parametrize("key", ["requiresSelected", "reviewWith"])
def test_an_unknown_target_names_the_closest_id(project, key):
    project.rule("web/clear-names")
    project.rule("web/small-files")
    project.rule("web/source", **{key: "clear-name"})
    error = only_error(project)
    assert (error["code"], error["file"], error["line"]) == ("unknown-target", "skills/web/rules/source.md", 3)
    assert "did you mean `clear-names`?" in error["message"]


def test_a_target_that_lacks_its_skill_gets_the_full_ref(project):
    project.rule("sql/explicit-joins")
    project.rule("web/source", requiresSelected="explicit-joins")
    assert "did you mean `sql/explicit-joins`?" in only_error(project)["message"]


@pytest.mark.parametrize("key", ["requiresSelected", "reviewWith"])
@pytest.mark.parametrize("target", ["source", "web/source", "source.md"])
def test_a_self_edge(project, key, target):
    project.rule("web/source", **{key: target})
    assert only_error(project)["code"] == "self-edge"


def test_a_target_under_both_kinds(project):
    project.rule("web/other")
    project.rule("web/source", requiresSelected="other", reviewWith="web/other")
    error = only_error(project)
    assert (error["code"], error["line"]) == ("both-edges", 4)


@pytest.mark.parametrize("key", ["requiresSelected", "reviewWith"])
def test_a_target_must_be_reached_through_companions(project, key):
    project.rule("web/source", **{key: "sql/joins"})
    project.rule("api/routes")
    project.rule("sql/joins")
    companions(project, "web", "api")
    companions(project, "sql", "web")  # the wrong way round
    assert only_error(project)["code"] == "unreachable-target"
    companions(project, "api", "sql")
    project.run("build")


@pytest.mark.parametrize(("name", "code"), [("sq", "unknown-companion"), ("web", "self-edge")])
def test_a_bad_companion(project, name, code):
    project.rule("web/source")
    project.rule("sql/joins")
    companions(project, "web", name)
    error = only_error(project)
    assert (error["code"], error["file"], error["line"]) == (code, "skills/web/metadata.json", 2)


@pytest.mark.parametrize("twin", ["01-names", "deeper/names", "deeper/Names"])
def test_a_duplicate_id_names_both_files(project, twin):
    project.rule("web/names")
    project.rule(f"web/{twin}")
    error = only_error(project)
    assert error["code"] == "duplicate-id"
    assert all(f"rules/{name}.md" in error["file"] + error["message"] for name in ("names", twin))


def test_one_run_reports_every_fault_but_no_edge_to_a_broken_file(project):
    project.write("skills/web/rules/broken.md", b"\xff")
    project.rule("web/first", requiresSelected="broken, nowhere")
    project.rule("web/second", reviewWith="second")
    assert [error["code"] for error in project.errors("build")] == ["not-utf8", "unknown-target", "self-edge"]
