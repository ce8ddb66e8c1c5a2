"""Where drafts go, and that nothing of a person's is changed."""

import tomllib

import pytest
import yaml
from helpers import git
from hypothesis import given
from hypothesis import strategies as st

from rulefold.adoption.drafting.overrides_file import with_added_overrides
from rulefold.base.diagnostics import Position
from rulefold.base.text import decode
from rulefold.markdown.frontmatter import split_frontmatter, with_added_fields

RULE = "skills/shop/rules/timers.md"


def only_adds(before, after):
    rest = iter(after)
    return all(byte in rest for byte in before)


def is_one_insertion(before, after):
    added = len(after) - len(before)
    return added > 0 and any(after[:place] + after[place + added :] == before for place in range(len(before) + 1))


def test_the_keys_are_written_as_a_person_would(project, book):
    project.rule("shop/timers", book.timers, title="Stop them")
    printed = project.run("draft", "shop").stdout
    assert project.read(RULE).startswith(
        "---\ntitle: Stop them\n"
        "appliesWhen: Stop them (e.g. `setInterval()`)\n"
        "paths:\n  - '**/*.{js,jsx,ts,tsx,mjs,cjs,mts,cts,vue,svelte,astro,html}'\n"
        "whenCode:\n  - '\\bsetInterval[(<]'\n---\n"
    )
    assert "Wrote keys for 1 rule of shop (appliesWhen 1, paths 1, whenCode 1) into 1 rule file." in printed


@pytest.mark.parametrize(
    "head",
    [
        "",
        "# Stop them\n\n",
        "<!-- Licence -->\n---\ntitle:   Stop them # all\n\n# a comment\ntags: [a,   b]\n...\n",
        "---\n  title: Stop them\n  tags:\n  - a\n---\n",
        "---\n---\n",
        "---\ndescription: |\n  Two\n  lines\n---\n",
    ],
)
@pytest.mark.parametrize(("bom", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_every_other_byte_is_kept_and_a_second_run_changes_nothing(project, book, head, bom, ending):
    before = (bom + (head + book.timers).replace("\n", ending)).encode()
    file = project.write(RULE, before)

    book.draft()

    after = file.read_bytes()
    assert is_one_insertion(before, after)
    assert after.startswith(bom.encode())
    assert after.count(b"\n") == after.count(ending.encode())
    tree = project.tree()
    assert book.draft()["drafted"] == []
    assert project.tree() == tree
    assert book.triggered("a.ts", "setInterval(tick)") == {"timers"}


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("appliesWhen:", "appliesWhen"),
        ("AppliesWhen: Starting a timer.", "appliesWhen"),
        ("globs:", "paths"),
        ("paths: []", "paths"),
        ("whenCode: []", "whenCode"),
        ("when_code: [x]", "whenCode"),
        ("reviewWith: []", "reviewWith"),
        ("reviewWith: off", "reviewWith"),
    ],
)
def test_a_key_that_a_person_wrote_is_left_alone(project, book, line, key):
    project.write(RULE, f"---\n{line}\n---\n\n{book.timers}\n\nSee [this](other.md).\n")
    project.rule("shop/other")
    project.rule("shop/off")
    project.write("rulefold.toml", '[overrides."shop/off"]\ndisable = true\n')
    keys = book.keys()["timers"]
    assert keys
    assert key not in keys


def test_a_trigger_section_and_an_override_count_as_written(project, book):
    project.rule("shop/timers", f"## Trigger\n\nStarting a timer.\n\n{book.timers}")
    project.write("rulefold.toml", '[overrides."shop/timers"]\nwhen-code = []\n')
    assert book.keys() == {}


def test_ignored_frontmatter_is_not_buried_under_new_keys(project, book):
    project.write(RULE, f"# Stop them\n\n---\nappliesWhen: Starting a timer.\nimpact: HIGH\n---\n\n{book.timers}\n")
    found = book.draft()
    assert found["drafted"] == []
    assert "mend that first" in found["undrafted"][0]["why"]


def test_a_dry_run_shows_the_values_and_writes_nothing(project, book):
    project.rule("shop/timers", book.timers, title='"Stop\\e[2J them"')
    before = project.tree()
    printed = project.run("draft", "shop", "--dry-run").stdout
    assert "  whenCode: \\bsetInterval[(<]\n" in printed
    assert "Stop\\x1b[2J them" in printed
    assert project.tree() == before


