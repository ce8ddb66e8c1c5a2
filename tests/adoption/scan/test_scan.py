import os

from helpers import commit
from shop import ENTRY, NOTES, bullets, open_shop

from rulefold.base.tokens import tokens_in


def warnings_of(project, *arguments):
    found = project.json("scan", *arguments)["diagnostics"]
    return [(one["code"], one["file"], one["line"]) for one in found if one["severity"] == "warning"]


def test_scan_prices_the_start_file_by_file_and_changes_nothing(shop):
    before = shop.tree(), sorted(os.walk(os.environ["HOME"]))
    scan = shop.json("scan")
    assert (shop.tree(), sorted(os.walk(os.environ["HOME"]))) == before
    [(name, claude)] = scan["agents"].items()
    assert name == "claude"
    assert claude["files"] == [
        {"file": "CLAUDE.md", "tokens": tokens_in(ENTRY), "why": "always on"},
        {"file": "src/parser/NOTES.md", "tokens": tokens_in(NOTES), "why": "imported by CLAUDE.md"},
    ]
    assert claude["start"] == claude["taskMedian"] == tokens_in(ENTRY) + tokens_in(NOTES)
    assert claude["planned"]["start"] < claude["planned"]["taskMedian"] < claude["taskMedian"]
    assert (scan["tasks"], scan["diagnostics"]) == ({"count": 9, "from": "commits"}, [])


def test_the_typical_task_is_the_median_commit(project):
    project.write("src/cart/CLAUDE.md", bullets("CART"))
    project.write(".claude/rules/find.md", f'---\npaths: ["src/{{cart,search}}/**"]\n---\n{bullets("FIND", 3)}')
    open_shop(project, "A shop.\n")
    claude = project.json("scan")["agents"]["claude"]
    assert claude["taskMedian"] - claude["start"] == tokens_in(bullets("FIND", 3))
    assert "fine as it is" in project.run("scan").stdout


def test_nested_files_count_only_for_an_agent_that_is_told_to_read_them(project):
    project.write("src/AGENTS.md", bullets("NESTED"))
    open_shop(project, "A shop.\n", "AGENTS.md")
    assert warnings_of(project) == [("ignored-file", "src/AGENTS.md", 1)]
    assert project.json("scan")["agents"]["codex"]["taskMedian"] < 10
    project.write("AGENTS.md", "Read the nearest `AGENTS.md` first.\n")
    assert warnings_of(project) == []
    assert project.json("scan")["agents"]["codex"]["taskMedian"] > tokens_in(bullets("NESTED"))


def test_comments_and_cut_text_are_not_counted_as_sent(project):
    project.write("CLAUDE.md", f"<!--\n{bullets('COMMENT')}-->\nA shop.\n")
    project.write("AGENTS.md", bullets("LONG", 800))
    agents = project.json("scan")["agents"]
    assert agents["claude"]["start"] < 10
    assert agents["codex"]["start"] == tokens_in(bullets("LONG", 800)[:32_768])
    assert ("over-limit", "AGENTS.md", 1) in warnings_of(project)


def test_what_is_wrong(project):
    twice = "- Keep the cause of an error when you wrap it in another one.\n"
    project.write("CLAUDE.md", f"# Shop\n\n{twice}- The cart is in `src/cart/basket.js`.\n")
    project.write(".claude/rules/again.md", f"---\ndescription: x\n---\n\n{twice}")
    project.write(".claude/rules/dead.md", '---\npaths:\n  - "src/**"\n  - "lib/**"\n---\nRule.\n')
    project.write(".claude/rules/wrong.md", "---\nglobs: src/**\n---\nRule.\n")
    project.write(".claude/skills/loose.md", "Steps.\n")
    project.write(".cursor/rules/plain.md", "Rule.\n")
    project.write("src/cart/main.js", "")
    commit()
    assert warnings_of(project) == [
        ("double-load", ".claude/rules/again.md", 5),
        ("dead-glob", ".claude/rules/dead.md", 4),
        ("always-loaded", ".claude/rules/wrong.md", 1),
        ("ignored-file", ".claude/skills/loose.md", 1),
        ("ignored-file", ".cursor/rules/plain.md", 1),
        ("stale-reference", "CLAUDE.md", 4),
    ]


def test_an_import_that_is_too_deep(project):
    project.write("CLAUDE.md", "@1.md\n")
    for number in range(1, 6):
        project.write(f"{number}.md", f"Text.\n\n@{number + 1}.md\n" if number < 5 else "Text.\n")
    assert warnings_of(project) == [("ignored-file", "4.md", 3)]


def test_another_project_is_named_from_its_own_root(project):
    project.write("other/AGENTS.md", "The cart is in `src/cart/basket.js`.\n")
    project.write("other/src/cart/main.js", "")
    assert warnings_of(project, "other") == [("stale-reference", "AGENTS.md", 1)]
    assert "no history to replay" in project.run("scan", "other").stdout


def test_a_project_without_instructions(project):
    assert project.json("scan")["agents"] == {}
    assert project.json("scan", "--agent", "gemini")["agents"]["gemini"]["start"] == 0


def test_a_file_that_cannot_be_read_is_one_more_finding(project):
    project.write("CLAUDE.md", "A café.\n".encode("cp1252"))
    project.write("AGENTS.md", "A shop.\n".encode("utf-16"))
    project.write(".rulefold/adopt.json", "<<<<<<< HEAD\n")
    project.write(".claude/rules/caf\udce9.md", "A rule.\n")
    (project.root / ".claude/rules/shared.md").symlink_to(project.write("../shared.md", "A rule.\n"))
    found = {(one["code"], one["file"]) for one in project.json("scan")["diagnostics"]}
    assert found == {
        ("not-utf8", "CLAUDE.md"),
        ("not-utf8", "AGENTS.md"),
        ("bad-json", ".rulefold/adopt.json"),
        ("left-alone", ".claude/rules/shared.md"),
    }


def test_a_misnamed_entry_file(project):
    project.write("AGENT.md", "A shop.\n")
    assert warnings_of(project) == [("ignored-file", "AGENT.md", 1)]


def test_what_adopt_wrote_gives_no_warning(project):
    project.write("CHANGELOG.md", "")
    open_shop(project, f"{ENTRY}\n## Changelog\n\n{bullets('CHANGE')}")
    project.run("adopt")
    assert "CHANGE-1" in project.read(".claude/rules/topics/changelog.md")
    assert warnings_of(project) == []
