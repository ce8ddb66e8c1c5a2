"""`push` and `pull` as three-way merges: between teammates, and after rollbacks and rejections."""

import shutil
from contextlib import chdir

import pytest

A, B = "web/rules/a.md", "web/rules/b.md"
TEXT = "First line.\n\nSecond line.\n\nThird line.\n"


@pytest.fixture(autouse=True)
def _first_rules(team):
    team.publish({A: TEXT, B: TEXT})


def changed_lines(proposal):
    lines = proposal["evidence"]["diff"].splitlines()
    return [line for line in lines if line.startswith(("+", "-")) and not line.startswith(("+++", "---"))]


def codes(answer):
    return [found["code"] for found in answer["diagnostics"]]


@pytest.mark.parametrize("other_file", [A, B])
def test_a_push_after_a_rollback_holds_only_the_new_edit(team, machine, other_file):
    ann = machine("ann")
    ann.edit(A, "First", "Regretted")
    team.roll_back(team.approve(ann.propose()))
    ann.edit(other_file, "Third", "Better")
    assert changed_lines(ann.propose()) == ["-Third line.", "+Better line."]


def test_that_holds_too_when_the_change_was_merged_on_its_way(team, machine):
    ann = machine("ann")
    team.publish({A: TEXT.replace("Second", "Their")})
    ann.edit(A, "First", "Regretted")
    team.roll_back(team.approve(ann.propose()))
    ann.edit(A, "Third", "Better")
    team.approve(ann.propose())
    assert team.rules()[A] == b"First line.\n\nTheir line.\n\nBetter line.\n"
    ann.pull()
    assert ann.tree("skills") == team.rules()


def test_one_line_can_be_changed_again_and_again_without_a_pull(team, machine):
    ann = machine("ann")
    for old, new in [("First", "One"), ("One", "Two"), ("Two", "First")]:
        ann.edit(A, old, new)
        proposal = team.approve(ann.propose())
        assert changed_lines(proposal) == [f"-{old} line.", f"+{new} line."]


def test_the_second_of_two_edits_to_a_rule_is_merged_and_replaces_its_proposal(team, machine):
    ann, bob = machine("ann"), machine("bob")
    ann.edit(A, "First", "Ann's")
    bob.edit(A, "Third", "Bob's")
    first, second = ann.propose(), bob.propose("-m", "Mine")
    team.approve(first)
    assert team.proposal(second)["outdatedBy"] == [first["id"]]

    again = bob.propose()
    assert (again["replaces"], again["message"], team.open_ids()) == (second["id"], "Mine", [again["id"]])
    assert changed_lines(again) == ["-Third line.", "+Bob's line."]
    team.approve(again)
    for copy in (ann, bob):
        assert copy.pull()["edited"] == []
        assert copy.read(f"skills/{A}") == "Ann's line.\n\nSecond line.\n\nBob's line.\n"


@pytest.mark.parametrize("command", ["push", "pull"])
@pytest.mark.parametrize("kept", ["Bob's", "Both our"])
def test_a_conflict_is_shown_in_the_file_and_can_be_resolved(team, machine, command, kept):
    bob = machine("bob")
    bob.edit(A, "Second", "Bob's")
    bob.propose()
    team.publish({A: TEXT.replace("Second", "Ann's")})

    conflict = "<<<<<<< your copy\nBob's line.\n=======\nAnn's line.\n>>>>>>> the registry\n"
    for attempt in (command, "push", "pull"):
        [error] = bob.errors("registry", attempt)
        assert (error["code"], error["file"], error["line"]) == ("conflict", f"skills/{A}", 3)
        assert bob.read(f"skills/{A}") == TEXT.replace("Second line.\n", conflict)
    assert bob.codes("sync", "--agent", "claude", status=1) == ["merge-conflict"]

    bob.edit(A, conflict, f"{kept} line.\n")
    resolved = bob.propose()
    assert changed_lines(resolved) == ["-Ann's line.", f"+{kept} line."]
    assert team.open_ids() == [resolved["id"]]


