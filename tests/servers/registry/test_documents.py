import os
import subprocess

import pytest
from helpers import COMMAND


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
    versions = cli("read", "history", "notes/a.md")["versions"]
    assert [version["deleted"] for version in versions] == [False, False, True, False]


@pytest.mark.parametrize(
    "path", ["a", "notes/", "notes/.git/a", "notes/a%5Cb", "notes/a%00", "notes/%2E%2E/a", "notes/" + "a" * 400]
)
def test_bad_paths_are_refused(team, path):
    team.call("propose", "PUT", f"/docs/{path}", {"text": "Text.", "base": 0}, 422)


def test_put_reads_its_file_from_the_working_folder(project, cli, monkeypatch):
    project.write("note.md", "In the root.")
    project.write("src/note.md", "In the subfolder.")
    monkeypatch.chdir("src")
    cli("propose", "put", "notes/a.md", "note.md", "--base", 0)
    assert cli("read", "get", "notes/a.md")["document"]["text"] == "In the subfolder."


@pytest.mark.parametrize(
    "content",
    ["10\u00a0ms 👩\u200d💻\n", "\ufeffOne\r\nTwo", "\x1b[31mRed\u202e\n\n", "", b"\x89PNG\r\n\0\xff"],
    ids=["joined", "windows", "controls", "empty", "binary"],
)
def test_get_into_a_file_gives_the_same_bytes(project, team, cli, content):
    team.publish({"a/rules/a.md": "A.", "a/assets/file": content})
    cli("read", "proposals")
    with open("saved", "wb") as saved:
        command = [*COMMAND, "registry", "get", "skills/a/assets/file"]
        subprocess.run(command, stdout=saved, env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}, check=True)
    assert project.tree()["saved"] == team.rules()["a/assets/file"]


def test_a_terminal_gets_escapes_only_for_what_would_steer_it(team, cli):
    team.call("propose", "PUT", "/docs/notes/a", {"text": "10\u00a0ms 👩\u200d💻 \x1b[2J", "base": 0}, 200)
    cli("read", "proposals")
    screen, terminal = os.openpty()
    subprocess.run([*COMMAND, "registry", "get", "notes/a"], stdout=terminal, check=True)
    assert os.read(screen, 1000).decode().rstrip() == "10\u00a0ms 👩\u200d💻 \\x1b[2J"
    os.close(screen)
    os.close(terminal)
