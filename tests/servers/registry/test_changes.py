import hashlib
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
from mcp_client import call_tools

from rulefold.base.tokens import count_tokens


def guarded(pattern, matches, passes, body="Never force a push, unless the branch is yours."):
    return f"---\nguard: {{command: '{pattern}', deny: Ask., matches: '{matches}', passes: '{passes}'}}\n---\n{body}\n"


def test_a_note_keeps_every_version(project, cli):
    for base, text in enumerate(["One 100%.\n", "두 번째 😀 Draft.\n"]):
        project.write("note.md", text)
        assert cli("propose", "put", "notes/a.md", "note.md", "--base", base)["version"] == base + 1
    assert cli("propose", "put", "notes/a.md", "note.md", "--base", 1, status=1)["diagnostics"][0]["code"] == "conflict"
    assert cli("propose", "put", "notes/A.md", "note.md", "--base", 0)["version"] == 1
    assert "-One 100%.\n+두 번째" in cli("read", "diff", "notes/a.md", 1)["diff"]
    assert len(cli("read", "search", "번째", "DRAFT")["documents"]) == 2
    assert cli("read", "search", "%")["documents"] == []

    cli("propose", "delete", "notes/a.md", "--base", 2)
    cli("read", "get", "notes/a.md", status=1)
    cli("propose", "rollback", "notes/a.md", "--to", 1, "--base", 3)
    assert cli("read", "get", "notes/a.md")["document"]["text"] == "One 100%.\n"
    assert [version["deleted"] for version in cli("read", "history", "notes/a.md")["versions"]] == [
        False,
        False,
        True,
        False,
    ]


def test_push_and_pull_byte_for_byte(project, cli):
    project.write("skills/web/rules/이름.md", "\ufeffSee ![it](a.png).\r\n")
    project.write("skills/web/rules/a.png", bytes(range(256)) * 1000)
    project.write("skills/web/empty.txt", "")
    project.rule("web/gone")
    cli("propose", "push")
    assert cli("read", "pull", "--skills", "copy")["version"] == 0
    cli("approve", "approve", "P-1", "--reason", "First rules")
    cli("read", "pull", "--skills", "copy")
    assert project.tree("copy") == project.tree("skills")
    assert cli("propose", "push")["proposal"] is None

    (project.root / "skills/web/rules/gone.md").unlink()
    project.write("skills/web/empty.txt", "Ours.")
    cli("approve", "approve", cli("propose", "push")["proposal"]["id"], "--reason", "Fine")
    assert cli("propose", "push", "--skills", "copy")["proposal"] is None  # an old copy undoes nothing
    project.write("copy/web/empty.txt", "Theirs.")
    project.write("CLAUDE.md", "Read copy/web/rules/gone.md first.")
    assert cli("propose", "push", "--skills", "copy", status=1)["diagnostics"][0]["code"] == "conflict"
    found = cli("read", "doctor", "--skills", "copy", status=1)["diagnostics"]
    assert [item["code"] for item in found] == ["points-to-copy", "edited-copy", "stale-copy"]
    cli("read", "pull", "--skills", "copy", status=1)
    cli("read", "pull", "--skills", "copy", "--force")
    assert project.tree("copy") == project.tree("skills")
    assert (
        cli("read", "log")["decisions"][-1].items()
        >= {"who": "approve-name", "reason": "Fine", "subject": "P-2"}.items()
    )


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


def test_the_etag_on_both_servers(team, servers):
    team.approve(team.propose({"a/rules/a.md": "One."}))
    first = team.call("read", "GET", "/rules", status=200)
    assert first.headers["etag"] == f'"{hashlib.sha256(first.content).hexdigest()}"'
    again = {"url": servers[1].url, "headers": {"If-None-Match": first.headers["etag"]}}
    team.call("read", "GET", "/rules", status=304, **again)
    team.approve(team.propose({"a/rules/a.md": "Two."}, base=1))
    assert team.call("read", "GET", "/rules", status=200, **again).json()["version"] == 2