def test_an_upstream_skill_gets_overrides(project, publisher, book):
    publisher.skill("shop")
    publisher.reference("shop/timers", book.timers)
    publisher.reference("shop/replaced", book.timers)
    publisher.reference("shop/pure", book.body("rows.sortInPlace()"))
    publisher.release("v1")
    project.run("add", publisher.url)
    project.rule("team/mine", replaces="shop/replaced")
    mine = '\n[overrides."Shop/Timers.md"]  # ours\nappliesWhen   = "Starting a timer."\n\n# The end\n'
    before = (project.read("rulefold.toml") + mine).replace("\n", "\r\n").encode()
    file = project.write("rulefold.toml", before)
    copies = project.tree(".rulefold")

    assert set(book.keys()) == {"timers", "pure"}

    after = file.read_bytes()
    assert project.tree(".rulefold") == copies
    assert only_adds(before.splitlines(keepends=True), after.splitlines(keepends=True))
    assert b"whenCode = ['\\bsetInterval[(<]']\r\n" in after
    assert tomllib.loads(after.decode())["overrides"]["Shop/Timers.md"]["appliesWhen"] == "Starting a timer."
    assert book.triggered("a.ts", "setInterval(tick)") == {"timers"}
    assert book.draft()["drafted"] == []


def test_the_rules_of_a_handbook_get_overrides(project, book):
    text = f"# Shop\n\n## Stop timers\n\n{book.timers}\n\n## Sort copies\n\n{book.body('rows.sortInPlace()')}\n"
    project.write("skills/shop/HANDBOOK.md", text)
    assert {rule["file"] for rule in book.draft()["drafted"]} == {"rulefold.toml"}
    assert project.read("skills/shop/HANDBOOK.md") == text
    assert book.triggered("a.ts", "setInterval(tick)") == {"stop-timers"}


@pytest.mark.parametrize("kind", ["read-only", "symlink", "linked-to", "hard link"])
def test_a_file_that_cannot_take_keys_gets_an_override(project, book, kind):
    file = project.rule("shop/timers", book.timers)
    other = project.rule("other/plain").with_name("timers.md")
    if kind == "read-only":
        file.chmod(0o444)
    elif kind == "symlink":
        file.rename(other)
        file.symlink_to(other)
    elif kind == "linked-to":
        other.symlink_to(file)
    else:
        other.hardlink_to(file)
    sources = project.tree("skills")

    [drafted] = book.draft()["drafted"]

    assert drafted["file"] == "rulefold.toml"
    assert project.tree("skills") == sources
    assert book.triggered("a.ts", "setInterval(tick)") == {"timers"}


def test_skills_outside_the_project_are_not_edited(project, publisher, book):
    publisher.rule("shop/timers", book.timers)
    project.write("rulefold.toml", 'skills = "../theirs/skills"')
    theirs = publisher.tree()
    assert [rule["file"] for rule in book.draft()["drafted"]] == ["rulefold.toml"]
    assert publisher.tree() == theirs


@pytest.mark.parametrize("obstacle", ["read-only", "git ignores"])
def test_no_override_is_written_where_it_would_do_harm(project, book, obstacle):
    project.rule("shop/timers", book.timers).chmod(0o444)
    settings = project.write("rulefold.toml", "")
    if obstacle == "read-only":
        settings.chmod(0o444)
    else:
        git("init")
        project.write(".gitignore", "skills/shop/\n")
    found = book.draft()
    assert obstacle in found["dropped"][0]["why"]
    assert settings.read_bytes() == b""


def test_a_subfolder_of_a_repository_without_commits(project, book, monkeypatch):
    project.rule("shop/timers", book.timers)
    git("init")
    monkeypatch.chdir(project.write("src/deep/a.ts", "").parent)
    found = book.draft()
    assert (found["commits"], found["drafted"][0]["file"]) == (0, RULE)
    assert "whenCode" in project.read(RULE)


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("shpo", "unknown-skill", "did you mean `shop`"),
        ("deploy", "not-compiled", "installed as it is"),
        ("off", "unknown-skill", "is disabled"),
    ],
)
def test_a_skill_that_cannot_be_drafted(project, book, name, code, words):
    project.rule("shop/timers", book.timers)
    project.rule("off/timers", book.timers)
    project.write("skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys.\n---\n\nRun it.\n")
    project.write("rulefold.toml", "[overrides.off]\ndisable = true\n")
    [error] = project.errors("draft", name)
    assert error["code"] == code
    assert words in error["message"]


