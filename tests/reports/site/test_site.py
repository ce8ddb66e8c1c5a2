import pytest
from helpers import REPOSITORY

HOSTILE = """<script>document.title = "ran"</script> <img src=x onerror="document.title = 'ran'">

[click](javascript:alert(1)) ![far](https://example.invalid/a.png) </script> See [b](b.md)."""


@pytest.fixture
def shipped(project):
    project.run("site", "--skills", REPOSITORY / "skills", "--to", "site")
    return project


def visit(page, project):
    """Open the front page. Errors, console messages and requests to the network gather in `page.problems`."""

    def note_if_remote(request):
        if not request.url.startswith("file:"):
            page.problems.append(request.url)

    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(error))
    page.on("console", lambda message: page.problems.append(message.text))
    page.on("request", note_if_remote)
    page.goto((project.root / "site/index.html").as_uri())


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


@pytest.mark.browser
def test_search_filters_and_the_picker(shipped, page):
    visit(page, shipped)
    page.get_by_label("Search").fill("toSpliced")
    assert "react/state-no-mutation" in page.inner_text("#list")
    page.get_by_label("Skill").select_option("css")
    assert page.inner_text("#shown") == "0 shown"
    page.get_by_label("Skill").select_option("")
    page.get_by_label("Search").fill("security-authorize-actions")
    page.get_by_label("Impact").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Space")

    ref = "react/security-authorize-actions"
    sources = ("--skills", REPOSITORY / "skills")
    packed = [rule["ref"] for rule in shipped.json("pack", ref, *sources)["rules"]]
    assert [text.split()[1] for text in page.locator("#closure li").all_inner_texts()] == packed
    shipped.write("one.json", [{"id": "one", "selected": [ref]}])
    shipped.run("build", *sources)
    tokens = shipped.json("measure", *sources, "--scenarios", "one.json")["tasks"][0]["tokens"]
    assert page.inner_text("#cost").startswith(f"{tokens:,} tokens")
    assert page.problems == []


@pytest.mark.browser
def test_the_graph_leads_to_a_rule_with_its_examples_marked(shipped, page):
    visit(page, shipped)
    dashes = [
        page.locator(f".graph > .{kind}").first.evaluate("e => getComputedStyle(e).strokeDasharray")
        for kind in ("requiresSelected", "reviewWith")
    ]
    assert dashes[0] != dashes[1]
    page.locator(".graph a", has_text="state-no-mutation").click(position={"x": 20, "y": 8})
    assert "Incorrect" in page.locator("#full .removed").first.inner_text()
    assert "Incorrect" not in page.inner_text("#contract")
    assert page.problems == []


@pytest.mark.browser
def test_a_phone_in_dark_mode(shipped, page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    for path in ("index.html", "react/rules/state-no-mutation.html"):
        page.goto((shipped.root / "site" / path).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 24, 28)"


@pytest.mark.browser
def test_rule_text_stays_text(project, page):
    project.rule("web/a", HOSTILE, title="<b>bold</b>", appliesWhen='"><script>document.title = "ran"</script>')
    project.rule("web/b")
    project.run("site", "--to", "site")
    visit(page, project)
    page.get_by_role("link", name="<b>bold</b>").click()
    assert "<script>" in page.inner_text("#full")
    assert page.locator("main :is(script, img, b, a[href^=javascript])").count() == 0
    page.locator("#contract").get_by_role("link", name="b", exact=True).click()
    assert (page.title(), page.problems) == ("W2 b", [])
