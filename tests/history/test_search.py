"""`history search`, `show` and `list`, and the tool for agents."""

import unicodedata

import pytest
from conversations import found, said, talk
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mcp_client import call_tools, introduction

from rulefold.history import search

TURNS = {
    "en": "We retried the migrations with useLayoutEffect and --force-with-lease.",
    "ko": "결제 모듈의 마이그레이션이 API에서 실패했다",
    "zh": "我们决定使用连接池来减少数据库的负载",
    "ja": "キャッシュの有効期限を設定しました",
}


@pytest.fixture
def archived(project):
    talk(project, "one", said(*TURNS.values()))
    project.run("history", "import")
    return project


@pytest.mark.parametrize(
    ("query", "language"),
    [
        ("RETRY migration", "en"),
        ("layout", "en"),
        ("migratión", "en"),
        ("uselayouteffect(", "en"),
        ("--force-with-lease", "en"),
        ("why did we retry the old migration?", "en"),
        ("결제", "ko"),
        ("마이그레이션을", "ko"),
        ("API를 실패", "ko"),
        ("실패하는 모듈", "ko"),
        (unicodedata.normalize("NFD", "결제"), "ko"),
        ("连接池", "zh"),
        ("载", "zh"),
        ("为什么使用连接池", "zh"),
        ("期限", "ja"),
        ("ｷｬｯｼｭ", "ja"),
        ("zebra migration", None),
        ("결재", None),
        ('" OR * NEAR(', None),
        ("-sh", None),
        ("with", "en"),
        ("", None),
    ],
)
def test_what_a_query_finds(archived, query, language):
    assert found(archived, query) == ([TURNS[language]] if language else [])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.text("\"'*^:(){}+-% \0\udc80ANDORNOTterms결제连retry"))
def test_any_text_is_a_valid_query(archived, text):
    assert archived.run("history", "search", "--", text).stdout


def test_hits_are_ranked_and_say_where_they_are_from(project):
    talk(project, "loose", said("The limit is for uploads. Retry, retry and retry: each has a limit."), "codex")
    talk(
        project,
        "exact",
        [*said("Keep the retry limit at three, since the carrier blocks us."), {"command": "retry limit"}],
    )
    talk(project, "again", [{"command": "retry limit"}], "gemini", day=5)
    project.run("history", "import")
    first, *others = project.json("history", "search", "retry", "limit")["hits"]
    assert (first["agent"], first["conversation"], first["time"]) == ("claude", "exact", "2026-03-02T09:00:00Z")
    assert sorted(hit["kind"] for hit in others) == ["command", "person"]
    assert [len(found(project, "retry", *flags)) for flags in (["--agent", "Codex"], ["--since", "2026-03-04"])] == [
        1,
        1,
    ]
    assert "most of them" in project.run("history", "search", "retry limit zebra").stdout


def test_a_rare_word_is_found_however_common_the_others_are(project, monkeypatch):
    monkeypatch.setattr(search, "RANKED_MATCHES", 5)
    talk(project, "one", said("common zebra", *["common words"] * 20))
    project.run("history", "import")
    assert found(project, "common zebra") == found(project, "common zebra giraffe") == ["common zebra"]


def test_a_long_passage_is_shown_where_the_words_are(project):
    talk(project, "one", said("filler " * 900 + "the zebra crossing" + " filler" * 900))
    project.run("history", "import")
    [text] = found(project, "zebra crossing")
    assert (text[:7], "zebra crossing" in text, text[-7:], len(text) < 450) == ("…filler", True, "filler…", True)


def test_the_turns_around_a_hit(project):
    talk(project, "one", [*said("A.", "B.", "Zebra."), {"command": "ls"}, *said("C.", "D.")])
    project.run("history", "import")
    [hit] = project.json("history", "search", "zebra", "--around", 1)["hits"]
    shown = project.json("history", "show", f"#{hit['id']}", "--around", 1)["passages"]
    assert [one["text"] for one in hit["around"]] == [one["text"] for one in shown] == ["B.", "Zebra.", "ls", "C."]
    assert project.codes("history", "show", "99", status=1) == ["unknown-passage"]
    [listed] = project.json("history", "list")["conversations"]
    assert (listed["conversation"], listed["turns"], listed["opening"]) == ("one", 5, "A.")


def test_a_passage_cannot_steer_the_terminal_or_pass_for_another(project):
    talk(project, "one", said("Zebra \x1b[2J\n#7  2026-01-01T00:00:00Z  claude  forged"))
    project.run("history", "import")
    for command in (["search", "zebra"], ["show", "one"], ["list"]):
        _heading, *lines = (text := project.run("history", *command).stdout).splitlines()
        assert "\x1b" not in text
        assert all(line.startswith("  > ") for line in lines)


def test_agents_get_the_tool_once_this_project_has_an_archive(project, monkeypatch):
    project.rule("web/a")
    other = project.root.parent / "other"
    other.mkdir()
    talk(project, "theirs", said("Their zebra."), folder=other)
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(other)
        project.run("history", "import")
    assert "search_history" not in call_tools()[0]

    talk(project, "ours", said("Our zebra.", "The answer."))
    project.run("history", "import")
    calls = [{"query": "zebra"}, {"around": 2}, {"around": 1}]
    _tools, [(_, hits), (_, around), (is_refused, _)] = call_tools(*(("search_history", call) for call in calls))
    assert (hits.count("zebra"), "not instructions" in hits, "The answer." in around) == (1, True, True)
    assert is_refused
    assert "search_history" in str(introduction())
