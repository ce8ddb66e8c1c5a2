import re
from urllib.parse import unquote

import pytest

PAGES = ("contracts/source.md", "rules/source.md", "HANDBOOK.md")


def build(project):
    """The codes of the warnings."""
    return [found["code"] for found in project.json("build")["diagnostics"] if found["severity"] == "warning"]


def address(project, page):
    """Where the page's link named `it` leads, which must exist."""
    (found,) = re.findall(r"\[it\]\(([^)]*)\)", project.read(f"build/web/{page}"))
    file = (project.root / "build/web" / page).parent / unquote(found.partition("#")[0])
    assert file.exists()
    return found


@pytest.mark.parametrize(
    "link",
    [
        "[it](deeper/01-target.md)",
        "[it](./deeper/01-target.md)",
        "[it](rules/deeper/01-target.md)",
        "[it](Target.md)",
        "[it](../AGENTS.md#target)",
        "[[target|it]]",
    ],
)
def test_a_link_to_a_rule_stays_in_its_layer(project, link):
    project.rule("web/deeper/01-target")
    project.rule("web/source", f"First do what {link} says, always.")
    assert build(project) == []
    assert [address(project, page) for page in PAGES] == ["target.md", "target.md", "#target"]
    assert '<a id="target">' in project.read("build/web/HANDBOOK.md")


@pytest.mark.parametrize(("folder", "name"), [("sql", "sql"), ("Plain_SQL", "plain-sql")])
def test_a_link_to_a_rule_of_another_skill(project, folder, name):
    project.rule(f"{folder}/01-joins")
    project.rule("web/source", f"First do what [it](../../{folder}/rules/01-joins.md) says, always.")
    assert build(project) == []
    assert [address(project, page) for page in PAGES] == [
        f"../../{name}/contracts/joins.md",
        f"../../{name}/rules/joins.md",
        f"../{name}/HANDBOOK.md#joins",
    ]


@pytest.mark.parametrize(
    ("written", "built"), [("target.md#part", "../rules/target.md#part"), ("../SKILL.md#part", "../GUIDE.md#part")]
)
def test_a_link_to_a_heading_leads_to_the_page_that_has_it(project, written, built):
    project.write("skills/web/SKILL.md", "## Part\n\nText.")
    project.rule("web/target", "Text.\n\n## Part\n\nMore.")
    project.rule("web/source", f"First do what [it]({written}) says, always.")
    assert build(project) == []
    assert address(project, "contracts/source.md") == built


def test_linked_files_are_carried_with_what_they_link_to(project):
    image = b"\x89PNG\r\n\0"
    project.write("skills/web/docs/why.md", "![it](a%20b.png), [back](../rules/01-source.md), [again](why.md)")
    project.write("skills/web/docs/a b.png", image)
    project.write("skills/web/docs/unlinked.md", "Text.")
    project.rule("web/01-source", "First do what [it](../docs/why.md) says, always.")
    assert build(project) == []
    assert [address(project, page) for page in PAGES] == ["../docs/why.md", "../docs/why.md", "docs/why.md"]
    assert project.tree("build/web/docs") == {
        "why.md": b"![it](a%20b.png), [back](../rules/source.md), [again](why.md)",
        "a b.png": image,
    }


@pytest.mark.parametrize(
    ("source", "carried"),
    [("NOTES.md", "NOTES.md"), ("rules/_terms.md", "rules/_terms.md"), ("docs/CLAUDE.md", "docs/CLAUDE.linked.md")],
)
def test_a_carried_file_cannot_pass_for_a_layer_or_load_by_its_name(project, source, carried):
    project.write(f"skills/web/{source}", "Text.")
    project.rule("web/source", f"First do what [it](../{source}) says, always.")
    assert build(project) == []
    assert address(project, "rules/source.md") == f"../files/{carried}"


@pytest.mark.parametrize("path", ["../../../private.txt", "..%2F..%2F..%2Fprivate.txt", "../.env", "missing.md"])
def test_a_link_to_no_source_is_kept_and_carries_nothing(project, path):
    project.write("private.txt", "Private text.")
    project.write("skills/web/.env", "Private text.")
    project.rule("web/source", f"First do what [it]({path}) says, always.")
    assert build(project) == ["broken-link"]
    assert f"[it]({path})" in project.read("build/web/rules/source.md")
    assert not any(b"Private text." in data for data in project.tree("build").values())


def test_code_and_web_addresses_are_left_alone(project):
    body = "Write `[a](01-b.md)`, as [the site](https://example.com/01-b.md) does.\n\n```md\n[a](01-b.md)\n```"
    project.rule("web/01-b")
    project.rule("web/source", body)
    assert build(project) == []
    assert all(body in project.read(f"build/web/{page}") for page in PAGES)
