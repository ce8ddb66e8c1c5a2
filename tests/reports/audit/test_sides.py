"""What OLD and NEW name: where one side is missing, and from a subfolder."""

import shutil

import pytest
from helpers import commit, git

RULE = "Close each file. Wait 30 seconds."
EDITED = "Close each file. Wait 60 seconds."
NOTHING = {"ok": True, "diagnostics": [], "findings": [], "rewritten": [], "accepted": []}


def kinds(project, *arguments):
    return [found["kind"] for found in project.json("audit", *arguments, status=1)["findings"]]


@pytest.fixture
def edited(project):
    """A repository in which a rule and `pkg/a/NOTES.md` have each changed a number since the last commit."""
    project.rule("web/io", RULE)
    project.write("pkg/a/NOTES.md", RULE)
    commit()
    git("branch", "base")
    project.rule("web/io", EDITED)
    project.write("pkg/a/NOTES.md", EDITED)
    return project


@pytest.mark.parametrize("sources", ["skills", "docs/agents/rules"])
def test_sources_that_the_base_does_not_have_lost_nothing(project, sources):
    project.write("README.md", "A shop.\n")
    commit()
    project.write("rulefold.toml", f'skills = "{sources}"\n')
    project.write(f"{sources}/web/rules/io.md", RULE)
    commit()
    assert f"There is nothing in HEAD~1:{sources} to lose." in project.run("audit", "HEAD~1").stdout
    assert project.json("audit", "HEAD~1", "--strict") == NOTHING
    assert project.json("audit", f"HEAD~1:{sources}") == NOTHING


def test_a_new_file_or_skill_lost_nothing(edited):
    edited.write("CLAUDE.md", RULE)
    edited.rule("db/keys", RULE)
    for arguments in (["HEAD", "CLAUDE.md"], ["HEAD:CLAUDE.md"], ["HEAD", "--skills", "skills/db"]):
        assert edited.json("audit", *arguments) == NOTHING


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["HEAD~1"], "git-failed"),
        (["no-such-revision:skills"], "git-failed"),
        (["HEAD:misspelt"], "io-error"),
        (["HEAD:misspelt", "skills"], "no-sources"),
        (["HEAD", "misspelt"], "io-error"),
        (["HEAD:skills", "misspelt"], "io-error"),
        (["skills", "misspelt"], "io-error"),
    ],
)
def test_a_name_that_leads_nowhere_is_an_error(edited, arguments, code):
    assert edited.codes("audit", *arguments, status=1) == [code]


def test_a_symlink_in_the_base_is_not_taken_for_a_new_file(project):
    project.write("AGENTS.md", RULE)
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    commit()
    project.write("AGENTS.md", EDITED)
    assert project.codes("audit", "HEAD", "CLAUDE.md", status=1) == ["no-sources"]


def test_deleted_sources_are_findings(edited, monkeypatch):
    shutil.rmtree("skills")
    (edited.root / "pkg/a/NOTES.md").unlink()
    assert kinds(edited, "HEAD") == kinds(edited, "HEAD:skills") == ["lost-rule"]
    assert kinds(edited, "HEAD", "pkg/a/NOTES.md") == ["lost-rule"]
    monkeypatch.chdir("pkg/a")
    assert kinds(edited, "HEAD") == kinds(edited, "HEAD:NOTES.md") == ["lost-rule"]


@pytest.mark.parametrize("folder", ["pkg/a", "skills", "skills/web/rules"])
def test_a_revision_gives_the_same_answer_in_any_subfolder(edited, monkeypatch, folder):
    from_root = edited.json("audit", "HEAD", status=1)
    assert [found["new"]["file"] for found in from_root["findings"]] == ["skills/web/rules/io.md"]
    monkeypatch.chdir(folder)
    assert edited.json("audit", "HEAD", status=1) == from_root


@pytest.mark.parametrize("namesake", ["base", "base/notes.md", "pkg/a/base", "pkg/a/base/notes.md"])
def test_a_path_that_is_named_like_the_revision_does_not_hide_it(edited, monkeypatch, namesake):
    expected = edited.json("audit", "base", status=1)
    edited.write(namesake, "Pin dependencies.")
    assert edited.json("audit", "base", status=1) == expected
    monkeypatch.chdir("pkg/a")
    assert edited.json("audit", "base", status=1) == expected


def test_beside_a_new_side_a_namesake_is_meant_only_if_the_two_can_be_compared(edited, monkeypatch):
    def old_file(*arguments):
        return edited.json("audit", *arguments, status=1)["findings"][0]["old"]["file"]

    edited.write("pkg/a/base/App.java", "class App {}")
    monkeypatch.chdir("pkg/a")
    assert old_file("base", "../../skills") == "base:skills/web/rules/io.md"
    edited.write("pkg/a/base/notes.md", "Pin dependencies.")
    assert old_file("base", "NOTES.md") == "base:pkg/a/NOTES.md"
    assert old_file("base", "../../skills") == old_file("./base") == "pkg/a/base/notes.md"


def test_typed_paths_are_read_from_the_working_folder(edited, monkeypatch):
    edited.write("NOTES.md", "Pin dependencies.")
    edited.write("pkg/a/old.md", RULE)
    monkeypatch.chdir("pkg/a")
    for arguments in (["old.md", "NOTES.md"], ["HEAD", "NOTES.md"], ["HEAD:NOTES.md"], ["HEAD:./NOTES.md", "NOTES.md"]):
        [found] = edited.json("audit", *arguments, status=1)["findings"]
        assert (found["kind"], found["new"]["file"]) == ("changed-number", "pkg/a/NOTES.md")
    assert kinds(edited, "HEAD:../../skills") == ["changed-number"]


def test_acceptances_go_to_the_root_unless_a_file_is_typed(edited, monkeypatch):
    monkeypatch.chdir("pkg/a")
    edited.run("audit", "HEAD", "--accept", "all", "--reason", "Slow hosts", "--accepted", "ours.toml")
    assert "Slow hosts" in edited.read("pkg/a/ours.toml")
    edited.run("audit", "HEAD", status=1)
    edited.run("audit", "HEAD", "--accept", "all", "--reason", "Slow disks")
    assert "Slow disks" in edited.read("audit-accepted.toml")


def test_files_are_audited_without_git(project, monkeypatch):
    project.write("old/web/rules/io.md", f"---\ntitle: io\n---\n\n{RULE}\n")
    project.rule("web/io", EDITED)
    monkeypatch.setenv("PATH", "")
    assert kinds(project, "old") == ["changed-number"]


def test_sources_that_moved_are_compared_with_where_they_were(project):
    project.rule("web/kept", "Name things well.")
    project.rule("web/gone", "Never log a password.")
    commit()
    (project.root / "skills").rename(project.root / "handbook")
    project.write("rulefold.toml", 'skills = "handbook"')
    assert project.codes("audit", "HEAD") == []
    (project.root / "handbook/web/rules/gone.md").unlink()
    assert project.codes("audit", "HEAD", status=1) == ["lost-rule"]
