import pytest
from helpers import REPOSITORY
from score_suggest import load, mean_recall, translated, without_glossary

from rulefold.selection.defaults import DEFAULT_LIMIT


def test_suggest_in_three_languages_and_from_files_or_a_diff(web):
    def first(*arguments):
        return web.json("suggest", *arguments)["rules"][0]["ref"]

    assert first("abort the request when fetching") == "web/fetch"
    assert first("쿼리 작성") == first("--file", "db/a.sql") == first("tune a query") == "web/query"
    assert first("优化列表的渲染") == "web/list"
    diff = "+++ b/a.css\n@@ -1 +1 @@\n fetching data requests\n+colour: red\n"
    text = web.run("suggest", "-", input=diff).stdout
    assert text.startswith("C1 css/colour")
    assert "scan the index" in text
    assert web.json("suggest", "zzz")["rules"] == []


@pytest.mark.parametrize("text", ["zzzzqq", "the", "?!", " "])
def test_a_task_that_shares_no_word_gets_no_rule(web, text):
    web.rule("web/it", "…", title="This")  # nothing but stop words
    assert web.json("suggest", text)["rules"] == []


def test_the_command_has_the_default_limit_that_is_scored(project):
    for number in range(DEFAULT_LIMIT + 1):
        project.rule(f"web/fetch-{number}")
    assert len(project.json("suggest", "fetch")["rules"]) == DEFAULT_LIMIT


def test_the_glossary_helps_on_tasks_that_it_was_not_written_for():
    library, scenarios = load(REPOSITORY / "skills")
    for tasks in translated(scenarios, REPOSITORY / "measurements/suggest-translations.json").values():
        as_shipped = mean_recall(library, tasks, DEFAULT_LIMIT, with_files=False, with_skills=False)
        with without_glossary():
            assert mean_recall(library, tasks, DEFAULT_LIMIT, with_files=False, with_skills=False) < as_shipped


def test_paths_beside_patterns_only_rule_files_out(project):
    project.rule("web/timers", "Clear timers.", paths="*.ts", whenCode="setTimeout")
    project.rule("web/lists", "Key lists.", paths="*.ts", whenCode="map")
    assert "web/timers" not in project.run("suggest", "timers", "--file", "a.py").stdout
    text = project.run("suggest", "timers", "--file", "a.ts").stdout
    assert ("web/timers" in text, "web/lists" in text) == (True, False)
