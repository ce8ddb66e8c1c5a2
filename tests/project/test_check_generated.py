import json
import re
import shlex
import shutil

import pytest


@pytest.fixture
def built(project):
    project.rule("web/names", "Use clear names.", impact="HIGH")
    project.run("build")
    return project


def edit(project, path, old, new):
    assert old in project.read(path)
    project.write(path, project.read(path).replace(old, new, 1))


def follow_hint(project, error):
    project.run(*shlex.split(re.search("`rulefold (.*)`", error["hint"])[1]))


@pytest.mark.parametrize(
    "path", ["SKILL.md", "RULES_INDEX.md", "routing.json", "HANDBOOK.md", "contracts/names.md", "rules/names.md"]
)
@pytest.mark.parametrize("state", ["edited", "missing"])
def test_every_layer_is_checked_and_the_hint_repairs_it(built, path, state):
    if state == "edited":
        edit(built, f"build/web/{path}", "e", "E")
    else:
        (built.root / "build/web" / path).unlink()
    before = built.tree()

    (error,) = built.errors("check-generated")
    assert (error["code"], error["file"]) == (f"{state}-output", f"build/web/{path}")
    assert built.tree() == before
    follow_hint(built, error)
    built.run("check-generated")


@pytest.mark.parametrize(
    ("path", "old", "new"), [("web/HANDBOOK.md", "clear", "short"), ("manifest.json", '"tokens": ', '"tokens": 1')]
)
def test_an_edit_fails_in_a_fresh_clone(built, monkeypatch, path, old, new):
    edit(built, f"build/{path}", old, new)
    monkeypatch.chdir(shutil.copytree(built.root, built.root.parent / "clone", copy_function=shutil.copyfile))
    assert [error["file"] for error in built.errors("check-generated")] == [f"build/{path}"]


def test_an_edit_fails_even_with_a_matching_manifest(built):
    built.rule("web/names", "Use any names.", impact="HIGH")
    built.run("build")
    built.rule("web/names", "Use clear names.", impact="HIGH")
    shown = built.run("check-generated", status=1).stderr
    assert "build/web/contracts/names.md:1: stale-output" in shown
    assert "    -Use any names.\n    +Use clear names.\n" in shown


def test_the_diff_is_short(built):
    built.write("build/web/rules/names.md", "line\n" * 5000)
    built.write("build/web/contracts/names.md", "")
    emptied, flooded = (error["message"] for error in built.errors("check-generated"))
    assert "+Use clear names." in emptied
    assert flooded.count("\n") < 20


def test_outputs_checked_out_with_crlf_pass(built):
    for path, data in built.tree("build").items():
        built.write(f"build/{path}", data.replace(b"\n", b"\r\n"))
    built.run("check-generated")
    built.rule("web/names", "Changed.")
    built.run("build")  # and they do not count as edited


def test_without_a_build_it_fails_and_creates_nothing(project):
    project.rule("web/names")
    assert {error["code"] for error in project.errors("check-generated")} == {"missing-output"}
    assert not (project.root / "build").exists()


def test_the_hint_keeps_the_flags_of_the_build(project):
    project.rule("web/names", impact="HIGH")
    project.run("build", "--out", "my out", "--expand", "critical")
    project.run("check-generated", "--out", "my out")
    project.rule("web/names", "Changed.", impact="HIGH")
    follow_hint(project, project.errors("check-generated", "--out", "my out")[0])
    assert json.loads(project.read("my out/manifest.json"))["expand"] == "CRITICAL"
    project.run("check-generated", "--out", "my out")


@pytest.mark.parametrize("path", ["build/web/contracts/old.md", "build/old/RULES_INDEX.md"])
def test_a_stray_page_fails_the_check_but_stays(built, path):
    built.write(path, "From a bad merge.")
    built.run("build", "--force")
    assert [(error["code"], error["file"]) for error in built.errors("check-generated")] == [("leftover-output", path)]