def test_a_conflict_that_is_resolved_their_way_leaves_a_proposal_to_withdraw(team, machine):
    bob = machine("bob")
    bob.edit(A, "Second", "Bob's")
    stale = bob.propose()
    team.publish({A: TEXT.replace("Second", "Ann's")})
    bob.pull(status=1)
    bob.write(f"skills/{A}", team.rules()[A])
    answer = bob.push()
    assert (answer["proposal"], codes(answer)) == (None, ["still-open"])
    bob.run(*answer["diagnostics"][0]["hint"].split("`")[1].split()[1:])
    assert team.proposal(stale)["status"] == "withdrawn"


@pytest.mark.parametrize("we_delete", [True, False])
def test_a_deletion_conflicts_with_an_edit(team, machine, we_delete):
    bob = machine("bob")
    file = bob.root / "skills" / A
    if we_delete:
        file.unlink()
    else:
        bob.write(file, "Edited.")
    team.publish({A: "Edited." if we_delete else None})
    assert codes(bob.pull(status=1)) == ["conflict"]
    sides = "=======\nEdited.\n" if we_delete else "Edited.\n=======\n"
    assert file.read_text() == f"<<<<<<< your copy\n{sides}>>>>>>> the registry\n"

    if we_delete:
        file.unlink()
    else:
        bob.write(file, "Edited.")
    team.approve(bob.propose())
    assert bob.tree("skills") == team.rules()


def test_a_binary_conflict_keeps_ours_until_a_side_is_chosen(team, machine):
    image = "web/rules/a.png"
    team.publish({image: b"\0first"})
    ann, bob = machine("ann"), machine("bob")
    team.publish({image: b"\0theirs"})
    for copy in (ann, bob):
        copy.write(f"skills/{image}", b"\0ours")
        [error] = copy.errors("registry", "pull")
        assert "--base 3" in error["hint"]
        assert codes(copy.push(status=1)) == ["conflict"]
        assert copy.tree("skills")[image] == b"\0ours"

    ann.run("registry", "discard", f"skills/{image}")
    assert ann.pull()["edited"] == []
    team.approve(bob.propose("--base", 3))
    assert team.rules()[image] == b"\0ours"


def test_two_new_files_of_one_name_conflict(team, machine):
    bob = machine("bob")
    bob.write("skills/web/rules/new.md", "Bob's.\n")
    team.publish({"web/rules/new.md": "Ann's.\n"})
    assert codes(bob.push(status=1)) == ["conflict"]


def test_a_pull_keeps_edits_new_files_and_deletions(team, machine):
    bob = machine("bob")
    bob.edit(A, "Third", "Bob's")
    bob.write("skills/web/rules/new.md", "New.\n")
    (bob.root / "skills" / B).unlink()
    team.publish({A: TEXT.replace("First", "Ann's")})
    answer = bob.pull()
    assert (answer["changed"], answer["edited"]) == ([A], [A, B, "web/rules/new.md"])
    team.approve(bob.propose())
    assert team.rules() == {A: b"Ann's line.\n\nSecond line.\n\nBob's line.\n", "web/rules/new.md": b"New.\n"}


def test_line_endings_and_a_bom_are_no_change(team, machine):
    bob = machine("bob")
    for path in (A, B):
        bob.write(f"skills/{path}", "\ufeff" + TEXT.replace("\n", "\r\n"))
    assert bob.propose() is None
    team.publish({A: TEXT.replace("First", "Ann's")})
    bob.edit(A, "Third", "Bob's")
    bob.edit(B, "Third", "Bob's")
    proposal = bob.propose()
    bob.pull()
    assert bob.tree("skills")[A] == "\ufeffAnn's line.\r\n\r\nSecond line.\r\n\r\nBob's line.\r\n".encode()
    team.approve(proposal)
    assert team.rules()[A] == b"Ann's line.\n\nSecond line.\n\nBob's line.\n"
    assert team.rules()[B] == b"First line.\n\nSecond line.\n\nBob's line.\n"


def test_a_forced_pull_after_a_rejection_gives_the_approved_rules_and_saves_the_rest(team, machine):
    bob = machine("bob")
    bob.rule("web/new", "REJECTED", load="always")
    bob.rule("other/unpushed")
    bob.edit(A, "First", "Bob's")
    before = bob.tree("skills")
    team.reject(bob.propose())
    [note] = bob.pull("--force")["diagnostics"]
    assert bob.tree("skills") == team.rules()
    assert bob.tree(note["message"].partition(" saved in ")[2]) == {path: before[path] for path in before.keys() - {B}}
    bob.run("sync", "--agent", "claude")
    assert b"REJECTED" not in b"".join(bob.tree().values())


