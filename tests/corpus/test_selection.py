import json
from statistics import mean

import pytest
from receipts import check_scenarios

pytestmark = pytest.mark.corpus


def test_index_and_pack_are_cheap_and_whole(project, corpus):
    skills = ("--skills", corpus / "reference/skills")
    project.run("build", *skills, "--expand", "CRITICAL")
    report = project.json("measure", *skills, "--scenarios", corpus / "reference/scenarios.json")
    assert report["counted"]["indexAndPack"]["median"] <= 5200
    for task in report["tasks"]:
        pages = [path for path in task["phases"]["implementation"]["files"] if path.count("/") == 2]
        text = project.run(
            "pack", "--out", "build", *(f"{path.split('/')[0]}/{path.split('/')[2]}" for path in pages)
        ).stdout
        for path in pages:
            lines = project.read(f"build/{path.replace('/rules/', '/contracts/')}").split("\n")[1:]
            assert all(
                line.strip() in text for line in lines if not line.startswith("Requires:") and "full rule" not in line
            )


def test_every_reference_scenario_verifies(corpus):
    assert check_scenarios(corpus / "reference/skills") == 35


@pytest.mark.parametrize("with_files", [False, True])
def test_suggest_recall(project, corpus, with_files):
    project.run("build", "--skills", corpus / "reference/skills")  # a build holds no scenarios
    recalls = []
    for file in corpus.glob("reference/skills/*/routing-evals.json"):
        for task in json.loads(file.read_bytes())["scenarios"]:
            active = [name for name in task["expectedSkills"] if name != "tanstack-route"]
            flags = [f"--skill={name}" for name in active] + [f"--file={path}" for path in task["files"] * with_files]
            found = project.json("suggest", task["prompt"], "--out", "build", "--limit", 20, *flags)["rules"]
            expected = {f"{name}/{rule}" for name in active for rule in task["expectedSelected"].get(name, [])}
            assert len(found) <= 20
            recalls.append(len(expected & {rule["ref"] for rule in found}) / len(expected))
    assert len(recalls) == 35
    assert mean(recalls) >= 0.93
