"""Rolling a whole proposal back."""

import pytest

A, B, C = (f"web/rules/{name}.md" for name in "abc")
TEXT = "First line.\n\nSecond line.\n\nThird line.\n"


@pytest.fixture
def change(team):
    """P-2 edits one rule, deletes one and adds one."""
    team.publish({A: TEXT, B: TEXT})
    return team.publish({A: TEXT.replace("First", "Regretted"), B: None, C: TEXT})


def test_one_command_undoes_every_file_and_keeps_later_changes(team, cli, change):
    team.publish({A: team.rules()[A].replace(b"Third", b"Later")})
    rollback = cli("approve", "revert", "P-2", "--reason", "It blocks everyone")["proposal"]
    assert (rollback["status"], rollback["rollsBack"]) == ("approved", "P-2")
    assert team.rules() == {A: TEXT.replace("Third", "Later").encode(), B: TEXT.encode()}
    assert team.proposal(change)["rolledBackBy"] == rollback["id"]
    assert cli("read", "log")["decisions"][-1]["reason"] == "It blocks everyone"
    assert "already undone" in team.roll_back(change, status=409)["detail"]


def test_a_proposal_says_whether_it_is_in_force_through_a_chain_of_rollbacks(team, change):
    def standing():
        found = team.proposal(change)
        return found["openRollback"], found["rolledBackBy"], found["restoredBy"]

    rollback = team.roll_back(change, role="propose")
    assert standing() == ("P-3", None, None)
    team.approve(rollback)
    assert standing() == (None, "P-3", None)
    restoration = team.roll_back(rollback)
    assert standing() == (None, None, "P-4")
    team.roll_back(restoration)
    assert standing() == (None, "P-5", None)


def test_anyone_but_its_approver_only_proposes_the_rollback(team, change):
    team.join("another", "approve")
    before = team.rules()
    by_another, by_an_agent = team.roll_back(change, role="another"), team.roll_back(change, role="propose")
    assert (by_another["status"], by_an_agent["status"], team.rules()) == ("open", "open", before)
    team.approve(by_another)
    assert team.rules() == {A: TEXT.encode(), B: TEXT.encode()}


def test_a_later_change_to_the_same_line_is_named_and_can_be_rolled_back_first(team, change):
    later = team.publish({A: TEXT.replace("First", "Later")})
    assert f"since {later['id']} changed the same part of skills/{A}" in team.roll_back(change, status=409)["detail"]
    team.roll_back(later)
    team.roll_back(change)
    assert team.rules() == {A: TEXT.encode(), B: TEXT.encode()}


def test_a_rollback_that_does_not_build_publishes_nothing(team, cli, change):
    team.publish({"web/rules/d.md": "---\nrequiresSelected: c\n---\nD."})
    before = team.rules()
    assert cli("approve", "revert", "P-2", "--reason", "Undo", status=1)["proposal"]["status"] == "open"
    assert team.rules() == before


def test_what_cannot_be_rolled_back(project, team):
    assert "no rule would be left" in team.roll_back(team.publish({A: TEXT}), status=409)["detail"]
    assert "is open" in team.roll_back(team.propose({B: TEXT}), status=409)["detail"]
    assert "registry revert P-1" in project.run("registry", "rollback", "P-1", status=2).stderr


def test_nobody_undoes_another_approvers_decision_alone(team, change):
    team.join("another", "approve")
    regretted = team.rules()[A]
    team.roll_back(change)
    again = team.propose({A: regretted}, base=3)
    team.call("another", "POST", f"/proposals/{again['id']}/decision", {"approve": True, "reason": "Wanted"}, 200)
    second = team.roll_back(change)
    assert (second["status"], team.rules()[A]) == ("open", regretted)
    assert f"this undoes what {again['id']} changed here" in [
        found["message"] for found in second["evidence"]["diagnostics"]
    ]


@pytest.mark.parametrize(
    ("versions", "proposed", "undone"),
    [
        (["a b c", "x b c", "y b c"], "a b z", ["P-2"]),  # past two changes of one line
        (["a b c", "x b y"], "a b y", ["P-2"]),  # one of two places
        (["a b c", "a b c d"], "z b c", ["P-2"]),
        (["a b c", "x b c", "x b y"], "a b c", ["P-2", "P-3"]),
        (["a b c", "a b c d"], "a b c e", []),  # a new line is reworded
        (["a b c", "x b c"], "y b c", []),
    ],
)
def test_a_proposal_is_told_which_approved_changes_it_undoes(team, versions, proposed, undone):
    for lines in versions:
        team.publish({A: lines.replace(" ", "\n") + "\n"})
    diagnostics = team.propose({A: proposed.replace(" ", "\n") + "\n"}, base=len(versions))["evidence"]["diagnostics"]
    assert sorted(found["message"].split()[3] for found in diagnostics if found["code"] == "undoes-approved") == undone
