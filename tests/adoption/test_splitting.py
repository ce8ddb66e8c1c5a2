import json

import pytest
from helpers import REPOSITORY

GUIDE = """# Guide

Welcome.

## Contents

- [Files](#files)

## Files

### Close handles

Close it. See [flushing](#버퍼-비우기) and the [spec][s].

![flow](flow.png)

[back to top](#guide)

### 버퍼 비우기

Flush it.

## License

MIT.

[s]: https://example.com/spec
"""


def test_a_handbook_becomes_editable_rules(project):
    project.write("docs/guide.md", GUIDE)
    project.write("docs/flow.png", b"\x89PNG")
    result = project.json("split", "docs/guide.md", "--to", "skills/io")
    assert result["rules"] == ["close-handles", "버퍼-비우기"]
    assert result["reviewCandidates"] == {"close-handles": ["버퍼-비우기"]}
    assert {item["reason"] for item in result["dropped"]} == {"table of contents", "back to top"}
    assert sum(result["blocks"].values()) == 14
    rule = project.read("skills/io/rules/001-close-handles.md")
    assert "# reviewWith: 버퍼-비우기" in rule
    assert "[s]: https://example.com/spec" in rule
    assert project.codes("build") == []
    assert "MIT." in project.read("build/io/NOTES.md")
    assert project.tree("build/io")["flow.png"] == b"\x89PNG"


def test_the_level_can_be_chosen(project):
    project.write("guide.md", GUIDE)
    assert project.json("split", "guide.md", "--to", "io", "--level", "2")["rules"] == ["files"]


def test_an_edited_rule_is_not_overwritten(project):
    project.write("guide.md", GUIDE)
    project.run("split", "guide.md", "--to", "io")
    project.run("split", "guide.md", "--to", "io")
    project.write("io/rules/001-close-handles.md", "Mine.")
    assert project.errors("split", "guide.md", "--to", "io")[0]["code"] == "not-ours"
    assert project.read("io/rules/001-close-handles.md") == "Mine."


@pytest.mark.parametrize("name", ["audit", "css", "react", "typescript"])
def test_a_generated_handbook_gives_back_its_rules_and_edges(project, name):
    for skill in (REPOSITORY / "build").glob("*/"):
        project.run("split", skill / "HANDBOOK.md", "--to", f"skills/{skill.name}")
    project.run("build")
    built = REPOSITORY / "build" / name
    expected = json.loads((built / "routing.json").read_bytes())["rules"]
    for rule in expected:  # a handbook holds no patterns, and `split` warns of that
        rule.pop("whenCode", None)
        rule.pop("violatedBy", None)
    assert json.loads(project.read(f"build/{name}/routing.json"))["rules"] == expected
    assert project.tree(f"build/{name}/rules") == {file.name: file.read_bytes() for file in built.glob("rules/*")}


def test_paths_are_read_from_the_working_folder(project, monkeypatch):
    project.write("rulefold.toml", "")
    project.write("docs/guide.md", GUIDE)
    project.write("docs/flow.png", b"\x89PNG")
    monkeypatch.chdir("docs")
    project.run("split", "guide.md", "--to", "io")
    assert {"flow.png", "rules/001-close-handles.md"} <= project.tree("docs/io").keys()
