"""Where the links in a rule lead, and what of a handbook's can never come to run."""

import re
from base64 import b64decode
from pathlib import Path

import pytest

PIXEL = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
RUN = "console.log('ran')"  # which the visitor would note as a problem
DRAWING = (
    f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20" onload="{RUN}">'
    f'<script>{RUN}</script><rect width="40" height="20"/></svg>'
)
FILLER = "\n\n".join(["A line."] * 60)
HOSTILE = f"""<script>{RUN}</script> <img src=x onerror="{RUN}"> <b onclick="{RUN}">bold</b>

[click](javascript:alert(1)) <a href="javascript:{RUN}">tag</a> <a href="b.md" onclick="{RUN}">near</a> </script>
![far](https://example.invalid/a.png) <img src="https://example.invalid/b.png"> [other host](//example.invalid/)
<a name="main" onfocus="{RUN}"></a> <iframe src="b.md"></iframe> <style>body {{ display: none }}</style>

```"><script>{RUN}</script>
</pre><script>{RUN}</script>
```"""


def follow(visitor, text, start="web/rules/a.html"):
    page = visitor.open(start)
    address = page.url
    page.locator(".prose").get_by_role("link", name=text, exact=True).click()
    page.wait_for_url(lambda url: url != address)
    return page


@pytest.mark.browser
def test_n_lines_leads_to_that_very_block(project, visitor):
    blocks = ["```js\n" + f"{name}()\n" * lines + "```" for name, lines in (("first", 12), ("second", 14))]
    project.rule("web/größe (a)", "\n\n".join(["Do this.", blocks[0], FILLER, blocks[1], FILLER]))
    project.run("site", "--to", "site")
    for text, name in (("12 lines of js in the full rule", "first"), ("14 lines of js in the full rule", "second")):
        page = follow(visitor, text, start="web/rules/größe (a).html#contract")
        assert page.inner_text(":target").startswith(name) and visitor.sees(":target")


@pytest.mark.browser
def test_a_link_to_a_heading_or_an_anchor_leads_there(project, visitor, dead_ends):
    links = {
        "own": "#full",
        "other": "b.md#why-usex-fails",
        "repeated": "b.md#notes-1",
        "korean": "b.md#예외",
        "named": "b.md#Spot",
        "braced": "b.md#custom",
        "across": "../../db/rules/c.md#limits",
        "document": "../notes/guide.md#set-up",
    }
    listed = " ".join(f"[{text}]({address})" for text, address in links.items())
    project.rule("web/a", f"{listed}\n\n{FILLER}\n\n### Full\n\nown")
    targets = {"### Why `useX` fails": "other", "### Notes": "", "#### Notes": "repeated", "### 예외": "korean"}
    targets |= {'<a name="Spot"></a>Here.': "named", "### Last {#custom}": "braced"}
    project.rule("web/b", "\n\n".join(f"{FILLER}\n\n{heading}\n\n{text}" for heading, text in targets.items()))
    project.rule("db/c", f"{FILLER}\n\n### Limits\n\nacross")
    project.write("skills/web/notes/guide.md", f"# Guide\n\n{FILLER}\n\n## Set up\n\ndocument")
    project.run("site", "--to", "site")

    assert dead_ends() == []
    text_below = "target => target.closest('p, h2, h3, h4').nextElementSibling.innerText"
    for text in links:
        for view in ("full", "contract"):
            page = follow(visitor, text, start=f"web/rules/a.html#{view}")
            assert page.locator(":target").evaluate(text_below) == text
            assert visitor.sees(f".prose p:text-is('{text}')")


@pytest.mark.browser
def test_a_link_to_an_asset_or_an_image_leads_there(project, visitor, dead_ends):
    project.write("skills/web/assets/a dot.gif", PIXEL)
    project.write("skills/web/assets/shape.svg", DRAWING)
    project.write("skills/web/assets/kit.zip", b"PK\0\1")
    project.write("skills/web/scripts/check.py", "print('checked')\n")
    project.write("skills/web/notes/guide.md", "---\nkind: guide\n---\nSee [more](more.md).")
    project.write("skills/web/notes/more.md", "Back to [the rule](../rules/a.md) or [the guide](guide.md).")
    project.rule(
        "web/a",
        '![dot](../assets/a%20dot.gif) <img src="../assets/shape.svg" alt="shape"> [picture](../assets/shape.svg)\n'
        "[script](../scripts/check.py) [guide](../notes/guide.md) [kit](../assets/kit.zip) [skill](../SKILL.md)",
    )
    project.run("site", "--to", "site")
    assert dead_ends() == []

    widths = "images => images.map((image) => image.naturalWidth)"
    assert visitor.open("web/rules/a.html").locator("#full img").evaluate_all(widths) == [1, 40]
    assert follow(visitor, "picture").locator("main img").evaluate_all(widths) == [40]
    assert follow(visitor, "script").text_content("pre") == "print('checked')\n"
    assert follow(visitor, "skill").url.endswith("web/index.html")

    page = follow(visitor, "guide")
    page.get_by_role("link", name="more").click()
    page.get_by_role("link", name="the rule", exact=True).click()
    page.wait_for_url("**/web/rules/a.html")

    with follow(visitor, "kit").expect_download() as download:
        page.get_by_role("link", name="Download it").click()
    assert (download.value.suggested_filename, Path(download.value.path()).read_bytes()) == ("kit.zip", b"PK\0\1")


