import pytest

pytestmark = pytest.mark.corpus


def test_reference_tasks_cost_less_than_the_targets(project, corpus):
    skills = ("--skills", corpus / "reference/skills")
    project.run("build", *skills, "--expand", "CRITICAL")
    report = project.json("measure", *skills, "--scenarios", corpus / "reference/scenarios.json")
    assert len(report["tasks"]) == 8
    assert report["summary"]["medianTokens"] <= 6500
    assert report["summary"]["largestTokens"] <= 8600


def test_reference_scenarios_work_unchanged(project, corpus):
    skills = ("--skills", corpus / "reference/skills")
    project.run("build", *skills, "--expand", "CRITICAL")
    report = project.json("measure", *skills)
    assert len(report["tasks"]) == 35
    assert {found["code"] for found in report["diagnostics"]} == {"unknown-skill"}
