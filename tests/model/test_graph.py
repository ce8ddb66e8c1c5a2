from hypothesis import given
from hypothesis import strategies as st

from rulefold.base.impact import Impact
from rulefold.base.settings import Settings
from rulefold.model.catalog import Catalog, Entry, SkillRouting
from rulefold.model.graph import RuleGraph
from rulefold.model.ref import RuleRef
from rulefold.project.builds import compile_project


def select(*rules, skills=()):
    return RuleGraph(compile_project(Settings()).catalog).select(rules, skills)


def test_a_cycle_closes_from_any_of_its_rules(project):
    for rule, target in ("ab", "bc", "ca", "da"):
        project.rule(f"web/{rule}", requiresSelected=target)
    project.run("build")
    for rule in "abc":
        assert select(f"web/{rule}").rules == ("web/a", "web/b", "web/c")
    assert select("web/b").causes == {"web": "web/b", "web/c": "web/b", "web/a": "web/c"}


def test_review_is_directed_one_step_and_never_automatic(project):
    project.rule("web/a", reviewWith="b")
    project.rule("web/b", reviewWith="c")
    project.rule("web/c")
    assert select("web/a").rules == ("web/a",)
    assert select("web/a").review == {"web/b": ("web/a",)}
    assert select("web/a", "web/b").review == {"web/c": ("web/b",)}
    assert select("web/c").review == {}


def test_a_required_rule_activates_its_skill_and_completion_rules(project):
    project.write("skills/web/metadata.json", {"companions": [{"skill": "sql", "appliesWhen": "A query changes"}]})
    project.rule("web/plain")
    project.rule("web/query", requiresSelected="sql/joins")
    project.rule("sql/joins")
    project.rule("sql/explain", requiredOnCompletion="true")
    assert select("web/plain").skills == ("web",)
    assert select("web/query").skills == ("sql", "web")
    assert select("web/query").rules == ("sql/explain", "sql/joins", "web/query")


def test_required_companions_may_form_a_cycle(project):
    for skill, other in (("web", "sql"), ("sql", "web")):
        project.write(f"skills/{skill}/metadata.json", {"extends": other})
        project.rule(f"{skill}/last", requiredOnCompletion="true")
        project.rule(f"{skill}/optional")
    assert select(skills=["web"]).rules == ("sql/last", "web/last")


REFS = [RuleRef.of("web", name) for name in "abcdefgh"]
refs = st.sets(st.sampled_from(REFS), max_size=3)


@given(st.fixed_dictionaries(dict.fromkeys(REFS, refs)), refs)
def test_a_selection_is_the_smallest_closed_set(requires, asked):
    entries = [Entry(ref, ref, ref, Impact.LOW, ref, requires_selected=tuple(sorted(requires[ref]))) for ref in REFS]
    catalog = Catalog([SkillRouting(1, "web", "", "", "", "", tuple(entries))])
    closed = set(asked)
    for _ in REFS:
        closed = closed.union(*(requires[ref] for ref in closed))
    assert RuleGraph(catalog).select(asked).rules == tuple(sorted(closed))
