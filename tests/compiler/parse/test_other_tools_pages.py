"""Pages that were written for a documentation site or another tool build, with their titles and conditions."""

import pytest

PREAMBLES = [
    "<!--\nCopyright 2031 Example\n\n# Terms\n-->\n",
    "<!-- SPDX-License-Identifier: MIT -->\n\n<!-- markdownlint-disable -->\n\n",
    "[//]: # (Copyright Example)\n\n",
    "{/* Copyright Example */}\n\nimport Tabs from '@theme/Tabs';\n\n",
    "/*\n * Copyright Example\n */\n\n",
    "# Copyright 2031 Example\n# All rights reserved.\n\n",
    "[![Build](https://example.com/b.svg)](https://example.com)\n\n",
]
PERMALINKS = [
    " <sup>[link](#close)</sup>",
    "<sup>[[link](#close)]</sup>",
    ' <sup><a href="#close">link</a></sup>',
    " [¶](#close)",
    ' <a class="headerlink" href="#close">#</a>',
    " <!-- omit in toc -->",
    " {#close}",
]


@pytest.mark.parametrize("above", PREAMBLES)
def test_the_title_may_stand_below_a_licence(project, routed, above):
    project.write("skills/io/rules/r1.md", f"{above}# Close handles\n\nClose it.\n")
    assert routed()["r1"]["title"] == "Close handles"
    page = project.read("build/io/rules/r1.md")
    assert page.count("Close handles") == 1
    assert above.strip() in page


@pytest.mark.parametrize("above", PREAMBLES)
def test_a_handbook_and_an_agents_file_may_open_with_a_licence(project, above):
    project.write("AGENTS.md", f"{above}# Files\n\nBe careful.\n\n## Close\n\nClose it.\n\n## Flush\n\nFlush it.\n")
    assert project.json("split", "AGENTS.md", "--to", "split")["rules"] == ["close", "flush"]
    assert '"Files"' in project.read("split/metadata.json")
    project.run("import", ".", "--to", "skills")
    assert sorted(project.tree("skills/project/rules")) == ["001-files.md", "002-close.md", "003-flush.md"]
    assert above.strip() in project.read("skills/project/rules/001-files.md")


@pytest.mark.parametrize("permalink", PERMALINKS)
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("rules/close-handles.md", "# Close Handles{0}\n\nClose it.\n"),
        ("HANDBOOK.md", "# Files\n\n## Close Handles{0}\n\nClose it.\n\n## Flush\n\nFlush it.\n"),
        ("HANDBOOK.md", "# Files\n\n- Close Handles{0}\n- Flush{0}\n"),
    ],
)
def test_a_permalink_is_no_part_of_a_title(project, routed, path, text, permalink):
    project.write(f"skills/io/{path}", text.format(permalink))
    assert "Close Handles" in [rule["title"] for rule in routed().values()]


@pytest.mark.parametrize("title", ["Avoid O(n<sup>2</sup>)", "Write `<!-- why -->` and `{#id}`"])
def test_markup_that_is_part_of_a_title_stays(project, routed, title):
    project.write("skills/io/rules/r1.md", f"# {title}\n\nDo so.\n")
    assert routed()["r1"]["title"] == title


def test_namesakes_in_subfolders_are_told_apart_by_those(project, routed):
    for path in ("index", "db/index", "web/forms/index", "db/testing", "web/Testing", "db/joins"):
        project.write(f"skills/io/rules/{path}.md", f"About {path}.\n")
    project.write("skills/io/rules/web/links.md", "See [the database](../db/index.md).\n")
    assert set(routed()) == {"index", "db-index", "web-forms-index", "db-testing", "web-Testing", "joins", "links"}
    assert "(db-index.md)" in project.read("build/io/rules/links.md")
    assert "About db/index." in project.run("pack", "io/db-index").stdout


@pytest.mark.parametrize("folder", ["rules", "references"])
@pytest.mark.parametrize("other", ["flush.md", "flush.mdx"])
def test_mdx_pages_are_rules(project, routed, folder, other):
    project.write(f"skills/io/{folder}/close.mdx", "# Close handles\n\n<Note>\nClose it.\n</Note>\n")
    project.write(f"skills/io/{folder}/{other}", "Flush it.\n")
    assert set(routed()) == {"close", "flush"}
    assert "Close it." in project.read("build/io/contracts/close.md")


def test_an_mdx_page_may_be_the_handbook(project, routed):
    project.write("skills/io/guide.mdx", "# Files\n\n## Close\n\nClose it.\n\n## Flush\n\nFlush it.\n")
    assert set(routed()) == {"close", "flush"}


def test_an_mdx_page_takes_no_markdown_rules_place(project, routed):
    project.rule("io/db/close")
    for path in ("rules/db/close.mdx", "rules/web/close.mdx", "references/more.mdx"):
        project.write(f"skills/io/{path}", "---\ntitle: Other\n---\nOther text.\n")
    assert {rule_id: rule["title"] for rule_id, rule in routed().items()} == {"close": "db/close", "web-close": "Other"}
    assert project.codes("build") == ["not-a-rule", "not-a-rule"]


def test_a_copied_skill_with_mdx_references_is_still_copied(project):
    project.write("skills/io/SKILL.md", "---\nname: io\ndescription: Files.\n---\nSteps.\n")
    project.write("skills/io/references/more.mdx", "More.\n")
    project.run("build")
    assert project.tree("build/io") == project.tree("skills/io")


@pytest.mark.parametrize(
    ("name", "text", "condition"),
    [
        ("r.mdc", "---\ndescription: Opening a file\n---\n# Close\n\nDo.", "Opening a file"),
        ("r.mdc", "---\ndescription: Files\nappliesWhen: Opening a file\n---\n# Close\n\nDo.", "Opening a file"),
        ("r.mdc", "---\ndescription:\n---\n# Close\n\nDo.", "Close"),
        ("r.md", "---\ndescription: Why handles leak\n---\n# Close\n\nDo.", "Close"),
        ("r.md", "# Close\n\nDo.\n\n## Trigger\n\nOpening\na file.\n\nMore.\n\n## Fix\n\nDo.", "Opening a file."),
        ("r.md", "## TRIGGER:\n\n- Opening a file.\n- Locking\n\nDo.", "Opening a file; Locking"),
        ("r.md", "# Close\n\n## When to use\n\nWhile:\n\n- opening\n- locking", "While: opening; locking"),
        ("r.md", "# Close\n\n**Trigger:** Opening a file.\n**Owner:** us\n\nDo.", "Opening a file."),
        ("r.md", "# Close\n\nDo.\n\n## Triggers\n\nA database trigger may close it.", "Close"),
        ("r.md", "# Close\n\n## Trigger\n\n```sql\nCREATE TRIGGER t;\n```", "Close"),
    ],
)
def test_a_condition_in_another_tools_way(project, routed, name, text, condition):
    project.write(f"skills/io/rules/{name}", f"{text}\n")
    built = routed()
    assert built["r"]["appliesWhen"] == condition
    assert built["r"]["title"] in ("Close", "R")

    project.run("split", "build/io/HANDBOOK.md", "--to", "again/io")
    assert f"I1 {condition}\n" in project.run("index", "--skills", "again").stdout
