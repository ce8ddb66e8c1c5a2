import hashlib
import json
import shutil

import pytest
from helpers import REPOSITORY

EXAMPLE = "Do it.\n\n**Correct:**\n\n```js\n" + "".join(f"step({n});\n" for n in range(300)) + "```"
NO_GATES = ("--one-load-saving", -1000, "--all-phases-saving", -1000)


@pytest.fixture
def web(project):
    project.write("skills/web/metadata.json", {"companions": [{"skill": "lang", "mode": "required"}]})
    project.rule("web/forms", EXAMPLE, requiresSelected="labels", reviewWith="routes")
    project.rule("web/labels", EXAMPLE, impact="CRITICAL")
    project.rule("web/routes", EXAMPLE)
    project.rule("lang/finish", EXAMPLE, requiredOnCompletion="true")
    project.rule("style/colours", EXAMPLE)
    project.rule("audit/evidence")
    return project


def scenarios(project, *tasks, **task):
    first = {"id": "form", "expectedSkills": ["web"], "expectedSelected": {"web": ["forms"]}} | task
    project.write("skills/web/routing-evals.json", {"version": 1, "scenarios": [first, *tasks]})
    project.run("build")


def tokens(project, *paths):
    files = json.loads(project.read("build/manifest.json"))["files"]
    return sum(files[path]["tokens"] for path in paths)


def handbooks(project, *skills):
    return tokens(project, *(f"{skill}/{page}" for skill in skills for page in ("SKILL.md", "HANDBOOK.md")))


def test_one_load_follows_the_graph(web):
    scenarios(web)
    (task,) = web.json("measure", *NO_GATES)["tasks"]
    load = task["phases"]["implementation"]
    assert load["files"] == [
        *("web/SKILL.md", "lang/RULES_INDEX.md", "web/RULES_INDEX.md"),
        *("lang/contracts/finish.md", "web/contracts/forms.md", "web/rules/labels.md"),
    ]
    assert load["progressive"] == task["tokens"] == tokens(web, *load["files"])
    assert load["full"] == handbooks(web, "web", "lang")
    assert task["savingAgainstActive"] == pytest.approx(100 - 100 * task["tokens"] / load["full"], abs=0.01)
    everything = handbooks(web, "web", "lang", "style")
    assert task["savingAgainstAll"] == pytest.approx(100 - 100 * task["tokens"] / everything, abs=0.01)


def test_later_phases(web):
    scenarios(web, scopeDrift={"expectedSkills": ["web", "style"], "expectedSelected": {"style": ["colours"]}})
    (task,) = web.json("measure", *NO_GATES)["tasks"]
    phases = task["phases"]
    indexes = [f"{skill}/RULES_INDEX.md" for skill in ("lang", "style", "web")]
    assert phases["drift"]["files"] == [*indexes, "style/contracts/colours.md"]
    assert phases["drift"]["full"] == handbooks(web, "style")
    assert {"audit/SKILL.md", "audit/contracts/evidence.md", "style/contracts/colours.md"} < {*phases["audit"]["files"]}
    assert phases["audit"]["full"] == handbooks(web, "audit", "lang", "style", "web")
    assert [path.split("/")[1] for path in phases["reviewer"]["files"]] == ["rules"] * 4
    spent, baseline = (sum(phase[way] for phase in phases.values()) for way in ("progressive", "full"))
    assert task["allPhasesSaving"] == pytest.approx(100 - 100 * spent / baseline, abs=0.01)


@pytest.mark.parametrize(
    ("gate", "limit"),
    [("median-tokens", 10), ("largest-tokens", 10), ("one-load-saving", 99), ("all-phases-saving", 99)],
)
def test_each_gate_can_fail_and_the_report_is_still_written(web, gate, limit):
    scenarios(web)
    (error,) = web.errors("measure", *NO_GATES, f"--{gate}", limit)
    assert error["code"] == "failed-gate"
    assert error["message"].replace(" ", "-").startswith(gate)
    assert web.read("measurements/report.md").count("**FAIL**") == 1


