import math
import random
from itertools import permutations
from urllib.parse import urlencode

import pytest
from synthetic import write_handbook

pytestmark = pytest.mark.browser

WHAT_IS_SHOWN = """() => {
    const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
    const text = (id) => document.getElementById(id).textContent;
    return {
        rules: all("#closure li", (item) => [item.dataset.ref, item.querySelector("small").textContent]),
        review: all("#review a", (link) => link.textContent),
        tokens: text("tokens"),
        difference: text("difference"),
    };
}"""


@pytest.fixture
def tangled(project):
    """Chains within and across skills, a required companion, completion rules, and a contract in several parts."""
    project.write("skills/web/metadata.json", {"extends": ["lang"]})
    project.write(
        "skills/db/metadata.json", {"companions": [{"skill": "web", "mode": "conditional", "appliesWhen": "Pages."}]}
    )
    project.rule("audit/check")
    project.rule("db/keys", requiresSelected="web/labels", reviewWith="tables")
    project.rule("db/tables", "\n\n".join(f"Name table {number} after what it holds." for number in range(2_500)))
    project.rule("db/views", requiresSelected="keys")
    project.rule("lang/finish", requiredOnCompletion="true", requiresSelected="tests")
    project.rule("lang/names")
    project.rule("lang/tests")
    project.rule("web/forms", requiresSelected="labels, lang/finish")
    project.rule("web/labels", reviewWith="lang/names")
    project.run("site", "--to", "site")
    return project


def all_refs(project):
    return [node["ref"] for node in project.json("graph")["nodes"]]


def random_selections(project, count):
    chance, refs = random.Random(1), all_refs(project)
    return [chance.sample(refs, chance.randint(1, 8)) for _ in range(count)]


def assert_as_pack_and_measure(project, visitor, selections):
    project.write("picks.json", [{"id": str(number), "selected": refs} for number, refs in enumerate(selections)])
    project.run("build")
    tasks = project.json("measure", "--scenarios", "picks.json", status=None)["tasks"]
    for refs, task in zip(selections, tasks, strict=True):
        packed = project.json("pack", *refs)
        saving = math.floor(task["savingAgainstAll"])
        page = visitor.open(f"rules.html?{urlencode({'pick': refs}, doseq=True)}")
        assert page.evaluate(WHAT_IS_SHOWN) == {
            "rules": [[rule["ref"], rule["why"]] for rule in packed["rules"]],
            "review": [rule["code"] for rule in packed["review"]],
            "tokens": f"{task['tokens']:,}",
            "difference": f"{saving}% fewer" if saving >= 0 else f"{-saving}% more",
        }, refs


def test_any_two_rules_give_what_pack_and_measure_give(tangled, visitor):
    assert_as_pack_and_measure(tangled, visitor, list(permutations(all_refs(tangled), 2)))
    assert "db/contracts/tables.part2.md" in tangled.tree("build")


def test_selections_from_the_example_handbooks(shipped, visitor):
    assert_as_pack_and_measure(shipped, visitor, random_selections(shipped, 40))
    all_handbooks = shipped.json("measure")["summary"]["allHandbooks"]
    assert visitor.open("rules.html?pick=react/state-no-mutation").inner_text("#all-handbooks") == f"{all_handbooks:,}"


def test_selections_from_a_nested_index(project, visitor):
    write_handbook(project.root / "skills/big", rules=120, sections=3)
    project.write("rulefold.toml", "index_tokens = 400\n")
    project.run("site", "--to", "site")
    assert_as_pack_and_measure(project, visitor, random_selections(project, 20))
    assert len(project.tree("build/big/index")) > 3


def test_each_task_of_the_front_page_opens_with_its_own_figure(shipped, visitor):
    rows = visitor.open("index.html").locator("#scenarios tbody tr")
    tasks = rows.evaluate_all("rows => rows.map((row) => [row.querySelector('a').href, row.cells[1].innerText])")
    assert len(tasks) > 30
    for address, tokens in tasks:
        visitor.page.goto(address)
        assert visitor.page.inner_text("#tokens") == tokens


def test_the_command_that_is_shown_packs_the_same_rules(tangled, visitor):
    page = visitor.open("rules.html?pick=web&pick=db/tables")
    _rulefold, *arguments = page.inner_text("#command").split()
    assert [rule["ref"] for rule in tangled.json(*arguments)["rules"]] == visitor.refs("#closure")
    page.get_by_role("button", name="Clear").click()
    assert page.is_visible("#invitation") and page.url.endswith("rules.html")
    assert page.locator("#list :checked").count() == 0


def test_each_code_in_the_picker_is_a_link_to_its_rule(tangled, visitor):
    page = visitor.open("rules.html")
    page.get_by_label("Select D3").check()
    assert page.inner_text("#review") == "Judge again: D2 L2"
    for code, ref in (("D1", "db/keys"), ("L1", "lang/finish"), ("L2", "lang/names")):
        page.locator("#picker").get_by_text(code, exact=True).click()
        page.wait_for_url(f"**/{ref.replace('/', '/rules/')}.html")
        page.go_back()


def test_on_a_phone_the_cost_stays_in_view(shipped, visitor):
    visitor.use_a_phone()
    page = visitor.open("rules.html")
    for code in ("A1", "R3", "T27"):
        page.get_by_label(f"Select {code}", exact=True).check()
        assert visitor.sees("#tokens") and visitor.sees("#all-handbooks")
    page.click("#count")
    assert visitor.sees("#tokens") and visitor.sees("#closure li")


def test_ticks_are_not_lost_in_silence(shipped, visitor):
    page = visitor.open("rules.html?pick=react&pick=react/gone&pick=react/effect-clean-up")
    assert "react/gone" in page.inner_text("#unknown")
    selected = visitor.refs("#closure")
    page.click("#clear")
    assert page.is_visible("#invitation")
    page.go_back()
    page.wait_for_selector("#figures:visible")
    assert visitor.refs("#closure") == selected
    page.uncheck("#list input[value='react/effect-clean-up']")
    assert page.is_visible("#invitation")
