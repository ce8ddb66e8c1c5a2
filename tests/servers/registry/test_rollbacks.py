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
