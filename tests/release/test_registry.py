"""A release's database still serves, to today's clients and to those of the release."""

import hashlib
import json
import shutil

import pytest
from release import surface
from release.compare import assert_kept
from release.stored import TOKENS, serving, sha256, state_folder, with_todays_routers
from release.surface import Forms, client

TIMEOUTS = "service/rules/02-set-timeouts.md"


@pytest.fixture(scope="module")
def shared_url(release, tmp_path_factory):
    """A server for tests that publish nothing, and change nothing that was stored."""
    database = tmp_path_factory.mktemp("registry") / "registry.db"
    release.restore_database(database)
    with serving(database) as url:
        yield url


@pytest.fixture
def own_url(release, stored, tmp_path, monkeypatch):
    """A server that the test may change, with the project connected to it."""
    database = tmp_path / "registry.db"
    release.restore_database(database)
    monkeypatch.setenv("RULEFOLD_DB", f"sqlite:///{database}")
    with serving(database) as url:
        connect(release, stored, url, monkeypatch)
        yield url


@pytest.fixture
def connected(release, stored, shared_url, monkeypatch):
    connect(release, stored, shared_url, monkeypatch)
    return stored


def connect(release, project, url, monkeypatch):
    release.connect(project, url)
    release.restore_state(project, url)
    monkeypatch.setenv("RULEFOLD_TOKEN", TOKENS["lead"])


def test_routes_keep_their_parameters_and_bodies(release, shared_url):
    assert_kept(release.load("routes"), surface.routes(shared_url))


def test_review_pages_keep_their_addresses_and_forms(release, shared_url):
    assert_kept(release.load("review"), surface.review_pages(shared_url))


def test_mcp_tools_keep_their_schemas_and_answers(release, connected):
    recorded = release.load("mcp")
    calls = recorded.pop("calls")
    assert_kept(recorded, surface.mcp(calls))


@pytest.mark.parametrize(("name", "role"), [("lead", "approve"), ("agent", "propose"), ("reader", "read")])
def test_tokens_keep_their_roles(shared_url, name, role):
    with client(shared_url, name) as http:
        expected = {"name": name, "workspace": "shop", "role": role, "canApprove": role == "approve"}
        assert_kept(expected, http.get("/me").json())


def test_a_revoked_token_stays_revoked(shared_url):
    with client(shared_url, "revoked") as http:
        assert http.get("/me").status_code == 401


def test_proposals_and_decisions_are_kept(shared_url):
    with client(shared_url, "reader") as http:
        approved, rejected, still_open = (http.get(f"/proposals/P-{number}").json() for number in (1, 2, 3))
    assert_kept({"status": "approved", "decision": {"who": "lead", "reason": "Agreed"}}, approved)
    assert_kept({"status": "rejected", "decision": {"who": "lead", "reason": "It must be denied"}}, rejected)
    assert_kept({"status": "open", "author": "agent", "files": [f"skills/{TIMEOUTS}"]}, still_open)
    assert "+Give up on a request after 45 seconds." in still_open["evidence"]["diff"]


def test_a_note_keeps_its_versions(connected):
    assert connected.run("registry", "get", "notes/deploys.md").stdout == "We deploy on Tuesdays.\n"
    assert connected.run("registry", "get", "notes/deploys.md", "--version", 1).stdout == "We deploy on Mondays.\n"


def test_usage_counts_are_kept(connected):
    count = {"day": "2025-01-31", "ref": "service/set-timeouts", "event": "shown", "count": 3, "machines": 1}
    assert_kept([count], connected.json("registry", "stats")["totals"])


def test_the_published_rules_are_served_byte_for_byte(release, shared_url):
    etag, body = release.load("state")["registry/{registry}"].split("\n", 1)
    with client(shared_url, "reader") as http:
        reply = http.get("/rules?workspace=shop")
        assert (reply.headers["etag"], reply.text) == (etag, body)
        assert http.get("/rules?workspace=shop", headers={"If-None-Match": etag}).status_code == 304


