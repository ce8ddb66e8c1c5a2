import shutil

from rulefold.base.tokens import count_tokens


def test_index_lists_required_companions_and_names_the_others(web):
    text = web.run("index", "web").stdout
    assert "W2 Fetching data.\n" in text
    assert "T2 Reading input.\n" in text
    assert "`rulefold index css` when: Styles change." in text
    assert "Choosing a colour" not in text


def test_index_leaves_out_rules_for_other_files(web):
    assert web.json("index", "web", "--file", "src/a.ts")["leftOut"] == 1
    assert "1 left out" in web.run("index", "web", "--file", "src/a.ts").stdout
    assert web.json("index", "web", "--file", "src/a.ts", "--file", web.root / "db/A.SQL")["leftOut"] == 0


def test_pack_closes_the_selection_and_says_why(web):
    packed = web.json("pack", "w2")
    assert {rule["ref"]: rule["why"] for rule in packed["rules"]} == {
        "types/narrow": "required by T2",
        "types/parse": "required by W2",
        "web/done": "on completion",
        "web/fetch": "selected",
    }
    text = web.run("pack", "web/fetch").stdout
    assert "Judge again: W3\nJudge again, in css:\nC1 Choosing a colour.\n" in text
    assert "fetchAll" not in text
    assert "fetchAll" in web.run("pack", "W2", "--full").stdout


def test_a_required_rule_activates_its_skill(web):
    assert "run `rulefold index css`" in web.run("pack", "W3").stdout


def test_order_is_stable(web):
    assert web.run("pack", "W4", "W2,W3").stdout == web.run("pack", "W2-W4").stdout


def test_a_budget_gives_whole_rules_then_pointers(web):
    for budget in range(120, 450, 30):
        text = web.run("pack", "W2-W4", "--budget", budget).stdout
        assert count_tokens([text])[0] <= budget
        assert text.count("Give items keys.") == (0 if "web/contracts/list.md" in text else 60)
    assert web.errors("pack", "W2-W4", "--budget", 5)[0]["code"] == "over-budget"


def test_codes_with_a_stale_digest_are_refused(web):
    arguments = web.run("index", "web").stdout.splitlines()[-1].split()[-2:]
    web.run("pack", "W2", *arguments)
    web.rule("types/added")
    assert web.errors("pack", "W2", *arguments)[0]["code"] == "stale-digest"


def test_unknown_names(web):
    assert "`web/fetch`" in web.errors("pack", "web/fetc")[0]["message"]
    assert [found["code"] for found in web.errors("pack", "W9", "W4-W2")] == ["unknown-target"] * 2
    assert web.errors("index", "wbe")[0]["code"] == "unknown-skill"


def test_a_build_or_installed_skills_serve_without_sources(web):
    expected = web.run("pack", "W2").stdout
    web.run("build")
    web.run("sync", "--agent", "claude")
    for folder in ("skills", "build"):
        shutil.rmtree(folder)
        assert web.run("pack", "W2").stdout == expected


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
