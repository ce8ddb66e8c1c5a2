"""What `draft` makes of a rule's own text, with no model."""

import json

import pytest

SCRIPT_FILES = ["**/*.{js,jsx,ts,tsx,mjs,cjs,mts,cts,vue,svelte,astro,html}"]


def why_not(found, key):
    return {one["ref"].removeprefix("shop/"): one["why"] for one in found["undrafted"] if one["key"] == key}


def test_review_finds_a_rule_from_new_code_that_breaks_it(project, book):
    project.rule("shop/timers", book.timers, title="Stop what you start")
    project.rule("shop/copies", book.body("const twin = JSON.parse(JSON.stringify(cart))", "structuredClone(cart)"))
    assert book.triggered("src/clock.tsx", "setInterval(tick, 1000)") == set()

    keys = book.keys()["timers"]

    assert keys["appliesWhen"] == "Stop what you start (e.g. `setInterval()`)"
    assert keys["paths"] == SCRIPT_FILES
    assert book.triggered("src/clock.tsx", "setInterval(tick, 1000)") == {"timers"}
    assert book.triggered("src/a.js", "save(JSON.parse(JSON.stringify(state)))") == {"copies"}
    assert book.triggered("src/a.js", "const total = price * count") == set()
    assert book.triggered("notes.md", "setInterval(tick, 1000)") == set()


@pytest.mark.parametrize(
    ("language", "incorrect", "prose", "file", "breaking"),
    [
        ("python", "import pickle\ncart = pickle.loads(blob)", "Trust no input.", "a.py", "x = pickle.loads(body)"),
        ("go", "func load() { panic(err) }", "Return errors; do not `panic`.", "a.go", '\tpanic("no")'),
        ("go", "text := fmt.Sprint(count)", "That is slow.", "a.go", "id := fmt.Sprint(n)"),
        ("rust", "let cart = load().unwrap();", "Pass errors on.", "a.rs", "let port = text.parse().unwrap();"),
        ("java", "cartError.printStackTrace();", "Use the logger.", "A.java", "e.printStackTrace();"),
        ("no-such-language", "cart.forceFlush(1)", "Let it be.", "a.xyz", "pipe.forceFlush(2)"),
        ("sql", "grant all on carts to clerk;", "Give little.", "a.py", 'run("GRANT  ALL ON x TO y")'),
        ("tsx", "<p>{count && <Badge />}</p>", "Zero is shown.", "a.tsx", "{size && (\n  <Pill />\n)}"),
    ],
)
def test_any_language(project, book, language, incorrect, prose, file, breaking):
    project.rule("shop/one", book.body(incorrect, language=language, prose=prose))
    book.draft()
    assert book.triggered(file, breaking) == {"one"}
    assert book.triggered(file, "total = price + tax") == set()


def test_invented_names_comments_and_strings_are_left_out(project, book):
    code = (
        "// legacyHelper() was here\n"
        "function tallyBasket(basketRows) {\n"
        "  const label = 'wordInString()'\n"
        "  return shakeBasket(basketRows).toReversed()\n"
        "}"
    )
    project.rule("shop/one", book.body(code, prose="See `tallyBasket` and `basketRows`."))
    written = json.dumps(book.keys()["one"])
    assert "toReversed" in written
    assert [name for name in ("legacyHelper", "Basket", "basketRows", "wordInString") if name in written] == []


def test_the_correct_code_and_the_prose_give_patterns_too(project, book):
    correct = "import { debounceAll } from 'pacing'\ndebounceAll(search)"
    project.rule("shop/one", book.body("search()", correct, prose="Or call `throttleAll()`."))
    book.draft()
    assert book.triggered("a.ts", "debounceAll(save)") == book.triggered("a.ts", "throttleAll(save)") == {"one"}


def test_comments_tell_bad_code_from_good_in_one_block(project, book):
    project.rule("shop/one", "Mind this.\n\n```js\n// bad\ncart.concat(a).trim()\n\n// good\ncart.trim()\n```")
    book.draft()
    assert book.triggered("a.js", "rows.concat(more)") == {"one"}
    assert book.triggered("a.js", "name.trim()") == set()


def test_what_most_rules_share_is_no_pattern(project, book):
    methods = ["sliceAll", "joinAll", "dropAll", "keepAll", "swapAll", "foldAll"]
    for name in methods:
        project.rule(f"shop/{name.lower()}", book.body(f"cart.{name}()\n\nstore.commitAll()", prose=f"No `{name}`."))
    book.draft()
    assert book.triggered("a.ts", "db.commitAll()") == set()
    assert book.triggered("a.ts", "rows.dropAll()") == {"dropall"}


def test_sql_gets_no_paths_and_a_lone_word_only_looks_at_sql_files(project, book):
    project.rule("shop/pages", book.body("select * from carts limit 20 offset 900;", language="sql"), tags="offset")
    assert "paths" not in book.keys()["pages"]
    assert book.triggered("db/list.sql", "OFFSET 40") == {"pages"}
    assert book.triggered("src/list.ts", "const offset = 40") == set()
    assert book.triggered("src/list.ts", "run(`SELECT id FROM t OFFSET $1`)") == {"pages"}
    assert "pages" in project.run("index", "--file", "src/list.ts").stdout


def test_a_language_without_an_extension_gets_no_paths(project, book):
    project.rule("shop/one", book.body("all:\n\t@echo $(shell date) runAll()", language="make", prose="No `DO_ALL`."))
    assert "paths" not in book.keys()["one"]
    assert book.triggered("Makefile", "DO_ALL = 1") == {"one"}


