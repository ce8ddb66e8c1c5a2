"""A skill that is one handbook file, split while building."""

import pytest

HANDBOOK = """\
# Handles

## Table of Contents

- [Close it](#11-close-it)
- [Flush it](#12-flush-it)

## 1. Files

**Impact: HIGH**

### 1.1 Close it

Release it, [after a flush](#12-flush-it), as [the manual][man] says.

**Incorrect:**

```py
### 1.9 Not a rule
leak()
```

Exception: it is borrowed.

### 1.2 Flush it

**Impact: LOW**

Write it out.

## 2. Sockets

### 2.1 Set a timeout

Never wait forever.

## License

Free to copy.

[man]: https://example.com/man
"""


@pytest.mark.parametrize("name", ["HANDBOOK.md", "AGENTS.md", "style-guide.md"])
def test_headings_become_rules(project, routed, name):
    project.write(f"skills/io/{name}", HANDBOOK)
    assert [(rule_id, rule["title"], rule["section"], rule["impact"]) for rule_id, rule in routed().items()] == [
        ("close-it", "Close it", "Files", "HIGH"),
        ("flush-it", "Flush it", "Files", "LOW"),
        ("set-a-timeout", "Set a timeout", "Sockets", "MEDIUM"),
    ]


def test_links_and_closing_matter_survive(project):
    project.write("skills/io/HANDBOOK.md", HANDBOOK)
    assert project.json("build")["diagnostics"] == []
    assert project.read("build/io/contracts/close-it.md") == (
        "# Close it\n\nRelease it, [after a flush](flush-it.md), as [the manual][man] says.\n\n"
        "Exception: it is borrowed.\n\n[man]: https://example.com/man\n"
    )
    assert "Free to copy." in project.read("build/io/HANDBOOK.md")


def test_a_diagnostic_points_into_the_handbook(project):
    project.write("skills/io/HANDBOOK.md", HANDBOOK.replace("Never wait forever.", "See [this](gone.md)."))
    [warning] = project.json("build")["diagnostics"]
    line = HANDBOOK.split("\n").index("Never wait forever.") + 1
    assert (warning["file"], warning["line"]) == ("skills/io/HANDBOOK.md", line)


def test_numbered_list_items_become_rules(project, routed):
    item = (
        '<a name="io--{0}"></a>\n- [1.{1}](#io--{0}) Always {0}.\n\n  > Why? It is safe.\n\n  ```js\n  // bad\n  ```\n'
    )
    items = [item.format(verb, number) for number, verb in enumerate(("close", "flush", "lock"), 1)]
    project.write("skills/io/HANDBOOK.md", "\n".join(["# Guide\n\n## Files\n", *items]))
    assert list(routed()) == ["io-close", "io-flush", "io-lock"]
    assert project.read("build/io/contracts/io-lock.md").endswith("Always lock.\n\n> Why? It is safe.\n")


def test_headings_that_recur_are_parts_of_rules(project, routed):
    rule = "### Always {}\n\n##### Reason\n\nSafety.\n\n##### Example, bad\n\n    leak()\n"
    project.write("skills/io/HANDBOOK.md", "\n".join(["# Guide\n", *map(rule.format, ("close", "flush"))]))
    assert list(routed()) == ["always-close", "always-flush"]
    assert "leak()" not in project.read("build/io/contracts/always-close.md")


def test_a_generated_handbook_splits_back_into_the_same_rules(project, routed):
    project.rule("io/close", "Release it.\n\n## Why\n\nIt leaks.", impact="LOW", reviewWith="flush")
    project.rule("io/flush", appliesWhen="Data is written")
    rules = routed()
    project.write("again/io/HANDBOOK.md", project.read("build/io/HANDBOOK.md"))
    project.run("build", "--skills", "again", "--out", "second")
    assert all(rule["appliesWhen"] in project.read("second/io/RULES_INDEX.md") for rule in rules.values())
    assert project.tree("second/io/rules") == project.tree("build/io/rules")


@pytest.mark.parametrize("title", ["# Team\n\n", ""])
def test_text_above_a_list_without_headings_is_kept(project, title):
    project.write("skills/team/HANDBOOK.md", f"{title}These hold for new code only.\n\n- Name things.\n- Test them.\n")
    project.run("build")
    for page in ("HANDBOOK.md", "NOTES.md"):
        assert project.read(f"build/team/{page}").count("These hold for new code only.") == 1
