import unicodedata

import pytest

pytestmark = pytest.mark.browser


def test_the_best_rule_comes_first_and_only_real_matches_come(shipped, visitor):
    visitor.open("rules.html")
    assert visitor.search("stale fetch")[0] == "react/data-ignore-stale-responses"
    assert set(visitor.search("toSpliced")) == {"react/state-no-mutation", "typescript/data-no-shared-mutation"}
    assert visitor.search("security-authorize-actions")[0] == "react/security-authorize-actions"
    assert visitor.search("r3")[0] == "react/state-no-mutation"

    found = visitor.search("tokens")
    sources = {ref: shipped.read(f"skills/{ref.replace('/', '/rules/')}.md") for ref in found}
    assert found[0] == "css/theme-use-real-tokens"
    assert [ref for ref, text in sources.items() if "token" not in text.lower()] == []
    assert visitor.page.locator("#list a mark").first.inner_text() == "Tokens"


def test_where_a_word_stands_decides_and_its_form_does_not(project, visitor):
    project.rule("web/a", "Do it.\n\n```js\nconst retryCount = 1;\n```")
    project.rule("web/b", "Sometimes retry the call.")
    project.rule("web/c", "Wait.", title="Retry With Care")
    project.rule("web/d", "Start the constructor. Cast with `as`.")
    project.run("site", "--to", "site")
    visitor.open("rules.html")
    for query in ("retry", "RETRIES", "retried", "retrying", "ret", "the retry", "ｒｅｔｒｙ"):
        assert visitor.search(query) == ["web/c", "web/b", "web/a"], query
    assert visitor.search("retry call") == ["web/b"]
    assert "matches on its page" in visitor.page.inner_text("#list")
    assert visitor.search("retryCount") == ["web/a"]
    assert visitor.search("as") == visitor.search("constructor") == ["web/d"]
    for query in ("art", "zebra", "(((", "__proto__"):
        assert visitor.search(query) == [], query


def test_a_vague_memory(shipped, visitor):
    visitor.open("rules.html")
    assert visitor.search("race zebra")[0] == "react/data-ignore-stale-responses"
    assert visitor.page.inner_text("#shown").startswith("No rule has all these words.")
    assert visitor.search("!important")[0] == "css/cascade-keep-specificity-low"
    assert visitor.search("don't use any") == visitor.search("use any")


def test_a_skill_that_is_installed_as_it_is_can_be_found_by_keyboard(project, visitor):
    project.rule("web/a")
    project.write("skills/trees/SKILL.md", "---\nname: trees\ndescription: Work in git worktrees.\n---\nText.\n")
    project.run("site", "--to", "site")
    page = visitor.open("index.html")
    page.keyboard.type("/worktree\n")
    page.wait_for_url("**/rules.html?q=worktree")
    page.wait_for_selector("#found-skills a:focus")
    page.keyboard.press("Enter")
    page.wait_for_url("**/trees/index.html")


def test_korean_in_either_form_and_chinese(project, visitor):
    project.rule("web/a", "파생된 상태를 저장하지 않는다.")
    project.rule("web/b", "이름을 짓는다.", title="상태는 가까이 둔다")
    project.rule("web/c", unicodedata.normalize("NFD", "주석을 남긴다."))
    project.rule("web/d", "不要在循环里读取缓存。")
    project.rule("web/e", "先写数据库。", title="让缓存失效")
    project.run("site", "--to", "site")
    visitor.open("rules.html")
    for form in ("NFC", "NFD"):
        assert visitor.search(unicodedata.normalize(form, "상태")) == ["web/b", "web/a"]
        assert visitor.search(unicodedata.normalize(form, "주석")) == ["web/c"]
    assert visitor.search("缓存") == ["web/e", "web/d"]
    assert visitor.search("缓存失效") == visitor.search("库") == ["web/e"]
    assert visitor.search("存缓") == []


def test_reload_back_and_a_shared_address_give_the_same_view(shipped, visitor):
    page = visitor.open("rules.html")

    def view():
        fields = [page.get_by_label(name).input_value() for name in ("Search", "Skill", "Impact")]
        ticked = page.locator("#list :checked").evaluate_all("boxes => boxes.map((box) => box.value)")
        return fields, visitor.refs("#list"), ticked, page.inner_text("#picker")

    page.get_by_label("Select T4", exact=True).check()
    visitor.search("state & props")
    page.get_by_label("Skill").select_option("react")
    page.get_by_label("Impact").select_option("HIGH")
    page.get_by_label("Select R3", exact=True).press("Space")
    chosen, address = view(), page.url
    assert chosen[2] == ["react/state-no-mutation"] and "T4" in chosen[3]
    assert all(ref.startswith("react/") for ref in chosen[1])
    assert set(page.locator("#list .impact").all_inner_texts()) == {"HIGH"}

    page.reload()
    assert view() == chosen
    page.locator("#list a").first.click()
    page.wait_for_url("**/react/rules/*")
    page.go_back()
    assert view() == chosen
    page.goto("about:blank")
    page.goto(address)
    assert view() == chosen


def test_an_address_that_names_what_is_gone(project, visitor):
    project.rule("web/a")
    project.rule("web/off", load="never")
    project.run("site", "--to", "site")
    page = visitor.open("rules.html?skill=gone&impact=%ZZ&rows=x&pick=web/gone&pick=web/off&pick=web/a")
    assert visitor.refs("#list") == ["web/a", "web/off"]
    assert visitor.refs("#closure") == ["web/a"]
    assert page.get_by_label("Select W2").is_disabled()
