import re
from concurrent.futures import ThreadPoolExecutor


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


def test_another_approval_can_break_or_mend_a_proposal_without_touching_its_files(team):
    team.publish({"a/rules/a.md": "A.", "a/rules/b.md": "B."})
    broken = team.propose({"a/rules/c.md": "---\nrequiresSelected: b\n---\nC."})
    mended = team.propose({"a/rules/d.md": "---\nrequiresSelected: e\n---\nD."})
    assert (broken["approvable"], mended["approvable"]) == (True, False)
    team.publish({"a/rules/b.md": None, "a/rules/e.md": "E."})
    assert [team.proposal(one)["evidence"]["approvable"] for one in (broken, mended)] == [False, True]
    team.approve(mended)


def test_one_change_sent_by_many_at_once_is_one_proposal(team, servers):
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda server: team.propose({"a/rules/a.md": "A."}, url=server.url), servers * 3)
    assert {answer["id"] for answer in answers} == {"P-1"}


def test_markers_that_were_left_in_cannot_be_approved(team):
    script = "<<<<<<< your copy\necho one\n=======\necho two\n>>>>>>> the registry\n"
    proposal = team.propose({"a/rules/a.md": "A.", "a/scripts/run.sh": script})
    assert "conflict" in team.approve(proposal, 409)["detail"]


def test_the_cli_says_who_decided_and_why(project, team, cli):
    team.reject(team.propose({"a/rules/a.md": "A."}), "Too vague")
    cli("read", "proposals")
    assert re.search(r"rejected by approve-name at \S+: Too vague", project.run("registry", "proposals", "P-1").stdout)


def test_the_cli_marks_failing_and_outdated_proposals(project, team, cli):
    team.propose({"a/rules/a.md": "Too late."})
    team.publish({"a/rules/a.md": "A."})
    team.propose({"a/rules/b.md": "---\nrequiresSelected: nothing\n---\nB."})
    cli("read", "proposals")
    statuses = [line.split("  ")[1] for line in project.run("registry", "proposals").stdout.splitlines()]
    assert statuses == ["open (failing)", "open (outdated)", "approved"]
    assert "since P-2 changed skills/a/rules/a.md first" in project.run("registry", "proposals", "P-1").stdout
