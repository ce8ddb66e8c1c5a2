import pytest


def test_index_lists_required_companions_and_names_the_others(web):
    text = web.run("index", "web").stdout
    assert "W2 Fetching data.\n" in text
    assert "T2 Reading input.\n" in text
    assert "`rulefold index css` when: Styles change." in text
    assert "Choosing a colour" not in text


def test_index_leaves_out_rules_for_other_files(web):
    assert web.json("index", "web", "--file", "src/a.ts")["leftOut"] == 1
    assert "1 left out" in web.run("index", "web", "--file", "src/a.ts").stdout
    assert web.json("index", "web", "--file", "src/a.ts", "--file", web.root / "db/A.SQL")["leftOut"] == 0


@pytest.mark.parametrize(
    ("folder", "file", "is_listed"),
    [
        (".", "pkg/a/new.py", True),
        ("pkg/a", "new.py", True),
        ("pkg/a", "pkg/a/new.py", True),
        ("pkg/b", "../a/new.py", True),
        ("pkg/b", "{root}/pkg/a/new.py", True),
        ("pkg/b", "new.py", False),
    ],
)
def test_a_file_is_read_from_the_working_folder(web, monkeypatch, folder, file, is_listed):
    web.rule("web/only-a", appliesWhen="Changing package a.", paths="pkg/a/**")
    web.write("pkg/a/old.py", "")
    web.write("pkg/b/old.py", "")
    monkeypatch.chdir(folder)
    for command in ("index", "suggest"):
        rules = web.json(command, "--file", file.format(root=web.root))["rules"]
        assert ("web/only-a" in [rule["ref"] for rule in rules]) == is_listed


def test_a_rule_without_a_condition_stands_under_its_section(project):
    project.write("skills/web/HANDBOOK.md", "# Web\n\n## Forms\n\n### Labels\n\nUse them.\n\n### Hints\n\nShow them.\n")
    assert "## Forms\nW1 Labels\nW2 Hints\n" in project.run("index").stdout