def test_sources_that_do_not_build_are_reported_and_left_alone(project, book):
    project.rule("shop/timers", book.timers)
    project.rule("shop/faulty", impact="HUGE")
    before = project.tree()
    [error] = project.errors("draft", "shop")
    assert (error["file"], error["line"]) == ("skills/shop/rules/faulty.md", 3)
    assert project.tree() == before


TEXTS = st.text(st.sampled_from("ab \\'\"`#:-[]{}(),*&!|>%@?^$.=~“”é界\t\u00a0"), min_size=1) | st.sampled_from(
    ["true", "null", "1.10", "no", "---", "a: b", "- a"]
)
VALUES = st.fixed_dictionaries(
    {
        "appliesWhen": TEXTS,
        "whenCode": st.lists(TEXTS | st.fixed_dictionaries({"pattern": TEXTS, "files": TEXTS}), min_size=1, max_size=3),
    }
)


@given(VALUES, st.sampled_from(["", "---\ntitle: A: b # c\n---\n", "\ufeff---\r\n tags: a\r\n---\r\n"]))
def test_frontmatter_reads_back_the_same(values, head):
    before = f"{head}Text.".encode()
    after = with_added_fields(before, values)
    fields, body, _ = split_frontmatter(decode(after, ""), Position(""))
    assert ({key: fields.values[key] for key in values}, body) == (values, "Text.")
    assert is_one_insertion(before, after)
    if not head:
        assert yaml.safe_load(after.decode().removesuffix("---\nText.")) == values


@given(
    VALUES,
    st.sampled_from(
        [
            "",
            "# only a comment",
            '[overrides."shop/a"]\nimpact = "LOW"',
            '[overrides."shop/a"]\r\n# soon\n[lint]\n',
            '[overrides]\n"shop/a" = { impact = "LOW", route = { owner = "}" } } # ours\n',
            '[overrides]\n"shop/a" = {}\n',
            '[overrides]\n"shop/a".impact = "LOW"\n',
            '\ufeffoverrides."shop/a".impact = "LOW"\n[lint]\n',
            '[overrides."shop/a".route]\nowner = "us"\n',
        ]
    ),
)
def test_overrides_read_back_the_same(values, text):
    expected = tomllib.loads(text.removeprefix("\ufeff"))
    for ref in ("shop/a", "shop/b"):
        expected.setdefault("overrides", {}).setdefault(ref, {}).update(values)
    after = with_added_overrides(text.encode(), {"shop/a": values, "shop/b": values})
    assert tomllib.loads(after.decode("utf-8-sig")) == expected
    assert only_adds(text.encode(), after)


def test_overrides_between_braces_are_refused_whole(project, book):
    project.rule("shop/timers", book.timers).chmod(0o444)
    project.rule("shop/pure", book.body("rows.sortInPlace()"))
    project.write("rulefold.toml", "overrides = {}\n")
    before = project.tree()
    assert project.codes("draft", "shop", status=1) == ["bad-toml"]
    assert project.tree() == before


def test_a_lazy_rule_keeps_its_row_and_a_manual_skill_stays_silent(project, book):
    project.rule("shop/timers", book.timers, load="lazy", intent="timer")
    assert "whenCode" not in book.keys("--dry-run")["timers"]
    project.rule("shop/timers", book.timers)
    assert "whenCode" in book.keys("--dry-run")["timers"]
    project.write("skills/shop/SKILL.md", "---\ndescription: Shop.\ndisable-model-invocation: true\n---\n")
    assert "whenCode" not in book.keys("--dry-run")["timers"]


@pytest.mark.parametrize("head", ['+++\ntitle = "A"\n+++\n', "---\n{title: A}\n---\n"])
def test_no_second_frontmatter_is_put_above_another_kind(head):
    assert with_added_fields(f"{head}Text.".encode(), {"paths": ["a"]}) is None


def test_an_override_with_entries_in_tables_of_their_own_is_extended():
    before = b'[overrides."a/b"]\ntags = ["x"]\n\n[[overrides."a/b".violatedBy]]\npattern = "x"\n'
    after = with_added_overrides(before, {"a/b": {"appliesWhen": "Always."}})
    assert tomllib.loads(after.decode())["overrides"]["a/b"]["appliesWhen"] == "Always."
