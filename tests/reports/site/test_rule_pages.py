import re

import pytest

pytestmark = pytest.mark.browser

CUT_OFF = """() => [...document.querySelectorAll("pre")]
    .filter((block) => block.checkVisibility())
    .filter((block) => block.scrollWidth > block.clientWidth || block.getBoundingClientRect().right > innerWidth)
    .map((block) => block.textContent)"""
LOOK_WITHOUT_COLOUR = """(code) => [
    code.previousElementSibling.innerText,
    getComputedStyle(code.previousElementSibling, "::before").content,
    getComputedStyle(code).borderLeftStyle,
]"""


def fenced(code, language="js"):
    return f"```{language}\n{code}\n```"


def facts(page, section):
    rows = page.locator(f"#{section} .facts > div")
    return dict(rows.evaluate_all("rows => rows.map((row) => [row.firstChild.innerText, row.lastChild.innerText])"))


def test_no_line_of_the_example_handbooks_is_cut_off(shipped, visitor):
    blocks = 0
    for path in (path for path in shipped.tree("site") if "/rules/" in path):
        page = visitor.open(f"{path}#compare")
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 740})
            assert page.evaluate(CUT_OFF) == [], path
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        blocks += page.locator("#full .code").count()
    assert blocks > 150


def test_code_is_highlighted_and_keeps_every_character(project, visitor):
    code = f"\n\tconst a = '<b>&amp;' // one\n\n        /* two\n  lines */ {'x' * 400}\n"
    languages = ("js", "tsx", "python", "console", "raw", "unheard-of", "")
    project.rule("web/a", "\n\n".join(fenced(code, language) for language in languages))
    project.run("site", "--to", "site")
    visitor.use_a_phone()
    page = visitor.open("web/rules/a.html")
    assert page.locator("#full pre").all_text_contents() == [f"{code}\n"] * len(languages)
    assert page.evaluate(CUT_OFF) == []
    colours = page.locator("#full pre").first.locator("span")
    assert len(set(colours.evaluate_all("spans => spans.map((span) => getComputedStyle(span).color)"))) >= 4


def test_incorrect_and_correct_differ_in_more_than_colour(project, visitor):
    labelled = ["**Incorrect (slow):**", fenced("one()"), "**Correct:**", fenced("two()")]
    under_headings = ["### Bad", "It leaks.", fenced("one()"), "### Good", fenced("two()")]
    in_a_table = ["<table><tr><th>Bad</th><th>Good</th></tr><tr><td>", fenced("one()"), "</td><td>"]
    in_a_table += [fenced("two()"), "</td></tr></table>"]
    in_comments = [fenced("// bad\none()"), fenced("// good\ntwo()")]
    joined = ["Look.\n**Incorrect:**", fenced("one()"), "**Correct:**", "<!-- keep -->", fenced("two()")]
    for number, blocks in enumerate((labelled, under_headings, in_a_table, in_comments, joined)):
        project.rule(f"web/r{number}", "\n\n".join(["Take care.", *blocks]))
    project.rule("web/both", fenced("// bad\none()\n\n// good\ntwo()"))
    project.run("site", "--to", "site")

    for number in range(5):
        page = visitor.open(f"web/rules/r{number}.html")
        bad, good = (code.evaluate(LOOK_WITHOUT_COLOUR) for code in page.locator("#full .code").all())
        assert bad[0].startswith("Incorrect") and bad[1:] == ['"✕"', "dashed"]
        assert good[0].startswith("Correct") and good[1:] == ['"✓"', "solid"]
        assert page.locator("#full .label").count() == 2
        assert "<" not in page.inner_text("#full")
    page = visitor.open("web/rules/both.html")
    assert [page.text_content(f"#full .{side}") for side in ("bad", "good")] == ["// bad\n", "// good\n"]


def test_the_contract_alone_or_beside_the_full_rule_with_what_it_lacks_marked(shipped, visitor):
    page = visitor.open("react/rules/state-no-mutation.html")
    assert page.is_visible("#full") and not page.is_visible("#contract")
    page.get_by_role("link", name="Contract", exact=True).click()
    page.reload()
    assert "Incorrect" not in page.inner_text("#contract") and not page.is_visible("#full")
    page.get_by_role("link", name="Side by side").click()
    full, contract = (page.locator(name).bounding_box() for name in ("#full", "#contract"))
    assert full["y"] == contract["y"] and full["x"] + full["width"] < contract["x"]
    removed = page.locator("#full .prose .removed")
    assert [text.split()[0] for text in removed.all_inner_texts()] == ["Incorrect", "function", "Correct", "function"]
    assert removed.first.evaluate("label => getComputedStyle(label, '::after').borderLeftStyle") == "dotted"


