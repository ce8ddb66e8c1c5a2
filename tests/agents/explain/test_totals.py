"""The total of `explain PATH`, held against the files that an agent would read."""

import pytest

from rulefold.base.tokens import count_tokens

HOME = ".agents/skills"


def total(project, path, agent="codex"):
    """The tokens beyond the start, and the reads."""
    [found] = project.json("explain", path, "--agent", agent)["totals"]
    return found["tokens"] - found["start"], found["reads"]


def cost_of(project, *pages, home=HOME):
    return sum(count_tokens([project.read(f"{home}/{page}") for page in pages])), len(pages)


@pytest.fixture
def tabled(project):
    for number in range(3):
        project.rule(f"team/r{number}", f"Rule {number}.", load="lazy", paths=f"app{number}/**")
    project.write("rulefold.toml", "[sync]\nrouter_rows = 2\n")
    return project


def test_the_table_of_routes_is_read_for_any_path(tabled):
    tabled.run("sync", "--agent", "codex")
    assert total(tabled, "other.ts") == cost_of(tabled, "team/ROUTES.md")
    assert total(tabled, "app1/a.ts") == cost_of(tabled, "team/ROUTES.md", "team/contracts/r1.md")
    last_line = tabled.run("explain", "app1/a.ts", "--agent", "codex").stdout.splitlines()[-1]
    assert last_line.endswith("in all, with 2 reads.")
    assert tabled.json("explain", "team/r1")["totals"] == tabled.json("explain")["totals"] == []


def test_a_native_rule_with_a_row_arrives_twice(tabled):
    tabled.run("sync", "--agent", "claude")
    page = "team/contracts/r1.md"
    tokens, _ = cost_of(tabled, "team/ROUTES.md", page, page, home=".claude/skills")
    assert total(tabled, "app1/a.ts", "claude") == (tokens, 2)


def test_the_total_is_the_same_before_the_first_sync(tabled):
    before = tabled.json("explain", "app1/a.ts")["totals"]
    tabled.run("sync")
    assert tabled.json("explain", "app1/a.ts")["totals"] == before


def test_required_rules_and_every_part_of_a_page_count(project):
    project.rule("team/sql", "Bind values.\n\n" * 4000, load="lazy", paths="*.sql", requiresSelected="base")
    project.rule("team/base", load="lazy", paths="*.py")
    project.rule("team/talk", load="lazy", intent="design")
    project.rule("team/commits", load="lazy", whenCommand="git commit")
    project.run("sync", "--agent", "codex")
    parts = [f"team/contracts/{name}" for name in project.tree(f"{HOME}/team/contracts") if name.startswith("sql")]
    assert len(parts) > 1
    assert total(project, "a.sql") == cost_of(project, *parts, "team/contracts/base.md")


def test_a_skill_brings_its_router_its_companion_and_its_completion_rules(project):
    project.write(
        "skills/web/metadata.json", {"paths": "web/**", "companions": [{"skill": "base", "mode": "required"}]}
    )
    project.write("skills/base/metadata.json", {"paths": "base/**"})
    project.rule("web/styles", paths="*.css")
    project.rule("base/tests", requiredOnCompletion="true")
    project.rule("base/maybe", appliesWhen="Naming things.")
    project.run("sync", "--agent", "codex")
    indexes = ["web/SKILL.md", "web/RULES_INDEX.md", "base/RULES_INDEX.md"]
    pages = [*indexes, "web/contracts/styles.md", "base/contracts/tests.md"]
    assert total(project, "web/a.css") == cost_of(project, *pages)
    assert total(project, "a.txt") == (0, 0)
    [found] = project.json("explain", "web/a.css", "--agent", "codex")["totals"]
    assert found["optional"] == cost_of(project, "base/contracts/maybe.md")[0]


def test_the_section_that_leads_to_a_rule_counts(project):
    for number in range(300):
        project.rule(f"big/s{number // 30}-r{number}", appliesWhen=f"Changing part {number}. " + "More words. " * 10)
    project.rule("big/s0-sql", paths="*.sql")
    project.run("sync", "--agent", "codex")
    [section] = [name for name, text in project.tree(f"{HOME}/big/index").items() if b"s0-sql:" in text]
    pages = ["big/SKILL.md", "big/RULES_INDEX.md", f"big/index/{section}", "big/contracts/s0-sql.md"]
    assert total(project, "a.sql") == cost_of(project, *pages)


def test_what_the_hook_delivers_needs_no_read(project):
    project.write("skills/web/metadata.json", {"paths": "web/**"})
    project.rule("web/styles", paths="*.css")
    project.run("sync", "--agent", "codex", "--hooks")
    assert total(project, "a.css") == (cost_of(project, "web/contracts/styles.md")[0], 0)
