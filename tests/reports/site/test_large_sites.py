import re
import shutil
import unicodedata

import pytest
from synthetic import write_handbook


def sizes(project, folder="site"):
    return {path: len(content) for path, content in project.tree(folder).items()}


def test_the_site_grows_in_proportion_and_a_rules_page_does_not_grow(project):
    for rules in (50, 400):
        write_handbook(project.root / f"of{rules}/big", rules)
        project.run("site", "--skills", f"of{rules}", "--to", f"site{rules}")
    small, large = sizes(project, "site50"), sizes(project, "site400")
    assert sum(large.values()) < 8 * sum(small.values())
    first = "big/rules/s0-rule-0.html"
    assert project.read(f"site400/{first}").count("<a ") < 40
    assert large[first] < 1.5 * small[first]


@pytest.mark.browser
def test_five_thousand_rules(project, visitor):
    write_handbook(project.root / "skills/big", 5_000)
    project.run("site", "--to", "site")
    written = sizes(project)
    assert max(size for path, size in written.items() if "/rules/" in path) < 25_000
    assert sum(written.values()) < 5_000 * 12_000

    page = visitor.open("rules.html")
    assert page.inner_text("#shown") == "5,000 rules"
    assert page.locator("*").count() < 2_000
    page.get_by_role("button", name="Show more").click()
    page.reload()
    assert len(visitor.refs("#list")) == 200
    assert visitor.search("rule 4321") == ["big/s1-rule-4321"]

    page.locator("#list input").check()
    page.locator("#closure a").click()
    page.wait_for_url("**/s1-rule-4321.html")
    assert visitor.sees("#contents [aria-current]")
    assert page.locator("#contents a").count() < 120  # only the rules near it


@pytest.mark.corpus
@pytest.mark.parametrize("sources", ["folders", "reference/skills"])
def test_no_link_in_real_handbooks_is_a_dead_end(project, corpus, dead_ends, sources):
    project.run("site", "--skills", corpus / sources, "--to", "site")
    # One guide names its sections by anchors that its own headings lack. Those links lead to the top of their page.
    assert [end for end in dead_ends() if not re.match(r"python/files/.*-sections-md\.html#", end)] == []
    assert max(size for path, size in sizes(project).items() if "/rules/" in path) < 60_000


@pytest.mark.corpus
@pytest.mark.browser
def test_search_in_real_handbooks(project, corpus, visitor):
    shutil.copytree(corpus / "folders", "skills")
    project.run("site", "--to", "site")
    assert visitor.open("rules.html").inner_text("#shown") == "394 rules"
    assert visitor.search("partial index")[0] == "postgres/query-partial-indexes"

    project.run("site", "--skills", corpus / "reference/skills", "--to", "site")
    visitor.open("rules.html")
    assert visitor.search(unicodedata.normalize("NFD", "주석")) == visitor.search("주석") != []
