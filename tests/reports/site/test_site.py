"""The site as a whole: its files, its front page and its frame."""

import json
import os
import subprocess

import pytest
from helpers import COMMAND, REPOSITORY, Project

KINDS_OF_PAGE = ("index.html", "rules.html", "graph.html", "react/index.html", "react/rules/state-no-mutation.html")


def test_only_our_own_files_are_replaced(project):
    project.rule("web/a")
    gone = project.rule("web/gone")
    project.write("site/CNAME", "mine")
    project.run("site", "--to", "site")
    gone.unlink()
    project.run("site", "--to", "site")
    assert {"CNAME", "web/rules/a.html"} <= project.tree("site").keys()
    assert "web/rules/gone.html" not in project.tree("site")
    project.write("other/index.html", "mine")
    assert project.errors("site", "--to", "other")[0]["code"] == "not-ours"


def test_from_a_subfolder(project, monkeypatch):
    project.rule("web/a")
    project.run("site", "--to", "site")
    project.write("docs/notes.txt", "mine")
    monkeypatch.chdir("docs")
    project.run("site", "--to", "site")
    assert project.tree("docs/site") == project.tree("site")
    assert project.errors("site", "--to", "../skills/site")[0]["code"] == "bad-folders"


def test_same_bytes_with_another_hash_seed_folder_and_line_ending(shipped):
    moved = Project(shipped.root.parent / "moved")
    for path, content in shipped.tree("skills").items():
        moved.write(f"skills/{path}", content.replace(b"\n", b"\r\n"))
    variables = os.environ | {"PYTHONHASHSEED": "7"}
    subprocess.run([*COMMAND, "site", "--to", "site"], cwd=moved.root, env=variables, check=True, capture_output=True)
    first, again = shipped.tree("site"), moved.tree("site")
    assert [path for path in first.keys() | again.keys() if first.get(path) != again.get(path)] == []


def test_a_source_is_named_as_its_author_knows_it_and_without_the_machines_folders(project):
    project.write("../far-away/web/HANDBOOK.md", "# Web\n\n## Name things\n\nWell.\n\n## Test things\n\nOften.\n")
    project.run("site", "--skills", project.root.parent / "far-away", "--to", "site")
    assert "<code>web/HANDBOOK.md:9</code>" in project.read("site/web/rules/test-things.html")
    assert [path for path, content in project.tree("site").items() if b"far-away" in content] == []


def test_every_link_leads_somewhere_and_old_addresses_still_do(shipped, dead_ends):
    old = [f"index.html#{name}" for name in ("rules", "graph", "layers", "scenarios")]
    old += [f"react/rules/state-no-mutation.html#{name}" for name in ("contract", "full")]
    shipped.write("site/bookmarks.html", "".join(f'<a href="{address}">' for address in old))
    assert dead_ends() == []


@pytest.mark.browser
def test_the_front_page_opens_with_the_saving_that_measure_reports(shipped, visitor):
    summary = json.loads((REPOSITORY / "measurements/report.json").read_bytes())["summary"]
    page = visitor.open("index.html")
    assert f"{summary['oneLoadSaving']:.1f}% fewer" in page.inner_text("h1")
    assert f"{summary['oneLoadSavingAgainstActive']:.1f}% fewer" in page.inner_text("#saving")
    figures = [f"{summary[key]:,.0f}" for key in ("allHandbooks", "largestTokens", "medianTokens")]
    assert page.locator(".chart strong").all_inner_texts() == figures
    assert visitor.sees(".chart")
    assert page.locator(".gates .pass").count() == 4


@pytest.mark.browser
def test_the_front_page_claims_no_saving_that_was_not_measured(project, visitor):
    project.write("skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Ships it.\n---\n\nPress the button.\n")
    project.run("site", "--to", "site")
    assert "nothing is saved" in visitor.open("index.html").inner_text("#saving")
    assert "Press the button." in visitor.open("deploy/index.html").inner_text("main")
    assert visitor.open("rules.html?q=button").inner_text("#shown").startswith("No rule fits")

    project.rule("web/a")
    project.run("site", "--to", "site")
    unmeasured = visitor.open("index.html").inner_text("#saving")
    assert "not measured" in unmeasured and "%" not in unmeasured

    project.write("skills/web/routing-evals.json", [{"id": "all", "selected": ["web/a"]}])
    project.run("site", "--to", "site")
    page = visitor.open("index.html")
    assert "save nothing" in page.inner_text("h1") and "% more" in page.inner_text("#saving")
    assert page.locator(".gates .fail").count() == 2


@pytest.mark.browser
def test_the_sidebar_leads_by_skill_and_section_with_the_keyboard(shipped, visitor):
    page = visitor.open("index.html")
    sidebar = page.get_by_role("navigation", name="Contents")
    for title in ("React", "State"):
        sidebar.get_by_text(title, exact=True).press("Enter")
    sidebar.get_by_role("link", name="Replace Objects").press("Enter")
    page.wait_for_url("**/react/rules/state-no-mutation.html")
    assert sidebar.locator("[aria-current]").inner_text().startswith("R3")

    page.keyboard.press("Tab")
    assert visitor.sees(".skip")
    page.keyboard.press("/")
    page.keyboard.type("stale fetch\n")
    page.wait_for_url("**/rules.html?q=stale+fetch")
    assert visitor.refs("#list")[0] == "react/data-ignore-stale-responses"


@pytest.mark.browser
def test_a_phone_in_dark_mode(shipped, visitor):
    visitor.use_a_phone()
    visitor.page.emulate_media(color_scheme="dark")
    for path in KINDS_OF_PAGE:
        page = visitor.open(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 28)"
    assert not page.is_visible("#contents")
    page.get_by_role("button", name="Menu").click()
    assert visitor.sees("#contents [aria-current]")
