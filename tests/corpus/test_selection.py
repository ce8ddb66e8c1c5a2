import pytest
from receipts import check_scenarios
from score_suggest import load, mean_recall

from rulefold.model.ref import RuleRef
from rulefold.selection.defaults import DEFAULT_LIMIT

pytestmark = pytest.mark.corpus


def test_index_and_pack_are_cheap_and_whole(project, corpus):
    skills = ("--skills", corpus / "reference/skills")
    project.run("build", *skills, "--expand", "CRITICAL")
    report = project.json("measure", *skills, "--scenarios", corpus / "reference/scenarios.json")
    assert report["counted"]["indexAndPack"]["median"] <= 5200
    assert report["counted"]["namesFirst"]["median"] <= 3700
    for task in report["tasks"]:
        pages = [path.split("/") for path in task["phases"]["implementation"]["files"] if path.count("/") == 2]
        text = project.run("pack", "--out", "build", *(RuleRef.of(skill, name) for skill, _layer, name in pages)).stdout
        for skill, _layer, name in pages:
            _title, *lines = project.read(f"build/{skill}/contracts/{name}").split("\n")
            prose = [line.strip() for line in lines if not line.startswith("Requires:") and "full rule" not in line]
            assert [line for line in prose if line not in text] == []


def test_every_reference_scenario_verifies(corpus):
    assert check_scenarios(corpus / "reference/skills") == 35


@pytest.mark.parametrize("with_files", [False, True])
@pytest.mark.parametrize(("limit", "bound"), [(DEFAULT_LIMIT, 0.80), (20, 0.93)])
def test_suggest_recall_on_the_tasks_that_it_was_tuned_on(corpus, limit, bound, with_files):
    library, scenarios = load(corpus / "reference/skills")
    assert len(scenarios) == 35
    assert mean_recall(library, scenarios, limit, with_files=with_files, with_skills=True) >= bound