def test_a_contract_in_several_parts_counts_them_all(project, visitor):
    project.rule("web/a", "\n\n".join(f"Name table {number} after what it holds." for number in range(2_500)))
    project.run("site", "--to", "site")
    page = visitor.open("web/rules/a.html#compare")
    full, contract = (int(re.sub(r"\D", "", page.inner_text(f"#{name} > h2"))) for name in ("full", "contract"))
    assert contract > full > 20_000


def test_on_a_phone_a_wide_table_scrolls(project, visitor):
    rows = [[f"column{number}" for number in range(12)], ["--:"] * 12, ["a few words"] * 11 + ["last"]]
    project.rule("web/a", "\n".join(f"| {' | '.join(row)} |" for row in rows))
    project.run("site", "--to", "site")
    visitor.use_a_phone()
    page = visitor.open("web/rules/a.html")
    last_cell = "#full td:last-child"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not visitor.sees(last_cell)
    page.get_by_role("group", name="Table").evaluate("table => table.scrollTo(table.scrollWidth, 0)")
    assert visitor.sees(last_cell)
    assert page.locator(last_cell).evaluate("cell => getComputedStyle(cell).textAlign") == "right"


def test_triggers_and_checks(project, visitor):
    project.rule("web/b", reviewWith="a")
    project.rule("web/c")
    project.rule(
        "web/a",
        appliesWhen="Pushing a `branch`.",
        paths='["src/**"]',
        intent="release",
        whenCommand="git push",
        whenCode=r"['\bpush\(']",
        requiresSelected="c",
        load="{claude: lazy}",
        violatedBy="[{pattern: 'force: true', files: '*.ts', instead: Ask first., matches: ['force: true']}]",
        guard="{command: 'push --force', deny: Use a lease., matches: git push --force, passes: git push}",
    )
    project.run("site", "--to", "site")
    page = visitor.open("web/rules/a.html")
    triggers = {name.split("\n")[-1]: value for name, value in facts(page, "triggers").items()}
    assert "When one of its triggers fires: claude" in triggers.pop("load")
    assert triggers == {
        "appliesWhen": "Pushing a branch.",
        "paths": "src/**",
        "intent": "release",
        "whenCommand": "git push",
        "whenCode": r"\bpush\(",
        "requiresSelected": "W3 c",
        "Judged again with": "W2 b",
    }
    violation, guard = facts(page, "checks").values()
    assert all(text in violation for text in ("force: true", "*.ts", "Ask first."))
    assert all(text in guard for text in ("push --force", "Use a lease.", "git push"))
    assert "No pattern or guard" in visitor.open("web/rules/b.html").inner_text("#checks")


def test_a_table_that_only_frames_examples_shows_no_tags(project, visitor):
    table = [
        "<table>\n<thead><tr><th>Bad</th><th>Good</th></tr></thead>\n<tbody><tr><td>",
        fenced("one()"),
        "</td><td>",
    ]
    notes = ["</td></tr>\n<tr><td>", "It leaks.", "</td><td>", "It does not.", "</td></tr></tbody></table>"]
    project.rule("web/a", "\n\n".join(["Take care.", *table, fenced("two()"), *notes]))
    project.run("site", "--to", "site")
    shown = visitor.open("web/rules/a.html").inner_text("#full")
    assert "It leaks." in shown
    assert "<" not in shown


def test_origins(added, visitor):
    overrides = '\n[overrides."db/indexes"]\nimpact = "HIGH"\n[overrides."db/limits"]\ndisable = true\n'
    added.write("rulefold.toml", added.read("rulefold.toml") + overrides)
    added.rule("team/pool", "See [the limits](../../db/references/limits.md).", replaces="db/pooling")
    added.rule("team/unused", load="never")
    added.run("site", "--to", "site")

    origin = facts(visitor.open("db/rules/indexes.html"), "origin")
    assert origin["Path in its source"] == "skills/db/references/indexes.md"
    assert origin["Upstream"].startswith("theirs at v1 (")
    assert origin["Overridden"].startswith("impact is set in rulefold.toml:")
    assert "Disabled" in visitor.open("team/rules/unused.html").inner_text(".callout")

    page = visitor.open("team/rules/pool.html")
    assert facts(page, "origin")["Replaces"] == "db/pooling"
    page.get_by_role("link", name="the limits").click()
    page.wait_for_url("**/db/index.html#withdrawn")
    withdrawn = facts(page, "withdrawn")
    assert withdrawn["limits"].startswith("Disabled in rulefold.toml:")
    assert withdrawn["pooling"] == "Replaced by T1 pool"
    assert [path for path, html in added.tree("site").items() if bytes(added.root.parent) in html] == []
