"""Reading stays inside the sources and within the stated limits."""

import os

import pytest

from rulefold.base import limits


def codes(project, *flags):
    return [error["code"] for error in project.errors("build", *flags)]


@pytest.mark.parametrize("skills", ["skills", "skills/web"])
def test_skills_names_a_folder_of_skills_or_one(project, skills):
    project.rule("web/names")
    assert "web/rules/names.md" in project.json("build", "--skills", skills)["written"]


def test_an_output_folder_inside_the_sources_is_not_input(project):
    project.rule("web/names")
    project.run("build", "--out", "skills/out")
    project.run("check-generated", "--out", "skills/out")


def test_missing_or_empty_sources(project):
    assert codes(project) == ["no-sources"]
    (project.root / "skills").mkdir()
    assert codes(project) == ["no-sources"]


def test_clutter_and_pipes_are_not_read(project):
    project.rule("web/names")
    for path in ("rules/._names.md", "rules/node_modules/x.md", "Icon\r"):
        project.write(f"skills/web/{path}", b"\xff")
    os.mkfifo("skills/web/rules/pipe.md")
    assert "Built 1 rule " in project.run("build").stdout


@pytest.mark.parametrize(
    ("link", "target"),
    [("web/rules/leak.md", "private/secret.md"), ("web/rules/more", "private"), ("other", "private")],
)
def test_a_symlink_out_of_the_sources_is_refused(project, link, target):
    project.rule("web/names")
    project.write("private/secret.md", "Private text.")
    (project.root / "skills" / link).symlink_to(project.root / target)
    assert [(error["code"], error["file"]) for error in project.errors("build")] == [
        ("outside-sources", f"skills/{link}")
    ]


def test_symlinks_inside_the_sources_are_followed_but_not_in_circles(project):
    project.rule("web/names")
    project.rule("sql/joins")
    os.symlink("../../web/rules/names.md", "skills/sql/rules/names.md")
    os.symlink("..", "skills/web/rules/up")
    assert "Built 3 rules " in project.run("build").stdout


@pytest.mark.parametrize("target", ["nowhere.md", "link.md"])
def test_a_symlink_that_leads_nowhere(project, target):
    project.rule("web/names")
    os.symlink(target, "skills/web/rules/link.md")
    assert codes(project) == ["broken-symlink"]


@pytest.mark.parametrize(
    ("name", "code"),
    [("a\\..\\..\\up", "bad-name"), ("a\nb", "bad-name"), ("C:up", "bad-id"), ("1-..", "bad-id")],
)
def test_an_id_cannot_be_a_path(project, name, code):
    project.rule("web/names")
    project.write(f"skills/web/rules/{name}.md", "Text.")
    assert codes(project) == [code]


def test_an_id_in_a_handbook_cannot_be_a_path(project):
    rules = "".join(f'## Rule {n} <a id="../../../up{n}"></a>\n\nDo thing {n}.\n\n' for n in range(3))
    project.write("skills/web/HANDBOOK.md", f"# Web\n\n{rules}")
    project.run("build")
    assert sorted(os.listdir()) == ["build", "skills"]
    assert sorted(os.listdir("build")) == ["manifest.json", "web"]
    assert len(os.listdir("build/web/rules")) == 3


def test_a_screenshot_as_macos_names_it(project):
    project.write("skills/web/assets/Cafe\u0301 9.41\u202fAM.png", b"\x89PNG\0")
    project.rule("web/names", "Like ![this](../assets/Cafe%CC%81%209.41%E2%80%AFAM.png).")
    assert "web/assets/Café 9.41\u202fAM.png" in project.json("build")["written"]


def test_two_names_that_differ_only_in_unicode_form(project):
    project.rule("web/caf\u00e9")
    project.rule("web/cafe\u0301")
    if len(os.listdir("skills/web/rules")) == 1:
        pytest.skip("this file system takes them for one")
    assert codes(project) == ["bad-name"]


ALIAS_BOMB = "k0: &k0 [x, x, x]\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}*k{n}]\n" for n in range(14))
PAST_A_LIMIT = {
    "rule": ("rules/big.md", "x" * (limits.RULE_BYTES + 1), "too-large"),
    "file": ("big.bin", "x" * (limits.FILE_BYTES + 1), "too-large"),
    "id": (f"rules/{'x' * (limits.ID_BYTES + 1)}.md", "Text.", "bad-id"),
    "folders": ("d/" * limits.FOLDER_DEPTH + "x.txt", "Text.", "too-deep"),
    "frontmatter": ("rules/big.md", f"---\ntitle: {'x' * limits.FRONTMATTER_CHARS}\n---\n", "too-large"),
    "aliases": ("rules/big.md", f"---\n{ALIAS_BOMB}---\n", "too-large"),
    "yaml nesting": ("rules/big.md", f"---\nextra: {'[' * 5000}{']' * 5000}\n---\n", "too-deep"),
    "markdown nesting": ("rules/big.md", ">" * 5000 + " Text.", "too-deep"),
    "json nesting": ("metadata.json", "[" * 200_000, "bad-json"),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(project, limit):
    path, text, code = PAST_A_LIMIT[limit]
    project.rule("web/names")
    project.write(f"skills/web/{path}", text)
    assert codes(project) == [code]
    assert not (project.root / "build").exists()


def test_the_limits_on_all_sources_together(project, monkeypatch):
    total = sum(project.rule(f"web/rule{n}").stat().st_size for n in range(5))
    for name, enough in (("SOURCE_FILES", 5), ("SOURCE_BYTES", total)):
        monkeypatch.setattr(limits, name, enough - 1)
        assert codes(project) == ["too-large"]
        monkeypatch.setattr(limits, name, enough)
        project.run("build")


def test_symlinks_cannot_multiply_folders_without_end(project, monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_FILES", 200)
    project.rule("web/names")
    for level in range(25):
        os.mkdir(f"skills/web/d{level}")
    for level in range(24):
        for name in "ab":
            os.symlink(f"../d{level + 1}", f"skills/web/d{level}/{name}")
    assert codes(project) == ["too-deep"]