def test_a_rule_with_nothing_to_go_by_gets_no_key(project, book):
    project.rule("shop/kind", "Be kind in reviews.")
    project.rule("shop/sum", book.body("const total = price + tax"))
    before = project.tree()

    found = book.draft()

    assert project.tree() == before
    assert set(why_not(found, "whenCode")) == set(why_not(found, "appliesWhen")) == {"kind", "sum"}
    assert "Nothing to add to shop." in project.run("draft", "shop").stdout


def test_a_condition_holds_the_whole_title_or_is_not_drafted(project, book):
    project.write("rulefold.toml", "[lint]\ncondition_chars = 40\n")
    project.rule("shop/long", book.timers, title="Stop every timer that a page has started")
    project.rule("shop/named", book.timers, title="No setInterval")
    assert [rule for rule, keys in book.keys().items() if "appliesWhen" in keys] == []


def test_conditions_keep_the_section_that_the_index_would_lose(project, book):
    project.rule("shop/stop", book.timers, title="Stop them", section="Timers")
    project.rule("shop/pure", book.body("rows.sortInPlace()", prose="No `sortInPlace`."), section="Lists")
    assert book.keys()["stop"]["appliesWhen"].startswith("Timers: Stop them")


def test_links_and_mentions_become_review_edges(project, book):
    text = 'See [this](b.md), `c-rule`, "Keep the cause", [them](https://example.com/e.md), [me](a.md) and [x](off.md).'
    project.rule("shop/a", f"{text} Also [that](needed.md).", requiresSelected="needed")
    project.rule("shop/d", title="Keep the cause")
    for name in ("b", "c-rule", "e", "needed", "off"):
        project.rule(f"shop/{name}")
    project.write("rulefold.toml", '[overrides."shop/off"]\ndisable = true\n')
    assert book.keys() == {"a": {"reviewWith": ["b", "c-rule", "d"]}}


def test_a_rule_that_arrives_by_paths_keeps_arriving(project, book):
    project.write("skills/shop/metadata.json", {"paths": ["src/**"]})
    project.rule("shop/own", book.timers, paths="src/clock/**")
    project.rule("shop/critical", book.timers, impact="CRITICAL")
    project.rule("shop/lazy", book.timers, load="lazy")
    project.rule("shop/plain", book.body("rows.sortInPlace()") + "\n\nAnd more words. " * 1_000)

    found = book.draft()

    assert set(why_not(found, "whenCode")) == {"own", "critical", "lazy"}
    [plain] = [rule["keys"] for rule in found["drafted"] if "whenCode" in rule["keys"]]
    assert "paths" not in plain
    assert book.triggered("src/a.py", "rows.sortInPlace()") == {"plain"}
    assert book.triggered("lib/a.ts", "rows.sortInPlace()") == set()


def test_paths_do_not_narrow_a_persons_patterns(project, book):
    project.rule("shop/when", book.timers, whenCode="['Interval']")
    project.rule("shop/broken", book.timers, violatedBy="[{pattern: 'forever', instead: Stop.}]")
    assert [rule for rule, keys in book.keys().items() if "paths" in keys] == []
    assert book.triggered("a.py", "Interval") == {"when"}


def test_a_pattern_that_fires_on_many_commits_is_dropped(project, book):
    project.rule("shop/timers", book.timers)
    project.rule("shop/pure", book.body("rows.sortInPlace()"))
    book.history(*["setInterval(tick)"] * 4, *["a.sortInPlace()"] * 3, *["let a"] * 13)

    found = book.draft()

    assert [(one["ref"], one["why"]) for one in found["dropped"]] == [
        ("shop/timers", "it fires on 4 of 20 recent commits")
    ]
    assert book.triggered("a.ts", "setInterval(tick); b.sortInPlace()") == {"pure"}
    assert "paths" not in project.read("skills/shop/rules/timers.md")


def test_a_narrower_pattern_takes_a_dropped_ones_place(project, book):
    project.rule("shop/timers", book.body("setInterval(() => cart.saveAll())", prose="Not in `setInterval`."))
    book.history(*["setInterval(tick)"] * 10, *["a.saveAll()"] * 10)
    book.draft()
    assert book.triggered("a.ts", "setInterval(() => {\n  page.saveAll()\n})") == {"timers"}
    assert book.triggered("a.ts", "setInterval(tick)") == set()


def test_the_root_commit_huge_commits_and_the_rules_own_files_do_not_count(project, book):
    project.rule("shop/timers", book.timers)
    project.write("src/old.ts", "setInterval(tick)\n")
    book.history(*["setInterval(tick)"] * 18, "setInterval(tick)\n" * 2_001)
    project.write("skills/shop/notes.md", "setInterval(tick)\n")
    book.history()

    printed = project.run("draft", "shop").stdout

    assert "too short to judge patterns by (18 usable commits, of 20 needed)" in printed
    assert book.triggered("a.ts", "setInterval(tick)") == {"timers"}


def test_a_phrase_of_sql_is_not_looked_for_in_prose(project, book):
    project.rule("shop/paging", book.body("select id from rows order by id offset 900;", language="sql"))
    project.rule("shop/other", book.body("create index on rows (id);", language="sql"))
    book.draft()
    query = "select name from users order by name offset 20"
    assert book.triggered("a.py", query) == {"paging"}
    assert book.triggered("NOTES.md", query) == set()
