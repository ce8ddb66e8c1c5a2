"""Copies that git clones, branches, stashes and updates without telling rulefold."""

import re

import pytest

A, B, NEW = "web/rules/a.md", "web/rules/b.md", "web/rules/new.md"
TEXT = "First line.\n\nSecond line.\n\nThird line.\n"
NEWER = TEXT.replace("First", "Approved")


@pytest.fixture
def ann(team, machine):
    """She has committed version 1 on `main`, and has a branch `old` there."""
    team.publish({A: TEXT, B: TEXT})
    made = machine("ann")
    made.git("init", "--initial-branch", "main")
    made.commit()
    made.git("branch", "old")
    return made


def approved(team, copy):
    team.approve(copy.propose())
    return {path: content.decode() for path, content in team.rules().items()}


def go_back(copy, way):
    if way == "branch":
        copy.commit()
        copy.git("checkout", "old")
    elif way == "new branch":
        copy.git("checkout", "-b", "newer")
        copy.commit()
        copy.git("checkout", "main")
    elif way == "reset":
        copy.commit()
        copy.git("reset", "--hard", "old")
    else:
        copy.git("stash", "--include-untracked")


@pytest.mark.parametrize("way", ["branch", "new branch", "reset", "stash"])
@pytest.mark.parametrize("edited", [A, B])
def test_a_push_from_an_older_state_holds_only_the_edit(team, ann, way, edited):
    team.publish({A: NEWER, NEW: "New.\n"})
    ann.pull()
    go_back(ann, way)
    ann.edit(edited, "Third", "Ann's")
    expected = {A: NEWER, B: TEXT, NEW: "New.\n"}
    assert approved(team, ann) == expected | {edited: expected[edited].replace("Third", "Ann's")}
    ann.pull()
    assert ann.tree("skills") == team.rules()


def test_an_older_branch_that_edits_the_approved_line_conflicts_once(team, ann):
    team.publish({A: NEWER})
    ann.pull()
    go_back(ann, "branch")
    ann.edit(A, "First", "Ann's")
    assert [error["code"] for error in ann.errors("registry", "push")] == ["conflict"]
    ann.write(f"skills/{A}", TEXT.replace("First", "Ann's"))
    ann.commit()
    ann.git("checkout", "-b", "resolved")
    assert approved(team, ann)[A] == TEXT.replace("First", "Ann's")


def test_back_on_the_newer_branch_its_own_base_holds(team, ann):
    team.publish({A: NEWER})
    ann.pull()
    go_back(ann, "branch")
    assert ann.propose() is None
    ann.git("checkout", "main")
    ann.edit(A, "Approved", "Ann's")
    assert approved(team, ann)[A] == TEXT.replace("First", "Ann's")


@pytest.mark.parametrize("in_between", [[], ["stash -u", "stash pop"], ["add -A", "reset"], ["checkout -b other"]])
def test_a_pull_that_is_not_committed_is_still_the_base(team, ann, in_between):
    team.publish({A: NEWER, NEW: "New.\n"})
    ann.pull()
    ann.edit(A, "Approved", "Ann's")
    for command in in_between:
        ann.git(*command.split())
    assert approved(team, ann) == {A: TEXT.replace("First", "Ann's"), B: TEXT, NEW: "New.\n"}


@pytest.fixture
def restored(team, ann):
    """A pull is gone without a trace in git, be it by git's hand or by hers. Then she edits another line."""
    team.publish({A: NEWER, NEW: "New.\n"})
    ann.pull()
    ann.git("restore", ".")
    ann.git("clean", "-fd")
    ann.edit(A, "Third", "Ann's")
    return ann


def doubts_in(answer):
    return [found["message"] for found in answer["diagnostics"] if found["code"] == "unknown-base"]


def test_going_back_to_the_last_commit_is_proposed_only_on_request(team, restored):
    for _ in range(2):
        answer = restored.push()
        [doubt] = doubts_in(answer)
        assert doubt.endswith(f"going back is not proposed; the same goes for {NEW}")
        changed_lines = re.findall(r"^[-+]\w.*", answer["proposal"]["evidence"]["diff"], re.MULTILINE)
        assert changed_lines == ["-Third line.", "+Ann's line."]
        assert answer["proposal"]["files"] == [f"skills/{A}"]
    restored.push("--allow-undo")
    assert approved(team, restored) == {A: TEXT.replace("Third", "Ann's"), B: TEXT}