def test_a_forced_pull_into_a_whole_project_deletes_none_of_its_own_files(team, machine):
    bob = machine("bob")
    bob.write("src/app.py", "")
    bob.pull("--force", "--skills", ".")
    assert {"src/app.py", "rulefold.toml", A} <= bob.tree().keys()


def test_a_rejected_change_is_named_when_it_is_proposed_again(team, machine):
    bob = machine("bob")
    bob.edit(A, "First", "Bob's")
    rejected = team.reject(bob.propose())
    bob.pull()
    bob.edit(B, "First", "Bob's")
    [warning] = bob.push()["diagnostics"]
    assert (warning["code"], warning["file"]) == ("proposed-again", f"skills/{A}")
    assert f"rejected in {rejected['id']}" in warning["message"]

    bob.run("registry", "discard", f"skills/{A}")
    assert bob.propose()["files"] == [f"skills/{B}"]


def test_a_withdrawn_change_is_named_when_it_is_proposed_again(team, machine):
    bob = machine("bob")
    bob.edit(A, "First", "Bob's")
    bob.run("registry", "withdraw", bob.propose()["id"])
    [warning] = bob.push()["diagnostics"]
    assert "withdrawn in P-2" in warning["message"]


@pytest.mark.parametrize("is_rejected_first", [True, False])
def test_a_reviewer_is_told_of_a_rejected_change_that_a_teammate_carries(team, machine, is_rejected_first):
    ann, bob, cy = machine("ann"), machine("bob"), machine("cy")
    for copy in (ann, bob):  # as when git has brought it to him
        copy.edit(A, "First", "Ann's")
    bob.edit(A, "Third", "Bob's")
    cy.edit(A, "First", "Cy's")
    anns = ann.propose()
    if is_rejected_first:
        team.reject(anns)
    bobs, cys = bob.propose(), cy.propose()
    if not is_rejected_first:
        assert team.proposal(bobs)["rivals"] == [anns["id"], cys["id"]]
        team.reject(anns)
    assert codes(team.proposal(bobs)["evidence"]) == ["proposed-again"]
    assert codes(team.proposal(cys)["evidence"]) == []


def test_an_update_names_the_changes_that_it_leaves_out(team, machine):
    bob = machine("bob")
    for path in (A, B):
        bob.edit(path, "First", "Bob's")
    bob.propose()
    bob.edit(A, "Bob's", "Reworded")
    assert codes(bob.push()) == []

    bob.edit(A, "Reworded", "First")
    bob.edit(A, "Third", "Another")
    bob.edit(B, "Bob's", "First")
    told = [(found["code"], found["file"]) for found in bob.push()["diagnostics"]]
    assert told == [("dropped-change", f"skills/{A}"), ("dropped-change", f"skills/{B}")]


def test_a_closed_proposal_cannot_be_updated(team, machine):
    bob = machine("bob")
    for old, new in (("First", "One"), ("One", "Two")):
        bob.edit(A, old, new)
        bob.propose()
    bob.edit(A, "Two", "Three")
    [error] = bob.errors("registry", "push", "--update", "P-2")
    assert error["message"] == "P-2 is already replaced by P-3"


def test_discard_takes_paths_from_the_working_folder(team, machine, project):
    bob = machine("bob")
    bob.edit(A, "First", "Bob's")
    with bob.in_use(), chdir("skills/web"):
        project.run("registry", "discard", "rules/a.md")
    assert bob.tree("skills") == team.rules()


