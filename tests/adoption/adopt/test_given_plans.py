"""Plans that a person edited or an agent wrote."""

import os
import pty
import select
import shlex
import subprocess
import sys

import pytest
from helpers import COMMAND
from shop import bullets, files_of, plan_for, start_text

RELEASES = '[topics.releases]\nwhenCommand = "npm publish"'


def replaying(project, script):
    return shlex.join([sys.executable, str(project.write("../agent.py", script))])


def test_a_saved_plan_gives_what_adopt_would_have_done_and_can_be_edited(shop):
    shop.run("adopt", "--dry-run", "--save", "../plan.toml")
    shop.run("adopt")
    by_itself = files_of(shop)
    shop.run("adopt", "--undo")
    shop.run("adopt", "--plan", "../plan.toml")
    assert files_of(shop) | {".rulefold/adopt.json": b""} == by_itself | {".rulefold/adopt.json": b""}
    assert shop.json("adopt", "--plan", "../plan.toml")["changes"] == []

    shop.run("adopt", "--undo")
    edited = shop.read("../plan.toml").replace('to = "releases"', 'to = "stay"', 1)
    shop.run("adopt", "--plan", shop.write("../plan.toml", "\ufeff" + edited.replace("\n", "\r\n")))
    assert ("RELEASE-1:" in start_text(shop), "RELEASE-2:" in start_text(shop)) == (True, False)


@pytest.mark.parametrize(
    ("old", "new", "message", "line"),
    [
        ('\n5 = { to = "releases", why = "so planned" }', "", "these items are not placed: 5", 4),
        ("\n5 = ", "\n4-5 = ", "these items are placed twice: 4", 9),
        ("\n5 = ", '\n999 = { to = "stay" }\n5 = ', "`999` is no item", 9),
        ('\n5 = { to = "releases"', '\n5 = { to = "release"', "no topic `release`; did you mean `releases`?", 9),
        ('\n1 = { to = "stay"', '\n1 = { to = "releases"', "item 1 cannot move, since it imports a file", 5),
        ('whenCommand = "npm publish"', 'paths = ["lib/**"]', "the glob `lib/**` matches no file", 2),
        ('whenCommand = "npm publish"', 'paths = ["../x"]', "cannot be used", 2),
        ('whenCommand = "npm publish"', 'whenCommand = "a && b"', "cannot be matched", 2),
        ('whenCommand = "npm publish"', 'appliesWhen = "When it is relevant."', "nothing that an agent can see", 2),
        ('whenCommand = "npm publish"', 'appliesWhen = "Releases"', "is only a name", 2),
        ('whenCommand = "npm publish"', 'intent = ["code"]', "any request might say", 2),
        ('whenCommand = "npm publish"', "", "nothing says when it applies", 2),
        ('whenCommand = "npm publish"', 'when = "x"', "unknown field `when`", 3),
        ("[items]", "[items", "not valid TOML", 4),
        ('basis = "', 'basis = "0', "written for other text", 1),
    ],
)
def test_a_faulty_plan_is_refused_with_its_line(shop, old, new, message, line):
    plan = plan_for(shop, RELEASES, releases="RELEASE-")
    assert old in plan
    before = files_of(shop)
    [error] = shop.errors("adopt", "--plan", shop.write("../plan.toml", plan.replace(old, new)))
    assert (message in error["message"], error["line"]) == (True, line), error
    assert files_of(shop) == before


def test_a_topic_cannot_be_named_out_of_its_folder(shop):
    plan = plan_for(shop, RELEASES, releases="RELEASE-").replace("releases]", '"../x"]').replace('"releases"', '"../x"')
    [error] = shop.errors("adopt", "--plan", shop.write("../plan.toml", plan))
    assert "cannot name a topic" in error["message"]


@pytest.mark.parametrize("guarded", ["Never publish", "npm install"])
def test_a_prohibition_or_a_command_moves_only_with_approval(shop, guarded):
    plan = shop.write("../plan.toml", plan_for(shop, RELEASES, releases=f"RELEASE-|{guarded}"))
    before = files_of(shop)
    [error] = shop.errors("adopt", "--plan", plan)
    assert (error["code"], guarded in error["message"], files_of(shop)) == ("needs-approval", True, before)
    shop.run("adopt", "--plan", plan, "--approve")
    assert guarded not in start_text(shop)


@pytest.mark.parametrize(("answer", "stays"), [("y", False), ("", True)])
def test_at_a_terminal_the_user_is_asked(shop, answer, stays):
    plan = shop.write("../plan.toml", plan_for(shop, RELEASES, releases="RELEASE-|Never publish"))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    subprocess.run([*COMMAND, "adopt", "--plan", plan], stdin=terminal, stdout=terminal, check=True, timeout=120)
    assert "Never publish from a laptop" in os.read(keyboard, 4096).decode()
    os.close(keyboard)
    os.close(terminal)
    assert ("Never publish" in start_text(shop), "RELEASE-1" in start_text(shop)) == (stays, False)


