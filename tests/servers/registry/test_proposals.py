def guarded(pattern, matches, passes, body="Never force a push, unless the branch is yours."):
    return f"---\nguard: {{command: '{pattern}', deny: Ask., matches: '{matches}', passes: '{passes}'}}\n---\n{body}\n"


def test_every_change_to_a_rule_is_only_a_proposal(team):
    team.approve(team.propose({"a/rules/a.md": "One."}))
    team.approve(team.propose({"a/rules/a.md": "Two."}, base=1))
    path = "skills/a/rules/a.md"
    team.call("approve", "PUT", f"/docs/{path}", {"text": "Three.", "base": 2}, 202)
    team.call("approve", "DELETE", f"/docs/{path}", status=202, base=2)
    team.call("approve", "POST", f"/rollback/{path}", {"to": 1, "base": 2}, 202)
    assert team.call("read", "GET", f"/docs/{path}").json()["text"] == "Two."
    assert "their own" in team.approve({"id": "P-3"}, 403)["detail"]


def test_evidence_shows_a_loosened_rule(team):
    team.approve(team.propose({"a/rules/git.md": guarded("push -f", "push -f", "push")}))
    loosened = guarded("push -f main", "push -f main", "push", "Never force a push.")
    evidence = team.propose({"a/rules/git.md": loosened}, base=1)["evidence"]
    assert {"rule": "a/git", "example": "push -f", "before": "deny", "after": "passes"} in evidence["guards"]
    assert {loss["kind"] for loss in evidence["losses"]} == {"lost-exception", "weakened-routing"}
    assert "+Never force a push.\n" in evidence["diff"]
    assert next(row["after"] - row["before"] for row in evidence["tokens"] if row["name"] == "contracts") < 0


def test_what_does_not_build_cannot_be_approved(team):
    for text in ("---\nrequiresSelected: nothing\n---\nx", guarded("push -f", "pull", "push")):
        proposal = team.propose({"a/rules/a.md": text})
        assert proposal["evidence"]["approvable"] is False
        team.approve(proposal, 409)
    team.call("read", "GET", "/rules", status=204)


def test_proposals_that_clash(team):
    team.approve(team.propose({"a/rules/a.md": "A.", "a/rules/b.md": "B."}))
    delete, edit = (team.propose({"a/rules/b.md": text}, base=1) for text in (None, "New."))
    require = team.propose({"a/rules/a.md": "---\nrequiresSelected: b\n---\nA."}, base=1)
    team.approve(delete)
    assert "already approved" in team.approve(delete, 409)["detail"]
    assert "is at version 2" in team.approve(edit, 409)["detail"]
    assert "no longer builds" in team.approve(require, 409)["detail"]
