import base64
import os

import pytest
from shop import bullets, files_of, plan_for

from rulefold.files.writer import Target


def folders_of(project):
    return sorted(path for path in project.root.rglob("*") if path.is_dir() and ".git" not in path.parts)


def test_undo_gives_back_every_byte_folder_and_mode(shop):
    os.makedirs(".claude/rules")
    os.chmod("CLAUDE.md", 0o664)
    before = files_of(shop), folders_of(shop), os.stat("CLAUDE.md").st_mode
    shop.run("adopt")
    assert files_of(shop) != before[0]
    adopted = files_of(shop)
    shop.run("adopt", "--undo", "--dry-run")
    assert files_of(shop) == adopted
    shop.run("adopt", "--undo")
    assert (files_of(shop), folders_of(shop), os.stat("CLAUDE.md").st_mode) == before
    assert "nothing to undo" in shop.run("adopt", "--undo").stdout


def test_undo_takes_back_several_runs(shop):
    before = files_of(shop)
    shop.run("adopt")
    plan = shop.write("../plan.toml", plan_for(shop, '[topics.naming]\npaths = ["src/parser/"]', naming="NAMING"))
    shop.run("adopt", "--plan", plan)
    assert shop.read("CLAUDE.md").count("rulefold-topics:start") == 1
    shop.run("adopt", "--undo")
    assert files_of(shop) == before


def test_undo_keeps_an_edit_elsewhere_in_a_file(shop):
    before = files_of(shop)
    shop.run("adopt")
    shop.write("CLAUDE.md", shop.read("CLAUDE.md").replace("NAMING-7: the blue", "NAMING-7: the red"))
    [note] = shop.json("adopt", "--undo")["diagnostics"]
    assert (note["file"], note["severity"]) == ("CLAUDE.md", "note")
    assert files_of(shop) == before | {
        "CLAUDE.md": before["CLAUDE.md"].replace(b"NAMING-7: the blue", b"NAMING-7: the red")
    }


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [(".agents/topics/releases.md", "blue", "red"), ("CLAUDE.md", "before you run", "after you run")],
)
def test_undo_refuses_an_edit_that_it_cannot_keep(shop, path, old, new):
    shop.run("adopt")
    shop.write(path, shop.read(path).replace(old, new, 1) if "topics" in path else shop.read(path).replace(old, new))
    edited = files_of(shop)
    assert [(error["code"], error["file"]) for error in shop.errors("adopt", "--undo")] == [("edited-since", path)]
    assert files_of(shop) == edited


@pytest.mark.parametrize("files_written", [1, 3, 6])
def test_a_killed_run_loses_nothing_and_can_be_undone(shop, monkeypatch, files_written):
    before = files_of(shop)
    apply = Target.apply
    with monkeypatch.context() as killed:
        killed.setattr(Target, "apply", lambda target, changes: apply(target, changes[:files_written]))
        shop.run("adopt")
    on_disk = b"".join(data for path, data in files_of(shop).items() if path.endswith(".md")).decode()
    assert all(bullets(mark) in on_disk for mark in ("RELEASE", "COMMIT", "BILLING", "NAMING"))
    shop.run("adopt", "--undo")
    assert files_of(shop) == before


def test_a_half_done_run_is_not_built_on(shop):
    original = shop.read("CLAUDE.md")
    shop.run("adopt")
    shop.write("CLAUDE.md", original)
    assert shop.codes("adopt", status=1) == ["half-adopted"]


def test_undo_keeps_a_line_that_was_added_at_the_end(shop):
    original = shop.read("CLAUDE.md")
    shop.run("adopt")
    shop.write("CLAUDE.md", shop.read("CLAUDE.md") + "- A new rule.\n")
    shop.run("adopt", "--undo")
    assert shop.read("CLAUDE.md") == original + "- A new rule.\n"


@pytest.mark.parametrize("path", [".git/config", ".git/notes.md", "src/cart/main.js"])
def test_a_record_from_elsewhere_cannot_change_other_files(shop, path):
    if not (shop.root / path).exists():
        shop.write(path, "Notes.\n")
    before = shop.tree()
    file = {"before": base64.b64encode(b"changed").decode(), "after": base64.b64encode(before[path]).decode()}
    shop.write(".rulefold/adopt.json", {"runs": [{"basis": "", "plan": "", "kept": "", "files": {path: file}}]})
    assert shop.errors("adopt", "--undo")
    assert shop.tree()[path] == before[path]


def test_undo_leaves_no_folder_of_a_deleted_topic(shop):
    before = folders_of(shop)
    shop.run("adopt")
    for path in shop.tree(".agents/topics"):
        (shop.root / ".agents/topics" / path).unlink()
    shop.run("adopt", "--undo")
    assert folders_of(shop) == before