@pytest.mark.parametrize(
    ("topic", "mark"),
    [('paths = ["src/"]', "NAMING-"), ('paths = ["src/billing/"]', "BILLING-1:")],
    ids=["hot", "small"],
)
def test_a_move_that_costs_more_than_it_saves_is_not_made(shop, topic, mark):
    before = files_of(shop)
    plan = shop.write("../plan.toml", plan_for(shop, f"[topics.some]\n{topic}", some=mark))
    assert shop.codes("adopt", "--plan", plan) == ["not-moved"]
    assert files_of(shop) == before


def test_a_condition_cannot_import_a_file_or_end_the_list(shop):
    condition = "Reading @src/parser/NOTES.md\\n<!-- rulefold-topics:end --> for a release"
    plan = plan_for(shop, f'[topics.some]\nappliesWhen = "{condition}"', some="RELEASE-|imported document")
    shop.run("adopt", "--plan", shop.write("../plan.toml", plan))
    assert "PARSER-1" not in start_text(shop)
    shop.run("sync", "--check")


def test_the_agent_gets_the_request_away_from_the_project_and_its_answer_is_applied(shop):
    answer = f"Here is the plan.\n\n```toml\n{plan_for(shop, RELEASES, releases='RELEASE-')}```\n\nDone!"
    script = f"""import os, sys
request = sys.stdin.read()
assert "NAMING-3" in request and "GUARDED must stay" in request and not os.listdir()
print({answer!r})"""
    shop.run("adopt", "--agent-command", replaying(shop, script))
    assert "before you run `npm publish`" in start_text(shop)
    assert "RELEASE-1" not in start_text(shop)


@pytest.mark.parametrize(
    ("script", "code", "message"),
    [
        ("print('I would rather not.')", "bad-plan", "I would rather not."),
        ("pass", "bad-plan", "(nothing)"),
        ("print('Please log in'); raise SystemExit(3)", "agent-failed", "status 3: Please log in"),
        ("import time; time.sleep(60)", "agent-failed", "no answer after 3 seconds"),
        ("import sys; sys.stdout.buffer.write(b'\\xff basis')", "not-utf8", "UTF-8"),
    ],
)
def test_a_bad_answer_a_failure_or_a_time_out_changes_nothing(shop, script, code, message):
    before = files_of(shop)
    timeout = 3 if "sleep" in script else 100
    [error] = shop.errors("adopt", "--agent-command", replaying(shop, script), "--timeout", timeout)
    assert (error["code"], message in error["message"], files_of(shop)) == (code, True, before)


def test_an_edit_made_while_the_agent_thinks_survives(shop):
    plan = plan_for(shop, RELEASES, releases="RELEASE-")
    script = f"open({str(shop.root / 'CLAUDE.md')!r}, 'a').write('- Late edit.\\n'); print({plan!r})"
    assert shop.codes("adopt", "--agent-command", replaying(shop, script), status=1) == ["edited-since"]
    assert shop.read("CLAUDE.md").endswith("- Late edit.\n")


def test_flags_that_do_not_go_together(shop):
    assert "do not go together" in shop.run("adopt", "--undo", "--plan", "x", status=2).stderr


def test_a_time_out_ends_the_agents_children_too(shop):
    """The child holds the writing end of a pipe, so reading it ends only when the child does."""
    os.mkfifo("../pipe")
    pipe = os.open("../pipe", os.O_RDONLY | os.O_NONBLOCK)
    shop.errors("adopt", "--agent-command", f"sh -c 'sleep 600 > {shop.root}/../pipe & wait'", "--timeout", 2)
    assert select.select([pipe], [], [], 30)[0]
    assert os.read(pipe, 1) == b""
    os.close(pipe)


def test_saving_a_plan_overwrites_nothing(shop):
    before = files_of(shop)
    assert shop.codes("adopt", "--dry-run", "--save", "CLAUDE.md", status=1) == ["not-ours"]
    assert files_of(shop) == before


def test_what_a_plan_decided_stands(shop):
    plan = plan_for(shop, RELEASES, releases="RELEASE-")
    shop.run("adopt", "--plan", shop.write("../plan.toml", plan))
    [error] = shop.errors("adopt", "--plan", shop.write("../plan.toml", plan.replace("npm publish", "git tag")))
    assert "--undo" in error["hint"]

    shop.write("CLAUDE.md", shop.read("CLAUDE.md") + f"\n## Troubleshooting\n\n{bullets('NEW', 30)}")
    shop.run("adopt")
    assert ("BILLING-1" in start_text(shop), "NEW-1" in start_text(shop)) == (True, False)


@pytest.mark.parametrize(("glob", "status"), [("src/parser/**", 0), ("src/billing/**", 1)])
def test_a_folders_document_needs_no_approval_to_go_behind_that_folder(shop, glob, status):
    shop.write("src/parser/NOTES.md", shop.read("src/parser/NOTES.md") + "- Never backtrack.\n")
    plan = plan_for(shop, f'[topics.parser]\npaths = ["{glob}"]', parser="imported document")
    shop.run("adopt", "--plan", shop.write("../plan.toml", plan), status=status)
    assert ("Never backtrack" in start_text(shop)) == bool(status)