def test_discard_undoes_the_chosen_files_alone_and_saves_them(team, machine):
    bob = machine("bob")
    bob.edit(A, "First", "Kept")
    (bob.root / "skills" / B).unlink()
    bob.write("skills/other/rules/new.md", "Never approved.")
    before = bob.tree("skills")
    for wrong in ("skills/web/rules/typo.md", "rulefold.toml", "skills", "skills/web/.."):
        assert bob.codes("registry", "discard", f"skills/{B}", wrong, status=1) == ["not-found"]
    assert bob.tree("skills") == before

    assert bob.codes("registry", "discard", f"skills/{B}", "skills/other") == ["discarded"]
    assert bob.tree("skills") == team.rules() | {A: before[A]}
    assert [file.read_text() for file in bob.home.rglob("new.md")] == ["Never approved."]
    assert bob.propose()["files"] == [f"skills/{A}"]


@pytest.mark.parametrize("flags", [(), ("--force",)])
def test_a_file_becomes_a_folder_and_back(team, machine, flags):
    team.publish({"web/data": "A file."})
    ann, bob = machine("ann"), machine("bob")
    (ann.root / "skills/web/data").unlink()
    ann.write("skills/web/data/deep/one.txt", "In a folder.")
    turned = team.approve(ann.propose())
    bob.pull(*flags)
    assert bob.tree("skills") == team.rules()

    bob.write("skills/web/data/.DS_Store", "")
    (bob.root / "skills/web/data/empty").mkdir()
    team.roll_back(turned)
    bob.pull(*flags)
    assert bob.tree("skills") == team.rules()
    assert team.rules()["web/data"] == b"A file."


@pytest.mark.parametrize(("ours", "theirs"), [("data", "data/a.txt"), ("data/a.txt", "data"), ("data/.env", "data")])
def test_our_own_file_in_the_way_of_theirs_is_a_conflict(team, machine, ours, theirs):
    bob = machine("bob")
    file = bob.write(f"skills/web/{ours}", "Ours.")
    team.publish({f"web/{theirs}": "Theirs.", A: "Also new."})
    [error] = bob.errors("registry", "pull")
    assert (error["code"], error["file"]) == ("conflict", f"skills/web/{ours}")
    assert (file.read_text(), bob.read(f"skills/{A}")) == ("Ours.", "Also new.")
    bob.pull("--force")
    assert bob.tree("skills") == team.rules()


def test_a_symlink_to_other_skills_is_left_alone(team, machine):
    bob = machine("bob")
    bob.write("personal/SKILL.md", "Mine.")
    (bob.root / "skills/personal").symlink_to("../personal")
    team.publish({A: "New."})
    assert bob.pull("--force")["changed"] == [A]
    assert bob.read("skills/personal/SKILL.md") == "Mine."


def test_going_back_to_an_earlier_text_is_proposed_and_shown(team, machine):
    earlier = team.publish({A: TEXT.replace("First", "Ann's")})
    bob = machine("bob")
    bob.write(f"skills/{A}", TEXT)
    assert bob.pull()["edited"] == [A]
    [warning] = bob.push()["diagnostics"]
    assert (warning["code"], warning["message"]) == (
        "undoes-approved",
        f"this undoes what {earlier['id']} changed here",
    )


def test_a_folder_that_may_be_from_a_backup_is_asked_about(team, machine):
    bob = machine("bob")
    shutil.copytree(bob.root / "skills", bob.root / "backup")
    team.publish({A: TEXT.replace("First", "Ann's")})
    bob.pull()
    shutil.copytree(bob.root / "backup", bob.root / "skills", dirs_exist_ok=True)
    bob.edit(B, "Third", "Bob's")
    [error] = bob.errors("registry", "push")
    assert (error["file"], "--base 1." in error["hint"]) == (f"skills/{A}", True)
    assert bob.propose("--allow-undo")["files"] == [f"skills/{A}", f"skills/{B}"]
    assert bob.propose("--base", 1)["files"] == [f"skills/{B}"]


def test_a_folder_without_git_or_a_record_is_recognised(team, machine):
    team.publish({"web/rules/c.md": TEXT})
    bob = machine("bob")
    team.publish({A: TEXT.replace("First", "Ann's"), B: TEXT.replace("First", "Ann's"), "web/rules/d.md": TEXT})
    shutil.rmtree(bob.home)
    bob.edit(A, "Third", "Bob's")
    (bob.root / "skills" / B).unlink()
    answer = bob.push()
    assert changed_lines(answer["proposal"]) == ["-Third line.", "+Bob's line."]
    told = [(found["file"], found["severity"]) for found in answer["diagnostics"] if found["code"] == "unknown-base"]
    assert told == [(f"skills/{A}", "warning"), (f"skills/{B}", "warning")]


