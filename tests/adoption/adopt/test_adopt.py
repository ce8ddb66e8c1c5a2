"""`adopt` with the plan that it makes by itself."""

import os

import pytest
from helpers import commit, git
from shop import ENTRY, NOTES, bullets, files_of, open_shop, start_text

from rulefold.model.agents import AGENTS


def test_what_few_tasks_need_moves_and_the_rest_stays_in_order(shop):
    shop.run("adopt")
    at_start = start_text(shop)
    assert [mark in at_start for mark in ("RELEASE-", "COMMIT-", "BILLING-", "PARSER-")] == [False] * 4
    assert shop.read("CLAUDE.md").startswith(
        "# Shop\n\nA web shop. The parser is described in src/parser/NOTES.md today.\n\n"
        "## Commands\n\n- Install with `npm install`, and run `npm test`.\n\n"
        f"## Releases\n\n- Never publish from a laptop.\n\n## Naming\n\n{bullets('NAMING')}\n<!-- rulefold-topics:start"
    )
    assert shop.read(".agents/topics/releases.md").endswith(f"---\n\n## Releases\n\n{bullets('RELEASE')}")
    assert "- `.agents/topics/git.md`: before you run `git commit`, `git push` or `gh pr`." in at_start
    assert "- `.claude/rules/topics/billing.md`: before you edit `src/billing/`." in at_start


def test_an_imported_document_is_pointed_at(shop):
    shop.run("adopt")
    assert [path for path, data in files_of(shop).items() if b"PARSER-1" in data] == ["src/parser/NOTES.md"]
    assert shop.read("src/parser/NOTES.md") == NOTES
    assert "- `src/parser/NOTES.md`: before you edit `src/parser/`." in start_text(shop)
    assert "NOTES.md`" not in start_text(shop, "cursor")  # which never followed the import


def test_no_agent_pays_more_and_scan_foretells_the_result(shop):
    before = shop.json("scan", "--agent", "all")["agents"]
    foretold = shop.json("scan")["agents"]["claude"]["planned"]
    shop.run("adopt")
    after = shop.json("scan", "--agent", "all")["agents"]
    assert {key: after["claude"][key] for key in foretold} == foretold
    assert after["claude"]["taskMedian"] < before["claude"]["taskMedian"]
    assert [name for name in AGENTS for key in foretold if after[name][key] > before[name][key]] == []


def test_a_dry_run_gives_a_reason_for_each_item_and_changes_nothing(shop):
    before = files_of(shop)
    shown = shop.run("adopt", "--dry-run").stdout
    items = shop.json("adopt", "--dry-run")["items"]
    assert files_of(shop) == before
    assert "stays: a prohibition" in shown
    assert '-> releases: its heading is "Releases"' in shown
    assert len(items) == 3 + 15 + 30 + 15 + 14
    assert all(item["why"] for item in items)


def test_a_second_run_and_a_sync_change_nothing(shop):
    shop.run("adopt")
    adopted = files_of(shop)
    assert "fine as it is" in shop.run("adopt").stdout
    shop.run("sync", "--check")
    shop.run("sync")
    assert files_of(shop) == adopted


def test_a_small_saving_is_not_taken(project):
    open_shop(project, f"# Shop\n\n## Naming\n\n{bullets('NAMING', 200)}\n## Releases\n\n{bullets('RELEASE')}")
    before = files_of(project)
    assert "fine as it is: moving text would save a typical task only" in project.run("adopt").stdout
    assert files_of(project) == before


def test_text_for_files_that_most_tasks_touch_stays(shop):
    for number in range(20):
        shop.write("src/billing/main.js", f"// again {number}\n")
        commit()
    shop.run("adopt")
    assert ("BILLING-1" in start_text(shop), "RELEASE-1" in start_text(shop)) == (True, False)


def test_the_row_stands_where_every_reader_of_the_text_sees_it(project):
    open_shop(project, name="AGENTS.md")
    project.write("CLAUDE.md", "@AGENTS.md\n")
    project.run("adopt", "--agent", "claude")
    assert project.read("CLAUDE.md") == "@AGENTS.md\n"
    for agent in ("claude", "codex", "cursor", "copilot", "antigravity"):
        assert ".agents/topics/releases.md" in start_text(project, agent)


def test_a_symlinked_entry_file_stays_a_symlink(project):
    open_shop(project, name="AGENTS.md")
    os.symlink("AGENTS.md", "CLAUDE.md")
    project.run("adopt")
    assert os.path.islink("CLAUDE.md")
    assert project.read("AGENTS.md").count(".agents/topics/releases.md") == 1


def test_a_cursor_project_gets_cursor_rules(project):
    open_shop(project, f"---\nalwaysApply: true\n---\n\n{ENTRY}", name=".cursor/rules/shop.mdc")
    project.run("adopt")
    assert project.read(".cursor/rules/shop.mdc").startswith("---\nalwaysApply: true\n---\n\n# Shop")
    assert project.read(".cursor/rules/topics/billing.mdc").startswith("---\nglobs: src/billing/**/*\n")
    project.run("sync", "--check")