def test_gates_come_from_settings_and_flags_win(web):
    scenarios(web)
    web.write("rulefold.toml", "[measure]\nmedian_tokens = 10\n")
    web.run("measure", *NO_GATES, status=1)
    web.run("measure", *NO_GATES, "--median-tokens", 9000)


def test_report_is_reproducible_and_pinned(web, tmp_path, monkeypatch):
    scenarios(web)
    web.run("measure", *NO_GATES)
    pins = json.loads(web.read("measurements/report.json"))["pins"]
    for folder, key in (("skills", "scenarios"), ("build", "files")):
        assert pins[key]
        assert pins[key] == {path: hashlib.sha256(web.tree(folder)[path]).hexdigest() for path in pins[key]}

    copy = shutil.copytree(web.root, tmp_path / "elsewhere")
    monkeypatch.chdir(copy)
    web.run("measure", *NO_GATES, "--skills", copy / "skills", "--to", "again", "--tokenizer", "tiktoken")
    assert web.tree(copy / "again") == web.tree("measurements")


def test_typed_paths_start_in_the_working_folder(web, monkeypatch):
    web.run("build")
    web.write("src/tasks.json", [{"id": "one", "selected": ["web/routes"]}])
    web.run("measure", *NO_GATES, "--scenarios", "src/tasks.json")
    monkeypatch.chdir("src")
    web.run("measure", *NO_GATES, "--scenarios", "tasks.json", "--to", "here")
    assert web.tree("src/here") == web.tree("measurements")
    web.run("measure")
    assert "No gate ran" in web.read("measurements/report.md")


def test_stale_build_is_refused(web):
    scenarios(web)
    web.rule("web/routes", "Changed.")
    assert [error["code"] for error in web.errors("measure")] == ["stale-build"]
    assert not (web.root / "measurements").exists()


def test_without_scenarios_no_gate_runs(web):
    web.run("build")
    output = web.run("measure").stdout
    assert "No gate ran" in output
    assert "contracts" in output


def test_unknown_skill_warns_and_unknown_rule_fails(web):
    scenarios(web, expectedSkills=["web", "router"], expectedSelected={"web": ["forms"], "router": ["x"]})
    assert [found["code"] for found in web.json("measure", *NO_GATES)["diagnostics"]] == ["unknown-skill"]
    scenarios(web, {"id": "second", "expectedSelected": {"web": ["from"]}})
    (error,) = web.errors("measure")
    assert "did you mean `web/forms`" in error["message"]
    assert '"second"' in web.read(error["file"]).split("\n")[error["line"] - 1]


def test_short_form_as_windows_saves_it(web):
    web.run("build")
    tasks = [{"id": "a|b", "skills": ["web"], "selected": ["web/routes"], "readInFull": ["web/routes"]}]
    web.write("tasks.json", b"\xef\xbb\xbf" + json.dumps(tasks, indent=1).replace("\n", "\r\n").encode())
    (task,) = web.json("measure", *NO_GATES, "--scenarios", "tasks.json")["tasks"]
    assert "web/rules/routes.md" in task["phases"]["implementation"]["files"]
    assert "| a\\|b |" in web.read("measurements/report.md")


@pytest.mark.parametrize("content", ["{", '{"scenarios": [{"prompt": "no id"}]}', "3"])
def test_bad_scenario_file(web, content):
    web.run("build")
    web.write("measurements/scenarios.json", content)
    assert [error["file"] for error in web.errors("measure")] == ["measurements/scenarios.json"]


def test_a_users_own_report_stays(web):
    web.run("build")
    web.write("measurements/report.md", "Mine.")
    assert [error["code"] for error in web.errors("measure")] == ["not-ours"]
    assert web.tree("measurements") == {"report.md": b"Mine."}


def test_shipped_scenarios_expect_every_rule(project):
    shipped = ("--skills", REPOSITORY / "skills")
    project.run("build", *shipped)
    report = project.json("measure", *shipped)
    read = set()
    for task in report["tasks"]:
        read.update(path.replace("/contracts/", "/rules/") for path in task["phases"]["audit"]["files"])
    assert len(report["tasks"]) >= 25
    assert read >= {path for path in project.tree("build") if "/rules/" in path}