def test_a_damaged_record_is_made_anew_and_a_newer_one_refused(team, machine):
    bob = machine("bob")
    [record] = bob.home.rglob("record.json")
    record.write_text("{")
    bob.edit(A, "Third", "Bob's")
    assert bob.propose()["files"] == [f"skills/{A}"]
    record.write_text('{"format": 99}')
    assert codes(bob.pull(status=1)) == ["newer-format"]


def test_the_same_change_twice_is_one_proposal_and_a_further_one_updates_it(team, machine):
    bob = machine("bob")
    bob.edit(A, "First", "Bob's")
    first = bob.propose()
    again = bob.propose("-m", "Now with a reason")
    assert (again["id"], again["isRepeat"], again["message"]) == (first["id"], True, "Now with a reason")

    bob.edit(B, "First", "Bob's")
    update = bob.propose()
    assert (update["files"], team.open_ids()) == ([f"skills/{A}", f"skills/{B}"], [update["id"]])
    assert f"already replaced by {update['id']}" in team.approve(first, 409)["detail"]


def test_a_separate_proposal_holds_only_the_rest_and_is_updated_by_itself(team, machine):
    bob = machine("bob")
    bob.edit(A, "First", "Bob's")
    first = bob.propose()
    bob.edit(B, "First", "Bob's")
    second = bob.propose("--new")
    assert second["files"] == [f"skills/{B}"]
    bob.edit(A, "Bob's", "Better")
    update = bob.propose()
    assert (update["replaces"], update["files"]) == (first["id"], [f"skills/{A}"])
    assert team.open_ids() == [update["id"], second["id"]]


def test_only_its_author_updates_or_withdraws_a_proposal(team, machine):
    ann, bob = machine("ann"), machine("bob")
    ann.edit(A, "First", "Ann's")
    anns = ann.propose()["id"]
    bob.edit(B, "First", "Bob's")
    assert (
        codes(bob.push("--update", anns, status=1))
        == bob.codes("registry", "withdraw", anns, status=1)
        == ["no-access"]
    )

    bob.token = ann.token  # she is at another machine
    update = bob.propose("--update", anns.lower())
    assert update["replaces"] == anns
    ann.run("registry", "withdraw", update["id"], "--reason", "Not now")
    assert team.open_ids() == []
    assert "withdrawn by ann" in ann.run("registry", "log").stdout


def test_a_deletion_outlasts_the_rollback_of_someone_elses(team, machine):
    bob = machine("bob")
    (bob.root / "skills" / B).unlink()
    team.roll_back(team.publish({B: None}))
    assert bob.propose()["files"] == [f"skills/{B}"]


def test_each_of_two_open_proposals_keeps_its_own_files(team, machine):
    bob = machine("bob")
    bob.edit(A, "First", "Bob's")
    first = bob.propose()
    bob.edit(A, "Second", "Bob's")
    bob.edit(B, "First", "Bob's")
    answer = bob.push("--new")
    assert (answer["proposal"]["files"], codes(answer)) == ([f"skills/{B}"], ["still-open"])

    bob.edit(B, "Second", "Bob's")
    updates = [bob.propose(), bob.propose()]
    assert [update["replaces"] for update in updates] == [answer["proposal"]["id"], first["id"]]
    for update in updates:
        team.approve(update)
    assert team.rules() == bob.tree("skills")


def test_a_pushed_symlink_follows_its_target_or_is_named(team, machine):
    bob = machine("bob")
    bob.write("skills/web/notes.txt", "One.")
    link = bob.root / "skills/web/link.txt"
    link.symlink_to("notes.txt")
    team.approve(bob.propose())
    team.publish({"web/notes.txt": "Two.", "web/link.txt": "Two."})
    bob.pull()
    team.publish({"web/link.txt": "Three.", A: "New."})
    assert (codes(bob.pull(status=1)), bob.read(f"skills/{A}")) == (["conflict"], "New.")
    link.unlink()
    link.write_text("Two.")
    bob.pull()
    assert bob.tree("skills") == team.rules()