def test_a_pull_says_that_it_brings_such_files_up_to_date_and_saves_them(team, restored):
    answer = restored.pull()
    assert [found["code"] for found in answer["diagnostics"]] == ["discarded", "unknown-base"]
    assert approved(team, restored) == {A: NEWER.replace("Third", "Ann's"), B: TEXT, NEW: "New.\n"}


def test_a_conflict_that_git_restore_takes_away_comes_again(team, ann):
    team.publish({A: NEWER.replace("Third", "Also approved")})
    ann.edit(A, "First", "Ann's")
    ann.commit()
    for _ in range(2):
        ann.git("restore", ".")
        assert [error["code"] for error in ann.errors("registry", "push")] == ["conflict"]
    resolved = TEXT.replace("First", "Ann's").replace("Third", "Also approved")
    ann.write(f"skills/{A}", resolved)
    assert approved(team, ann)[A] == resolved


def test_git_restore_keeps_our_side_when_the_conflict_was_all_that_came(team, ann):
    team.publish({A: NEWER})
    ann.edit(A, "First", "Ann's")
    ann.commit()
    assert [error["code"] for error in ann.errors("registry", "push")] == ["conflict"]
    ann.git("restore", ".")
    assert approved(team, ann)[A] == TEXT.replace("First", "Ann's")