def test_the_pulled_copy_is_current(connected):
    assert connected.codes("registry", "doctor") == []
    assert connected.json("registry", "push")["proposal"] is None
    assert connected.json("registry", "pull")["changed"] == []
    renewed = [error["file"] for error in connected.errors("sync", "--check") if "/skills/" in error["file"]]
    assert {file.rpartition("/")[2] for file in renewed} == {"SKILL.md"}


def test_a_new_pull_gives_the_pushed_bytes(connected):
    before = connected.tree("handbook")
    shutil.rmtree(connected.root / "handbook")
    connected.run("registry", "pull")
    assert connected.tree("handbook") == before


def test_an_edit_to_the_pulled_copy_pushes_as_one_change(connected):
    """Without the record of the pull, this would be a conflict."""
    path = "service/rules/04-run-the-tests.md"
    connected.write(f"handbook/{path}", connected.read(f"handbook/{path}") + "\nRun the linter too.\n")
    assert connected.json("registry", "push", "-m", "Lint too")["proposal"]["files"] == [f"skills/{path}"]


def test_the_open_proposal_is_published_in_the_form_that_the_release_reads(release, stored, own_url):
    with client(own_url) as browser:
        browser.post("/review/sign-in", data={"token": TOKENS["lead"]})
        form = Forms(browser.get("/review/P-3").text).found["POST /review/P-3/decision"]
        decided = browser.post("/review/P-3/decision", data=form | {"verdict": "approve", "reason": "Agreed"})
    assert decided.status_code == 303

    with client(own_url, "reader") as http:
        reply = http.get("/rules?workspace=shop")
    assert reply.headers["etag"] == f'"{hashlib.sha256(reply.content).hexdigest()}"'
    recorded = release.load("rules-after-approval")
    assert_kept({**recorded, "pages": with_todays_routers(recorded["pages"])}, reply.json())

    told = stored.hook("PreToolUse", tool_name="Write", tool_input={"file_path": "src/pay.ts"})
    assert "45 seconds" in told["hookSpecificOutput"]["additionalContext"]
    assert stored.json("registry", "pull")["changed"] == [TIMEOUTS]


def test_commands_and_routes_keep_their_answers(release, stored, own_url):
    recorded = release.load("registry-outputs")
    commands = {command: surface.json_output(stored, command) for command in recorded["commands"]}
    assert_kept(recorded["commands"], commands)
    for exchange in recorded["exchanges"]:
        answer = surface.http_answer(own_url, exchange["request"])
        assert_kept(exchange["answer"], answer, "{method} {target}: ".format(**exchange["request"]))


def test_the_releases_record_of_a_copy_tells_a_deletion_and_is_migrated(stored, own_url):
    """Without the record, nothing would show that the folder ever had the file."""
    path = "service/rules/04-run-the-tests.md"
    (stored.root / "handbook" / path).unlink()
    stored.run("registry", "approve", "P-3", "--reason", "Agreed")
    for _ in range(2):
        assert stored.json("registry", "push")["proposal"]["files"] == [f"skills/{path}"]
    assert [file.name for file in (state_folder() / "copies").rglob("*") if file.is_file()] == ["record.json"]


def test_a_push_by_the_release_becomes_the_base_when_it_is_approved_after_the_upgrade(stored, own_url):
    file = f"handbook/{TIMEOUTS}"
    stored.write(file, stored.read(file).replace("30 seconds", "45 seconds"))
    [record] = (state_folder() / "copies").iterdir()
    seen = json.loads(record.read_text())
    seen[TIMEOUTS].append(sha256(stored.read(file)))
    record.write_text(json.dumps(seen))

    assert stored.json("registry", "pull")["edited"] == [TIMEOUTS]
    stored.run("registry", "approve", "P-3", "--reason", "Agreed")
    stored.write(file, stored.read(file).replace("45 seconds", "60 seconds"))
    assert "+Give up on a request after 60" in stored.json("registry", "push")["proposal"]["evidence"]["diff"]
