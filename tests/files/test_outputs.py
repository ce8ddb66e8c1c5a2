"""Only our own files are touched, and a failed build changes nothing."""

import errno
import json
import os

import pytest

CONTRACT = "build/web/contracts/names.md"


@pytest.fixture
def built(project):
    project.rule("web/names", "Use clear names.")
    project.rule("web/sizes", "Keep files small.")
    project.run("build")
    return project


def faults(project, *arguments):
    return [(error["code"], error["file"]) for error in project.errors(*arguments)]


def test_a_deleted_rule_takes_its_outputs_and_nothing_else(built):
    built.write("build/web/contracts/notes.txt", "mine")
    before = built.tree("build")
    (built.root / "skills/web/rules/names.md").unlink()

    assert ("leftover-output", CONTRACT) in faults(built, "check-generated")
    built.run("build")
    assert before.keys() - built.tree("build").keys() == {"web/contracts/names.md", "web/rules/names.md"}
    assert built.read("build/web/contracts/notes.txt") == "mine"
    built.run("check-generated")


def test_a_deleted_skill_leaves_no_empty_folder(built):
    source = built.rule("sql/joins")
    built.run("build")
    source.unlink()
    built.run("build")
    assert sorted(os.listdir("build")) == ["manifest.json", "web"]


def test_a_build_with_nothing_to_do_writes_nothing(built):
    inodes = {file: file.stat().st_ino for file in built.root.rglob("*")}
    assert built.json("build")["written"] == []
    assert {file: file.stat().st_ino for file in built.root.rglob("*")} == inodes


@pytest.mark.parametrize("is_deleted", [False, True])
def test_an_edited_output_goes_only_with_force(built, is_deleted):
    built.write(CONTRACT, "My edit.")
    if is_deleted:
        (built.root / "skills/web/rules/names.md").unlink()
    before = built.tree()

    assert faults(built, "build") == [("edited-output", CONTRACT)]
    assert built.tree() == before
    built.run("build", "--force")
    built.run("check-generated")


@pytest.mark.parametrize("path", ["web/SKILL.md", "manifest.json", "web/contracts", "web/SKILL.md/inside.txt"])
def test_what_is_not_ours_survives_even_force(project, path):
    project.rule("web/names")
    project.write(f"build/{path}", '{"mine": true}')
    before = project.tree()
    assert [code for code, _ in faults(project, "build", "--force")] == ["not-ours"]
    assert project.tree() == before


def test_an_error_in_the_sources_changes_nothing(built):
    before = built.tree("build")
    built.rule("web/names", "Changed.")
    built.rule("web/broken", requiresSelected="nowhere")
    built.run("build", status=1)
    assert built.tree("build") == before


@pytest.mark.parametrize("failing", range(1, 9))
def test_a_disk_error_is_rolled_back(built, monkeypatch, failing):
    before = built.tree("build")
    (built.root / "skills/web/rules/sizes.md").unlink()
    built.rule("web/names", "Changed.")
    built.rule("sql/joins")
    replace, calls = os.replace, []

    def fail_once(source, target):
        calls.append(target)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device", str(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_once)
    assert [code for code, _ in faults(built, "build")] == ["io-error"]
    assert built.tree("build") == before


@pytest.mark.parametrize("interrupted", range(1, 8))
def test_ctrl_c_just_after_a_rename_is_taken_back_too(built, monkeypatch, interrupted):
    before = built.tree("build")
    built.rule("web/names", "Changed.")
    built.rule("sql/joins")
    replace, calls = os.replace, []

    def interrupt_once(source, target):
        replace(source, target)
        calls.append(target)
        if len(calls) == interrupted:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupt_once)
    built.run("build", status=1)
    assert built.tree("build") == before
    built.rule("web/names", "Changed again.")
    built.run("build")


def test_a_carried_file_can_become_a_folder_and_back(project):
    for path in ("assets/schema", "assets/schema/v1.json", "assets/schema"):
        source = project.write(f"skills/web/{path}", path)
        project.rule("web/names", f"See [the schema](../{path}).")
        project.run("build")
        assert project.read(f"build/web/{path}") == path
        source.unlink()
        source.parent.rmdir()


def test_a_rename_by_letter_case_works_where_case_is_ignored(built):
    os.rename("skills/web/rules/names.md", "skills/web/rules/Names.md")
    for layer in ("rules", "contracts"):
        if not os.path.exists(twin := f"build/web/{layer}/Names.md"):
            os.link(f"build/web/{layer}/names.md", twin)  # two names for one file, as on macOS
    assert "web/contracts/Names.md" in built.json("build")["written"]
    assert sorted(os.listdir("build/web/contracts")) == ["Names.md", "sizes.md"]


def test_force_repairs_a_manifest_with_a_merge_conflict(built):
    built.write("build/manifest.json", "<<<<<<< ours\n" + built.read("build/manifest.json"))
    (built.root / "skills/web/rules/names.md").unlink()
    assert faults(built, "build") == [("damaged-manifest", "build/manifest.json")]
    built.run("build", "--force")
    assert not (built.root / CONTRACT).exists()
    built.run("check-generated")


def test_a_newer_manifest_is_left_alone(built):
    built.write("build/manifest.json", json.loads(built.read("build/manifest.json")) | {"format": 2})
    assert faults(built, "build", "--force") == [("newer-format", "build/manifest.json")]


@pytest.mark.parametrize("out", [".", "skills"])
def test_the_output_folder_cannot_hold_the_sources(built, out):
    assert faults(built, "build", "--out", out) == [("bad-folders", out)]
