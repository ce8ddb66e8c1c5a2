"""`history import`: what it finds, keeps, skips and never doubles."""

import json
import shutil
import sqlite3
import stat
import subprocess

import pytest
from conversations import archive, found, home, said, steps_in, talk, written_by_rulefold
from helpers import COMMAND, commit, git
from transcripts import CLIENTS, LINES, Conversation, write_lines

from rulefold.base import limits

each_client = pytest.mark.parametrize("agent", CLIENTS)
WORK = [
    {"person": "Add a retry."},
    {"hook": "INJECTED"},
    {"command": "npm test", "output": "TOOLOUTPUT"},
    {"edit": "src/a.ts", "old": "once()", "new": "retry()"},
    {"agent": "It retries now."},
]
KEPT = [("person", "Add a retry."), ("command", "npm test"), ("edit", "src/a.ts"), ("agent", "It retries now.")]


def imported(project, *arguments):
    return project.json("history", "import", *arguments)


@each_client
def test_what_was_said_and_touched_is_kept_and_nothing_else(project, agent):
    talk(project, "one", WORK, agent)
    assert not archive().exists()
    assert imported(project)["turns"] == 2
    assert steps_in(project, "one") == KEPT
    assert not any(word in written_by_rulefold().lower() for word in (b"injected", b"tooloutput"))
    assert [stat.S_IMODE(path.stat().st_mode) for path in (archive(), archive().parent)] == [0o600, 0o700]


def test_no_other_command_reads_transcripts_or_makes_an_archive(project):
    project.rule("web/a")
    talk(project, "one", WORK)
    assert project.json("stats")["history"] is None
    assert project.codes("history", "search", "retry", status=1) == ["no-history"]
    assert not archive().exists()


@each_client
def test_an_import_reads_only_what_is_new(project, agent):
    file = talk(project, "one", WORK, agent)
    file.write_bytes(file.read_bytes() + b"damaged\n")
    assert imported(project)["skipped"]["damaged"] == 1
    assert project.run("history", "import").stdout == "Nothing new.\n"

    earlier = len(list(LINES[agent](Conversation("one", project.root, WORK))))
    longer = list(LINES[agent](Conversation("one", project.root, [*WORK, *said("Add a retry.", "Again?")])))
    with open(file, "a") as opened:
        opened.writelines(json.dumps(line) + "\n" for line in longer[earlier:])
    again = imported(project)
    assert (again["turns"], again["skipped"]["damaged"]) == (2, 0)
    assert steps_in(project, "one") == [*KEPT, ("person", "Add a retry."), ("agent", "Again?")]


@each_client
def test_a_file_that_was_rewritten_moved_or_deleted_adds_and_loses_nothing(project, agent):
    file = talk(project, "one", WORK, agent)
    imported(project)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert imported(project)["turns"] == 0
    copy = shutil.move(file, home() / "copy.jsonl")
    assert imported(project, copy)["transcripts"] == 1
    assert steps_in(project, "one") == KEPT


@each_client
def test_a_file_as_an_editor_saves_it_gives_the_same(project, agent):
    file = talk(project, "one", WORK, agent)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    assert not any(imported(project)["skipped"].values())
    assert steps_in(project, "one") == KEPT


@each_client
def test_bad_lines_are_skipped_and_counted_and_a_torn_one_is_read_once_it_is_whole(project, agent, monkeypatch):
    monkeypatch.setattr(limits, "TRANSCRIPT_LINE_BYTES", 50_000)
    file = talk(project, "one", said("First.", "Second.", "Third.", "Last."), agent)
    *lines, last = [line for line in file.read_bytes().splitlines(keepends=True) if b"$set" not in line]
    bad = [b'{"type": "hologram", "payload": {}}\n', b"[" * 40_000 + b"\n", b"\xff\x00\n", b"x" * 3_000_000 + b"\n"]
    file.write_bytes(b"".join([*lines[:-1], *bad, lines[-1], last[:30]]))
    first = imported(project)
    assert (first["turns"], first["skipped"]) == (3, {"torn": 1, "damaged": 2, "huge": 1, "unknown": 1})

    with open(file, "ab") as opened:
        opened.write(last[30:])
    assert imported(project)["turns"] == 1
    assert [text for _, text in steps_in(project, "one")] == ["First.", "Second.", "Third.", "Last."]


def test_a_very_long_turn_is_cut_and_half_a_surrogate_pair_does_no_harm(project):
    file = talk(project, "one", said("word " * 20_000, "PLACE stays"))
    file.write_text(file.read_text().replace("PLACE", "\\ud83d"))
    assert imported(project)["shortened"] == 1
    [(_, long), (_, short)] = steps_in(project, "one")
    assert (len(long) < limits.STEP_CHARS + 10, long[-3:], short) == (True, "[…]", "? stays")


