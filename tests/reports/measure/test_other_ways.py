import pytest

from rulefold.base.tokens import count_tokens


@pytest.fixture
def small(project):
    for name in "abc":
        project.rule(f"web/{name}", f"Rule {name}. " * 100, appliesWhen=f"Case {name}.")
    project.write("skills/web/routing-evals.json", [{"id": "one", "selected": ["web/a"]}])
    project.write("rulefold.toml", "[measure]\none_load_saving = 10\nall_phases_saving = 10\nturns = 10\n")
    project.run("build")
    return project


def test_counted_and_computed_figures(small):
    report = small.json("measure", "--precision", 0.5)
    load, handbooks = report["summary"]["medianTokens"], report["summary"]["allHandbooks"]
    outputs = [small.run("index", "web").stdout, small.run("pack", "web/a").stdout]
    page, router = count_tokens([small.read("build/web/contracts/b.md"), small.read("build/web/SKILL.md")])
    assert report["counted"]["indexAndPack"]["median"] == sum(count_tokens(outputs))
    assert report["counted"]["fallback"]["median"] == load + handbooks - router
    assert report["computed"]["overSelection"]["median"] == load + page

    caching = report["computed"]["caching"]
    turns = caching["warmHandbookCheaperBelowTurns"]
    assert handbooks * 0.3 * turns == pytest.approx(load * (3.75 + 0.3 * (turns - 1)), rel=0.02)
    assert caching["handbookWarm"] == round(handbooks * 0.3 * 10 / 1000, 2)
