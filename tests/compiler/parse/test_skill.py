import pytest


@pytest.mark.parametrize(
    "path",
    [
        *("rules/close.md", "references/close.md", "reference/close.md"),
        *("Rules/close.MD", "rules/files/close.md", "rules/01-05-close.md", "rules/close.mdc"),
    ],
)
def test_where_rules_are_found(project, routed, path):
    project.write(f"skills/io/{path}", "Release it.\n")
    assert [(rule_id, rule["title"], rule["impact"]) for rule_id, rule in routed().items()] == [
        ("close", "Close", "MEDIUM")
    ]


def test_files_that_are_not_rules(project, routed):
    project.rule("io/close")
    for path in ("rules/_template.md", "rules/README.md", "rules/reviewer-prompt.md", "references/a.md", "AGENTS.md"):
        project.write(f"skills/io/{path}", "## Notes\n\nText.\n")
    assert list(routed()) == ["close"]


@pytest.mark.parametrize(
    ("text", "title", "impact"),
    [
        ("# Close it\n\nText.", "Close it", "MEDIUM"),
        ("---\ntitle: Close it\n---\n## Another heading\n", "Close it", "MEDIUM"),
        ("---\nimpact: 中等\n---\nText.", "Close", "MEDIUM"),
        ("---\nimpact: Medium-High (2x faster)\n---\nText.", "Close", "MEDIUM-HIGH"),
        ("## Close it\n\n**Impact: HIGH** - Handles run out.", "Close it", "HIGH"),
        ("## title\n\nClose it\n\n## severity\n\ncritical\n", "Close it", "CRITICAL"),
        ("# Close it\n\n## severity\nreference\n", "Close it", "LOW"),
        ("---\n\nText between two lines.\n\n---\n", "Close", "MEDIUM"),
    ],
)
def test_title_and_impact(project, routed, text, title, impact):
    project.write("skills/io/rules/close.md", text)
    rule = routed()["close"]
    assert (rule["title"], rule["impact"]) == (title, impact)


def test_headings_as_fields(contract):
    kept = contract("## severity\nhigh", "## bad\n```\nleak()\n```", "## good\n```\nf()\n```", "## when_not\nBorrowed.")
    assert kept == "## severity\nhigh\n\n## when_not\nBorrowed."


@pytest.mark.parametrize(
    "listing",
    [
        "## 1. Handles (io)\n**Impact:** HIGH\n**Description:** Files\nand streams.",
        "## 1.1 Handles (io)\n\n**Impact:** HIGH (fewer leaks)",
        "## Handles (net-, io-)\n**Impact**: high",
        "## 1. Handles\n**Prefix**: `io-`\n**Impact Level**: HIGH",
        "## 1. Handles（io）\n**影响：** 高",
        "## How to read this\nText.\n\n## 1. Handles (io)\n**Impact: HIGH**",
        "## 1. Other (io)\n**Impact:** LOW\n\n## 2. Handles (io-file)\n**Impact:** HIGH",
    ],
)
@pytest.mark.parametrize("folder", ["skills/io/rules", "skills/io"])
def test_a_section_gives_its_rules_a_default_impact(project, routed, listing, folder):
    project.write(f"{folder}/_sections.md", listing)
    project.rule("io/01-05-io-file-close")
    rule = routed()["io-file-close"]
    assert (rule["section"], rule["impact"]) == ("Handles", "HIGH")


def test_sections_order_the_rules(project, routed):
    project.write("skills/io/rules/_sections.md", "## 1. Streams (stream) - start here\n\n## 2. Files (file)\n")
    for name in ("10-file-a", "9-file-b", "loose", "stream-c"):
        project.rule(f"io/{name}")
    assert list(routed()) == ["stream-c", "file-b", "file-a", "loose"]


def test_links_between_rules(project, contract):
    project.rule("io/02-flush")
    kept = contract("See [it](02-flush.md), [[flush]], `flush` and `[[flush]]`.")
    assert kept == "See [it](flush.md), [flush](flush.md), `flush` and `[[flush]]`."


def test_a_linked_image_is_carried_and_a_broken_link_is_a_warning(project):
    project.rule("io/close", "![Flow](../assets/flow.png) and [gone](gone.md)")
    project.write("skills/io/assets/flow.png", b"\x89PNG\r\n\0")
    assert [(found["code"], found["line"]) for found in project.json("build")["diagnostics"]] == [("broken-link", 5)]
    assert project.tree("build/io")["assets/flow.png"] == b"\x89PNG\r\n\0"


def test_metadata_of_other_tools_is_accepted(project):
    project.rule("io/close")
    keys = ("version", "organization", "abstract", "date", "technology", "discipline", "type")
    project.write("skills/io/metadata.json", dict.fromkeys(keys, "x") | {"references": [], "title": "Handles"})
    assert project.json("build")["diagnostics"] == []
    assert "Handles" in project.read("build/io/SKILL.md")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('{\n"title": }', "bad-json"),
        ('{\n"companion": []}', "misspelt-key"),
        ('{\n"companions": [{"skill": "css", "mode": "conditional"}]}', "bad-value"),
        ('{\n"description": "%s"}' % ("x" * 1025), "long-description"),
    ],
)
def test_bad_metadata_is_an_error_with_its_line(project, text, code):
    project.rule("io/close")
    project.write("skills/io/metadata.json", text)
    [error] = project.errors("build")
    assert (error["code"], error["file"], error["line"]) == (code, "skills/io/metadata.json", 2)