def test_a_fork_adds_only_its_own_turns(project):
    parent = talk(project, "parent", said("Shared question.", "Shared answer."))
    imported(project)
    fork = talk(project, "fork", said("Own question."), day=1)
    fork.write_text(parent.read_text().replace('"sessionId": "parent"', '"sessionId": "fork"') + fork.read_text())
    assert imported(project)["turns"] == 1
    assert (len(found(project, "shared")), len(steps_in(project, "fork"))) == (2, 3)


def test_an_older_codex_fork_copies_its_parent_without_ids_and_with_new_times(project):
    parent = talk(project, "parent", said("Yes.", "Done.", "Yes."), "codex")
    imported(project)
    fork = talk(project, "fork", said("Yes."), "codex", day=1)
    header, own = fork.read_text().splitlines(keepends=True)
    fork.write_text(header + parent.read_text().replace("2026-03-02", "2026-03-03") + own)
    assert imported(project)["turns"] == 1
    assert len(steps_in(project, "parent")) == 3


def test_an_older_gemini_transcript_is_one_document(project):
    header, *lines = LINES["gemini"](Conversation("one", project.root, WORK))
    document = {**header, "messages": [line for line in lines if "id" in line]}
    file = home() / ".gemini/tmp/0123/chats/session-one.json"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps(document, indent=2))
    imported(project)
    talk(project, "one", WORK, "gemini")  # as the client converts it on a resume
    assert imported(project)["turns"] == 0
    assert steps_in(project, "one") == KEPT


REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nNot there."