def test_a_file_saved_on_windows_keeps_its_form_and_gives_the_same_topics(shop):
    shop.run("adopt")
    clean = files_of(shop)
    shop.run("adopt", "--undo")
    shop.write("CLAUDE.md", "\ufeff" + ENTRY.replace("\n", "\r\n"))
    shop.run("adopt")
    saved = files_of(shop)
    assert saved["CLAUDE.md"] == b"\xef\xbb\xbf" + clean["CLAUDE.md"].replace(b"\n", b"\r\n")
    assert saved[".agents/topics/releases.md"] == clean[".agents/topics/releases.md"]


def test_links_still_lead_to_the_same_places(project):
    links = "- See [the cart](src/cart/main.js), [naming](#naming) and [the web](https://example.com/a).\n"
    open_shop(
        project, ENTRY.replace("- Never publish", f"{links}- Never publish").replace("A web", "[Go](#commits) A web")
    )
    project.run("adopt")
    moved = project.read(".agents/topics/releases.md")
    assert "[the cart](../../src/cart/main.js), [naming](../../CLAUDE.md#naming)" in moved
    assert "(https://example.com/a)" in moved
    assert "## Commits\n" in project.read("CLAUDE.md")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (f"<!-- Generated by a script. Do not edit. -->\n{ENTRY}", "a tool generates it"),
        (f"{ENTRY}\n```sh\nnpm start\n", "fence is not closed"),
        (f"{ENTRY}\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", "merge"),
    ],
    ids=["generated", "open fence", "conflict"],
)
def test_a_file_that_cannot_be_cut_safely_is_left_alone(project, entry, cause):
    open_shop(project, entry)
    [note] = project.json("adopt")["diagnostics"]
    assert ("leaves this file alone" in note["message"], cause in note["message"]) == (True, True)
    assert project.read("CLAUDE.md") == entry


@pytest.mark.parametrize("name", ["CLAUDE.local.md", "CLAUDE.md"])
def test_private_text_never_moves_into_shared_files(project, name):
    project.write(".gitignore", "CLAUDE.md\n")
    open_shop(project, name=name)
    before = files_of(project)
    assert project.codes("adopt") == ["left-alone"]
    assert files_of(project) == before


def test_moved_text_never_goes_where_git_would_ignore_it(shop):
    shop.write(".gitignore", ".claude/\n.agents/\n")
    shop.run("adopt")
    commit()
    git("clean", "-fdx")
    assert "BILLING-1" in shop.read("agent-topics/billing.md")
    assert "agent-topics/releases.md" in start_text(shop)


def test_the_list_stands_before_the_place_where_an_agent_cuts_the_file(project):
    top = "---\n# a comment\nowner: us\n---\n<!-- BEGIN tool -->\n\n## Theirs\n\nText.\n\n<!-- END tool -->\n\n"
    open_shop(project, f"{top}## Naming\n\n{bullets('NAMING', 400)}\n## Releases\n\n{bullets('R', 90)}", "AGENTS.md")
    project.run("adopt")
    text = project.read("AGENTS.md")
    assert text.startswith(f"{top}<!-- rulefold-topics:start")
    assert text.count("NAMING-") == 400


def test_one_run_makes_only_so_many_topics(project):
    recipes = "".join(f"## Adding a widget{number}\n\n{bullets(f'W{number}', 10 + number)}\n" for number in range(30))
    open_shop(project, f"# Shop\n\n{recipes}")
    project.run("adopt")
    assert len(project.tree(".agents/topics")) == 24
    assert ("W5-1:" in start_text(project), "W6-1:" in start_text(project)) == (True, False)


def test_a_project_elsewhere_and_without_git(project):
    project.write("other/CLAUDE.md", ENTRY)
    for folder in ("cart", "search", "billing", "parser", "admin"):
        project.write(f"other/src/{folder}/main.js", "")
    changed = [change["path"] for change in project.json("adopt", "other")["changes"]]
    assert ".agents/topics/releases.md" in changed
    assert "RELEASE-1" in project.read("other/.agents/topics/releases.md")
    assert project.codes("adopt", "nowhere", status=1) == ["no-project"]


def test_a_project_without_instructions(project):
    assert "Nothing was changed" in project.run("adopt").stdout
    assert project.tree() == {}


def test_an_agent_that_the_project_does_not_use_blocks_no_document(project):
    open_shop(project, "# Shop\n\nSee @src/parser/NOTES.md.\n", "GEMINI.md")
    project.run("adopt")
    assert "PARSER-1" not in start_text(project, "gemini")


def test_a_package_of_a_larger_repository(project, monkeypatch):
    open_shop(project, name="packages/app/AGENTS.md")
    before = files_of(project)
    monkeypatch.chdir("packages/app")
    project.run("adopt", ".")
    assert "Paths are from `packages/app/`." in project.read("packages/app/AGENTS.md")
    project.run("sync", "--check")
    project.run("adopt", "--undo")
    assert files_of(project) == before


def test_import_takes_topics_with_their_triggers_and_leaves_out_the_lists(shop):
    shop.run("adopt")
    shop.run("import", ".", "--to", "skills")
    rules = [data.decode() for path, data in shop.tree("skills").items() if "/rules/" in path]
    [releases] = [rule for rule in rules if "RELEASE-1" in rule]
    [parser] = [rule for rule in rules if "PARSER-1" in rule]
    assert ("- git tag" in releases, "load: lazy" in releases, "src/parser/" in parser) == (True, True, True)
    assert [rule for rule in rules if "More rules" in rule or "unless you already have" in rule] == []
    shop.run("build")