@pytest.mark.browser
def test_a_handbooks_own_files_never_run(project, visitor):
    files = {"page.html": f"<script>{RUN}</script>", "shape.svg": DRAWING, "code.js": RUN, "page.md": HOSTILE}
    files |= {"sized.SVG": DRAWING.replace('width="40"', f"width='1\" onload=\"{RUN}'")}
    for name, content in files.items():
        project.write(f"skills/web/assets/{name}", content)
    project.rule("web/a", " ".join(f"[it](../assets/{name}) ![it](../assets/{name})" for name in files))
    project.run("site", "--to", "site")

    written = project.tree("site/web/files")
    assert len(written) == len(files) + 2  # a page for each, and the two images
    for name in written:
        page = visitor.open(f"web/files/{name}")
        assert page.locator("main script, svg script, [onload]").count() == 0


@pytest.mark.browser
def test_rule_text_stays_text(project, visitor):
    attack = f'"><script>{RUN}</script>'
    project.rule("web/a", HOSTILE, title="<b>bold</b> `<i>`", appliesWhen=attack, section="<u>", tags="<s>")
    project.rule("web/b", reviewWith="a")
    project.write("skills/web/metadata.json", {"title": attack, "description": attack})
    project.write("skills/web/routing-evals.json", [{"id": attack, "prompt": attack, "selected": ["web/a"]}])
    project.run("site", "--to", "site")

    foreign = "body :is(img, b, i, u, s, iframe, style, [onclick], [onfocus], [href^=javascript], script:not([src]))"
    for path in ("index.html", "graph.html", "web/index.html", "rules.html?q=<b>bold&pick=web/a", "web/rules/a.html"):
        page = visitor.open(path)
        assert page.locator(foreign).count() == 0, path
    assert page.inner_text("h1") == "<b>bold</b> <i>"
    assert f"<script>{RUN}</script>" in page.inner_text("#full")
    assert page.locator("#full a[href]").evaluate_all("links => links.map((link) => link.getAttribute('href'))") == [
        "../../web/rules/b.html",
        "https://example.invalid/a.png",
        "https://example.invalid/b.png",
    ]


def test_nothing_is_read_from_outside_the_sources_or_written_outside_the_site(project):
    outside = project.write("private.txt", "PRIVATE")
    project.write("skills/web/.env", "PRIVATE")
    project.write("skills/web/unlinked.txt", "PRIVATE")
    project.write("skills/tool/.env", "PRIVATE")
    project.write("skills/tool/SKILL.md", "---\nname: tool\ndescription: Runs.\n---\n[keys](.env) [all](.)\n")
    ways = ("../../../private.txt", "..%2F..%2F..%2Fprivate.txt", outside, outside.as_uri(), "../.env", "../../..")
    project.rule("web/a", " ".join(f"[it]({way}) ![it]({way})" for way in ways))
    before = project.tree()
    project.run("site", "--to", "site")
    assert {path: data for path, data in project.tree().items() if not path.startswith("site/")} == before
    assert [path for path, data in project.tree("site").items() if b"PRIVATE" in data] == []
    assert 'class="dead"' in project.read("site/web/rules/a.html")


def test_odd_markdown_gives_a_page(project, dead_ends):
    links = '[a](http://[bad) [b](#) [c](?x) <a href="">d</a> [e](%00) [f](%ff.md) ![]() &#xD800; <a name="g">'
    project.rule("web/a", f"{'> ' * 30}deep\n\n{links}\n\n**Incorrect:**\n\n<pre>a</pre>\n\n```python\nunclosed")
    project.rule("web/index", "", impactDescription="[1, {a: b}]")
    project.run("site", "--to", "site")
    html = project.read("site/web/rules/a.html")
    assert "deep" in html and "unclosed" in html and "\0" not in html
    assert len(re.findall(r"<a[ >]", html)) == html.count("</a>")
    assert dead_ends() == []


def test_a_link_to_a_folder_lists_it(project, dead_ends):
    project.write("skills/tool/SKILL.md", "---\nname: tool\ndescription: Runs.\n---\nSee [them](scripts/).\n")
    project.write("skills/tool/scripts/deep/go.sh", "echo GOING\n")
    project.run("site", "--to", "site")
    pages = project.tree("site/tool/files")
    assert len(pages) == 3 and any(b"GOING" in html for html in pages.values())
    assert dead_ends() == []
