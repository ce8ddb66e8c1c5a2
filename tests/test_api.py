import json
from pathlib import Path

import pytest

import rulefold


def test_the_api(project):
    project.rule("web/fetch", "Abort it.", appliesWhen="Fetching data.")
    assert {found.code for found in rulefold.check_generated()} == {"missing-output"}
    assert rulefold.build(project.root / "skills", "build") == rulefold.check_generated() == ()

    rules = rulefold.Rules()
    assert dict(rules.files) == project.tree("build")
    assert (rules.refs, rules.suggest("fetch")) == (("web/fetch",), ["web/fetch"])
    assert rules.index("web") == project.run("index", "web").stdout
    assert rules.pack("W1") == project.run("pack", "W1", "--receipt", "r.json").stdout
    receipt = json.loads(project.read("r.json"))
    assert rules.verify(receipt, selection_only=True) == () != rules.verify(receipt)
    assert [found.code for found in rulefold.audit_text("Never do it twice.", "Do it twice.")] == ["flipped"]
    with pytest.raises(rulefold.RulefoldError) as raised:
        rules.pack("W2")
    assert isinstance(raised.value.diagnostics[0], rulefold.Diagnostic)


def test_refs_are_plain_text(project):
    project.rule("web/fetch")
    rules = rulefold.Rules()
    assert [type(ref) for ref in (*rules.refs, *rules.suggest("fetch"))] == [str, str]


@pytest.fixture(params=[".", "pkg/a", "handbook/web/rules"])
def folder(request, project, monkeypatch):
    """The working folder, somewhere in a project with settings of its own. No call may leave it."""
    project.write("rulefold.toml", 'skills = "handbook"\nout = "layers"\n[audit.cues]\nnegation = ["nix"]\n')
    project.write("handbook/web/rules/only-a.md", "---\ntitle: Only a\npaths: pkg/a/**\n---\n\nKeep it small.\n")
    project.write("pkg/a/old.py", "")
    monkeypatch.chdir(request.param)
    yield project.root / request.param
    assert Path.cwd() == project.root / request.param


def test_the_same_build_from_any_folder(project, folder):
    assert "layers/web/SKILL.md" in [problem.file for problem in rulefold.check_generated()]
    assert rulefold.build() == rulefold.check_generated() == ()
    assert dict(rulefold.Rules().files) == project.tree("layers")
    project.run("check-generated")


def test_a_folder_that_is_passed_in_is_read_from_the_working_folder(folder):
    rulefold.build(out=".mine")
    assert (folder / ".mine/web/SKILL.md").is_file()


def test_the_same_index_from_any_folder(project, folder):
    rules = rulefold.Rules()
    for file in ("pkg/a/new.py", str(project.root / "pkg/a/new.py")):
        assert "W1 Only a" in rules.index(files=[file])
    assert ("W1 Only a" in rules.index(files=["new.py"])) == (folder.name == "a")


def test_the_same_audit_from_any_folder(folder):
    assert [found.code for found in rulefold.audit_text("Nix do it twice.", "Do it twice.")] == ["flipped"]


@pytest.mark.parametrize("call", [rulefold.Rules, rulefold.build, rulefold.check_generated])
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("handbook/web/rules/broken.md", "---\ntitle: Broken\nrequiresSelected: absent\n---\n\nText.\n"),
        ("rulefold.toml", "nothing = 1\n"),
    ],
)
def test_the_same_error_from_any_folder(project, folder, call, file, text):
    project.write(file, text)
    with pytest.raises(rulefold.RulefoldError) as raised:
        call()
    assert [found.file for found in raised.value.diagnostics] == [file]