def test_twenty_writers_and_a_server_that_is_killed(team, servers, spare_server):
    doomed, acknowledged, published, seen = spare_server(), [], [], []
    team.approve(team.propose({"a/rules/left.md": "Mark 1.", "a/rules/right.md": "Mark 1."}))
    team.call("propose", "PUT", "/docs/notes/shared", {"text": "", "base": 0}, 200)
    busy, done = threading.Event(), threading.Event()

    def write(number):
        for turn in range(12):
            url = doomed.url if (number + turn) % 2 else servers[0].url
            try:
                if number < 3:
                    base = team.call("read", "GET", "/docs/skills/a/rules/left.md").json()["version"]
                    files = dict.fromkeys(["a/rules/left.md", "a/rules/right.md"], f"Mark {number}.{turn}.")
                    proposal = team.propose(files, base, status=None, url=url)
                    if "id" in proposal and team.approve(proposal, None, url=url).get("status") == "approved":
                        published.append((base + 1, f"Mark {number}.{turn}."))
                    continue
                path = "/docs/notes/shared" if turn % 3 == 0 else f"/docs/notes/{number}-{turn}"
                base = team.call("read", "GET", path).json().get("version", 0)
                reply = team.call("propose", "PUT", path, {"text": f"{number}.{turn}", "base": base}, url=url)
                assert reply.status_code in (200, 409), reply.text
                if reply.is_success:
                    acknowledged.append((path, reply.json()["version"], f"{number}.{turn}"))
                if len(acknowledged) > 40:
                    busy.set()
            except httpx.TransportError:
                assert url == doomed.url

    def read():
        while not done.is_set():
            pages = team.call("read", "GET", "/rules", status=200, url=servers[1].url).json()["pages"]
            seen.append({pages[f"a/rules/{side}.md"].split("\n")[2] for side in ("left", "right")})

    with ThreadPoolExecutor(21) as pool:
        reader, writers = pool.submit(read), [pool.submit(write, number) for number in range(20)]
        was_busy = busy.wait(120)
        doomed.kill()
        errors = [writer.exception() for writer in writers]
        done.set()
        reader.result()
    assert was_busy
    assert errors == [None] * 20
    assert published
    assert {len(marks) for marks in seen} == {1}
    rules = [(f"/docs/skills/a/rules/{side}.md", *mark) for mark in published for side in ("left", "right")]
    for path, version, text in acknowledged + rules:
        assert team.call("read", "GET", path, version=version).json()["text"] == text


def test_mcp_and_selection_use_the_registry(project, team, cli, monkeypatch):
    project.rule("web/a", "Local.")
    team.approve(team.propose({"web/rules/a.md": "Approved."}))
    monkeypatch.setenv("RULEFOLD_TOKEN", team.tokens["propose"])
    assert "Approved." in project.run("pack", "web/a").stdout
    tools, results = call_tools(
        ("put_doc", {"path": "notes/a", "text": "Remember this.", "base": 0}),
        ("search_docs", {"query": "remember"}),
        ("get_doc", {"path": "notes/a"}),
        ("put_doc", {"path": "skills/web/rules/a.md", "text": "Looser.", "base": 1}),
        ("decide_proposal", {"id": "P-2", "approve": True, "reason": "Mine"}),
    )
    assert [is_error for is_error, _ in results] == [False] * 4 + [True]
    assert ("notes/a" in results[1][1], "Remember this." in results[2][1], "P-2" in results[3][1]) == (True,) * 3
    assert "decide_proposal" not in tools
    monkeypatch.setenv("RULEFOLD_TOKEN", team.tokens["approve"])
    tools, results = call_tools(("decide_proposal", {"id": "P-2", "approve": True, "reason": "Fine"}))
    assert results == [(False, "P-2 is approved.")]
    assert sum(count_tokens(list(tools.values()))) < 600


def test_always_on_rules_damaged_copies_and_counts(project, team, cli, monkeypatch):
    project.rule("web/a", "OLD-BODY", load="always")
    cli("propose", "push")
    cli("approve", "approve", "P-1", "--reason", "Yes")
    project.run("sync", "--agent", "claude", "--hooks")
    assert project.hook("SessionStart") == {}
    assert cli("read", "doctor")["diagnostics"] == []
    team.approve(team.propose({"web/rules/a.md": "---\nload: always\n---\nNEW-BODY"}, base=1))
    assert "NEW-BODY" in str(project.hook("UserPromptSubmit"))
    for _ in range(2):
        assert [row["count"] for row in cli("read", "stats", "--send")["totals"]] == [1]

    [copy] = (project.root.parent / "home/.local/state/rulefold/registry").iterdir()
    shutil.copy(copy, "whole")
    copy.write_bytes(copy.read_bytes().replace(b"NEW-BODY", b"TAMPERED"))
    monkeypatch.setenv("RULEFOLD_TOKEN", "revoked")
    assert "no local copy" in project.hook("SessionStart", session="two")["systemMessage"]
    shutil.copy("whole", copy)
    assert "local copy of version 2" in project.hook("SessionStart", session="two")["systemMessage"]