@pytest.mark.parametrize("is_committed", [False, True])
def test_going_back_on_a_branch_that_had_the_newer_text_is_meant(team, ann, is_committed):
    team.publish({A: NEWER})
    ann.pull()
    ann.commit()
    ann.write(f"skills/{A}", TEXT)
    ann.edit(B, "Third", "Ann's")
    if is_committed:
        ann.commit()
    answer = ann.push()
    assert answer["proposal"]["files"] == [f"skills/{A}", f"skills/{B}"]
    assert [found["code"] for found in answer["diagnostics"]] == ["undoes-approved"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_clone_that_never_pulled_makes_a_proposal(team, ann, machine, is_committed):
    team.publish({A: NEWER})
    ann.pull()
    ann.commit()
    bob = machine("bob", clone_of=ann)
    team.publish({NEW: "Newer than the clone.\n"})
    bob.edit(A, "Approved", "Bob's")
    (bob.root / "skills" / B).unlink()
    if is_committed:
        bob.commit()
    assert approved(team, bob) == {A: TEXT.replace("First", "Bob's"), NEW: "Newer than the clone.\n"}


def test_an_old_clone_merges_or_conflicts(team, ann, machine):
    bob, cat = machine("bob", clone_of=ann), machine("cat", clone_of=ann)
    team.publish({A: NEWER})
    bob.edit(A, "Third", "Bob's")
    assert approved(team, bob)[A] == NEWER.replace("Third", "Bob's")
    cat.edit(A, "First", "Cat's")
    assert [error["code"] for error in cat.errors("registry", "push")] == ["conflict"]


def test_a_clone_of_a_change_that_was_rolled_back_does_not_bring_it_back(team, ann, machine):
    ann.edit(A, "First", "Regretted")
    proposal = ann.propose()
    ann.edit(A, "Third", "Later")
    ann.commit()
    team.roll_back(team.approve(proposal))
    assert approved(team, machine("bob", clone_of=ann))[A] == TEXT.replace("Third", "Later")


def test_rules_that_came_by_git_pull_are_no_edit(team, ann, machine):
    bob = machine("bob", clone_of=ann)
    bob.pull()
    team.publish({A: NEWER, B: None})
    ann.pull()
    ann.commit()
    bob.git("pull")
    bob.edit(A, "Approved", "Bob's")
    assert approved(team, bob) == {A: TEXT.replace("First", "Bob's")}


def test_each_branch_has_its_own_proposal(team, ann):
    ann.edit(A, "First", "On main")
    ann.commit()
    on_main = ann.propose()
    ann.git("checkout", "old")
    ann.edit(A, "Third", "On old")
    ann.commit()
    on_old = ann.propose()
    assert team.open_ids() == [on_old["id"], on_main["id"]]

    team.approve(on_main)
    assert approved(team, ann)[A] == "On main line.\n\nSecond line.\n\nOn old line.\n"
    assert team.open_ids() == []


def test_a_checkout_with_crlf_proposes_only_its_edit(team, ann, machine):
    bob = machine("bob", clone_of=ann)
    bob.git("config", "core.autocrlf", "true")
    for path in (A, B):
        (bob.root / "skills" / path).unlink()
    bob.git("restore", ".")
    bob.edit(A, "Third line.\r\n", "Bob's line.\r\n")
    assert approved(team, bob) == {A: TEXT.replace("Third", "Bob's"), B: TEXT}


def test_a_renamed_branch_keeps_its_open_proposal(team, ann):
    ann.git("switch", "--create", "one")
    ann.edit(A, "First", "Ann's")
    ann.commit()
    first = ann.propose()
    ann.git("switch", "--create", "other", "HEAD~")
    ann.edit(B, "First", "Elsewhere")
    ann.commit()
    ann.git("switch", "one")
    ann.git("branch", "--move", "renamed")
    ann.edit(B, "Third", "Ann's")
    assert ann.propose()["replaces"] == first["id"]


def test_a_pull_does_not_rewrite_a_file_for_its_line_endings(team, ann):
    with_crlf = TEXT.replace("\n", "\r\n")
    for path in (A, B):
        ann.write(f"skills/{path}", with_crlf)
    team.publish({A: NEWER})
    assert ann.pull()["changed"] == [A]
    assert ann.tree("skills") == {A: NEWER.encode(), B: with_crlf.encode()}
    ann.pull("--force")
    assert ann.tree("skills") == team.rules()


def test_a_folder_that_came_into_git_after_its_pull_keeps_its_deletions(team, machine):
    team.publish({A: TEXT, B: TEXT})
    bob = machine("bob")
    (bob.root / "skills" / B).unlink()
    bob.commit()
    assert approved(team, bob) == {A: TEXT}


def test_deleting_or_reverting_what_git_pull_brought_is_a_change(team, ann, machine):
    bob = machine("bob", clone_of=ann)
    bob.pull()
    team.publish({A: NEWER, NEW: "New.\n"})
    ann.pull()
    ann.commit()
    bob.git("pull")
    bob.git("revert", "--no-edit", "HEAD")
    assert approved(team, bob) == {A: TEXT, B: TEXT}


@pytest.mark.parametrize("has_pulled", [False, True])
def test_an_edit_that_happens_to_be_one_that_was_rolled_back_is_proposed(team, ann, machine, has_pulled):
    bob = machine("bob", clone_of=ann)
    if has_pulled:
        bob.pull()
    team.roll_back(team.publish({A: NEWER}))
    bob.write(f"skills/{A}", NEWER)
    assert bob.pull()["edited"] == [A]
    bob.commit()
    assert approved(team, bob)[A] == NEWER


def test_once_it_is_committed_it_looks_like_the_old_change_and_that_is_said(team, ann):
    team.roll_back(team.publish({A: NEWER}))
    ann.write(f"skills/{A}", NEWER)
    ann.commit()
    answer = ann.push()
    assert answer["proposal"] is None
    assert "approved and then rolled back" in doubts_in(answer)[0]


def test_a_branch_whose_merged_change_was_rolled_back_meanwhile_does_not_bring_it_back(team, ann):
    team.publish({A: NEWER})
    ann.git("checkout", "old")
    ann.edit(A, "Second", "Regretted")
    ann.commit()
    proposal = ann.propose()
    ann.git("checkout", "main")
    team.approve(proposal)
    ann.pull()
    ann.commit()
    team.roll_back(proposal)
    ann.git("checkout", "old")
    ann.edit(B, "Third", "Ann's")
    assert ann.propose()["files"] == [f"skills/{B}"]


def test_a_branch_with_an_open_proposal_keeps_its_base_while_another_pulls(team, ann):
    ann.git("checkout", "old")
    ann.edit(A, "Third", "Ann's")
    ann.commit()
    ann.propose()
    ann.git("checkout", "main")
    team.publish({A: NEWER})
    ann.pull()
    ann.commit()
    ann.git("checkout", "old")
    assert approved(team, ann)[A] == NEWER.replace("Third", "Ann's")
    assert team.open_ids() == []


def test_a_shallow_clone_says_that_it_cannot_tell_a_deletion(team, ann):
    ann.git("rm", f"skills/{B}")
    ann.commit()
    ann.git("clone", "--depth", "1", ann.root.as_uri(), "../shallow")
    ann.root = ann.root.parent / "shallow"
    assert doubts_in(ann.push())[0].endswith("its deletion is not proposed")
    assert ann.propose("--base", "1")["files"] == [f"skills/{B}"]
