import pytest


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