@pytest.mark.parametrize(
    ("row", "kept"),
    [
        ({"message": {"content": "Fix it.<system-reminder>ADDED</system-reminder>"}}, "Fix it."),
        ({"message": {"content": "<user-prompt-submit-hook>ADDED</user-prompt-submit-hook>\nFix it."}}, "Fix it."),
        ({"message": {"content": "What is a <system-reminder> for?"}}, "What is a <system-reminder> for?"),
        ({"message": {"content": "<command-name>/fix</command-name><command-args>it</command-args>"}}, "/fix it"),
        ({"message": {"content": "<command-name>/clear</command-name><command-args></command-args>"}}, None),
        ({"message": {"content": "<bash-stdout></bash-stdout>ADDED</bash-stdout>"}}, None),
        ({"message": {"content": "PostToolUse:Edit hook feedback: ADDED"}}, None),
        ({"message": {"content": "<a-hook> fails<ide_selection>ADDED</ide_selection>"}}, "<a-hook> fails"),
        ({"message": {"content": "[Request interrupted by user]"}}, None),
        ({"message": {"content": "ADDED"}, "isMeta": True}, None),
        ({"message": {"content": "ADDED"}, "isCompactSummary": True}, None),
        ({"message": {"content": "ADDED"}, "isSidechain": True}, None),
        ({"message": {"content": [{"type": "tool_result", "content": REFUSAL}]}}, "Not there."),
        ({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Wait."}}, "Wait."),
    ],
)
def test_of_claudes_user_records_only_what_the_person_typed_is_kept(project, row, kept):
    file = talk(project, "one", [{"agent": "Hello."}])
    with open(file, "a") as opened:
        print(json.dumps({"type": "user", "uuid": "u", "sessionId": "one", **row}), file=opened)
    imported(project)
    assert steps_in(project, "one")[1:] == ([("person", kept)] if kept else [])


@each_client
def test_a_conversation_belongs_to_its_repository(project, agent, monkeypatch):
    project.write("deep/down/a.txt", "")
    commit()
    beside, gone, other = (project.root.parent / name for name in ("beside", "gone", "project-two"))
    git("worktree", "add", str(beside))
    git("worktree", "add", str(gone))
    shutil.rmtree(gone)
    git("init", str(other))
    git("init", "vendor")
    ours = {"sub": project.root / "deep/down", "beside": beside, "gone": gone}
    for name, folder in {**ours, "other": other, "nested": project.root / "vendor"}.items():
        talk(project, name, [{"person": f"Word from {name}"}, {"edit": "b.ts", "new": "b"}], agent, folder=folder)

    assert imported(project)["otherProjects"] == 2
    assert b"project-two" not in written_by_rulefold()
    assert [steps_in(project, name)[1][1] for name in ours] == ["deep/down/b.ts", "b.ts", "b.ts"]
    monkeypatch.chdir(other)
    imported(project)
    assert found(project, "word") == ["Word from other"]
    monkeypatch.chdir(beside / "deep")
    assert sorted(found(project, "word")) == ["Word from beside", "Word from gone", "Word from sub"]
    assert len(found(project, "word", "--all-projects")) == 4


def test_a_home_in_git_does_not_join_the_projects_in_it(project, monkeypatch):
    git("init", str(home()))
    for name in ("one", "two"):
        (home() / name).mkdir()
        talk(project, name, said(f"Word from {name}"), folder=home() / name)
    monkeypatch.chdir(home() / "one")
    imported(project)
    assert found(project, "word") == ["Word from one"]


def test_a_project_that_has_moved_takes_its_history_along(project, monkeypatch):
    git("init")
    talk(project, "archived", said("Word one"))
    imported(project)
    talk(project, "later", said("Word two"))
    moved = project.root.rename(project.root.parent / "moved")
    monkeypatch.chdir(moved)
    assert f"gone, such as {project.root}" in project.run("history", "import").stdout
    assert found(project, "word") == []
    assert imported(project, "--was", project.root)["turns"] == 1
    assert sorted(found(project, "word")) == ["Word one", "Word two"]


def test_a_conversation_that_goes_on_under_the_projects_new_name_stays_one(project, monkeypatch):
    talk(project, "one", said("Word one"))
    imported(project)
    moved = project.root.rename(project.root.parent / "moved")
    monkeypatch.chdir(moved)
    talk(project, "one", said("Word two"), day=1, folder=moved)
    imported(project)
    imported(project, "--was", project.root)
    assert steps_in(project, "one") == [("person", "Word one"), ("person", "Word two")]
    git("init", "..")
    imported(project)
    assert len(found(project, "word")) == 2


def test_a_living_project_and_a_folder_of_projects_are_not_taken_for_this_one(project, monkeypatch):
    git("init")
    git("init", "../other")
    for folder in ("../other", "..", "/"):
        assert project.codes("history", "import", "--was", folder, status=1) == ["not-this-project"]

    code = project.root.parent / "code"
    (code / "app/src").mkdir(parents=True)
    (code / "app/rulefold.toml").touch()
    talk(project, "one", WORK, folder=code / "app/src")
    for folder, turns in ((code, 0), (code / "app", 2)):
        monkeypatch.chdir(folder)
        assert imported(project)["turns"] == turns


def test_a_path_is_read_from_the_working_folder(project, monkeypatch):
    git("init")
    for agent in CLIENTS:
        conversation = Conversation(agent, project.root, said(f"Word to {agent}"))
        write_lines(project.root / f"sub/saved/{agent}.jsonl", LINES[agent](conversation))
    project.write("sub/saved/data.jsonl", '{"a": 1}\n')
    monkeypatch.chdir("sub")
    assert "Left out 1 file" in project.run("history", "import", "saved").stdout
    assert len(found(project, "word")) == 3
    for wrong in ("saved/data.jsonl", "missing"):
        assert project.codes("history", "import", wrong, status=1) == ["no-transcripts"]


@pytest.mark.parametrize(
    ("agent", "variable", "below"),
    [("claude", "CLAUDE_CONFIG_DIR", ".claude"), ("codex", "CODEX_HOME", ".codex"), ("gemini", "GEMINI_CLI_HOME", "")],
)
def test_the_clients_variables_move_their_folders(project, monkeypatch, agent, variable, below):
    talk(project, "one", WORK, agent)
    elsewhere = shutil.move(home(), project.root.parent / "else[where]")
    assert "No transcripts" in project.run("history", "import").stdout
    monkeypatch.setenv(variable, str(elsewhere / below))
    assert imported(project)["turns"] == 2


def test_imports_at_once_store_each_turn_once(project):
    for number in range(30):
        talk(project, f"talk{number}", said(*["Word"] * 20))
    command = [*COMMAND, "history", "import", "--format", "json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert sum(json.loads(run.communicate()[0])["turns"] for run in runs) == 600
    assert len(found(project, "word", "--limit", 1000)) == 600


def test_a_damaged_or_newer_archive_is_named_and_left_alone(project):
    project.rule("web/a")
    talk(project, "one", WORK)
    imported(project)
    with sqlite3.connect(archive()) as connection:
        connection.execute("PRAGMA user_version = 2")
    connection.close()
    assert "newer" in project.errors("history", "import")[0]["message"]

    archive().write_bytes(b"no database" * 100)
    assert project.codes("history", "import", status=1) == project.codes("stats") == ["bad-archive"]
    assert archive().read_bytes() == b"no database" * 100
