import pytest

RULE = "skills/io/rules/close.md"
CONFLICT = "<<<<<<< HEAD\nClose it.\n=======\nRelease it.\n>>>>>>> main"
DIFF3 = CONFLICT.replace("=======", "||||||| 1a2b3c4\nFree it.\n=======")


def findings(project, status=0):
    found = project.json("build", status=status)["diagnostics"]
    return [(each["code"], each["severity"], each["line"]) for each in found]


@pytest.mark.parametrize(
    ("body", "line"),
    [
        (CONFLICT, 5),
        (DIFF3, 5),
        (CONFLICT.replace("\n", "\r\n"), 5),
        (CONFLICT.replace("<<<<<<<", "<" * 12).replace(">>>>>>>", ">" * 12), 5),
        ("Text.\n<<<<<<< HEAD\nMore.", 6),
        ("Text.\n\n>>>>>>> 1a2b3c4 (Close it)", 7),
        (f"```py\n{CONFLICT}\n```", 6),
        ("```py\n<<<<<<< HEAD\nf()\n```\n=======\ng()\n```\n>>>>>>> main", 6),
        ("```py\n<<<<<<< HEAD\nf()\n```\n\nText.\n\n```py\n=======\ng()\n>>>>>>> main\n```", 6),
        (f"1. Run:\n\n   ```py\n{CONFLICT}\n   ```", 8),
        (f"Resolve every merge conflict.\n\n{CONFLICT}", 7),
    ],
)
def test_markers_in_a_rule_are_an_error(project, body, line):
    project.rule("io/close", body)
    assert findings(project, status=1) == [("merge-conflict", "error", line)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("rules/close.md", "---\n<<<<<<< HEAD\nimpact: LOW\n=======\nimpact: HIGH\n>>>>>>> main\n---\nText."),
        ("rules/_sections.md", f"## Files\n{CONFLICT}"),
        ("rules/_introduction.md", f"Hello.\n{CONFLICT}"),
        ("SKILL.md", f"Hello.\n{CONFLICT}"),
        ("metadata.json", f"{{\n{CONFLICT}\n}}"),
        ("../book/HANDBOOK.md", f"## Close it\n{CONFLICT}"),
    ],
)
def test_markers_in_any_source_are_named_as_the_cause(project, path, text):
    project.rule("io/flush")
    file = project.write(f"skills/io/{path}", text)
    [error] = project.errors("build")
    assert (error["code"], project.root / error["file"], error["line"]) == ("merge-conflict", file.resolve(), 2)


@pytest.mark.parametrize(
    "body",
    [
        f"Never commit conflict markers.\n\n**Incorrect:**\n\n```\n{DIFF3}\n```",
        f"解决合并冲突后再提交。\n\n```\n{CONFLICT}\n```",
        "Search for `<<<<<<<` and `>>>>>>>`.",
        "    <<<<<<< HEAD\n    a\n    =======\n    b\n    >>>>>>> main",
        "```\n<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n```",
        "Reasons\n=======\n\nHandles run out.",
        "|a|b|c|d|e|f|\n|-|-|-|-|-|-|\n|||||||",
        "```\n>>>>>>>>>>>> output\n```",
    ],
)
def test_what_only_looks_like_a_conflict_builds(project, body):
    project.rule("io/close", body)
    assert findings(project) == []
    assert body in project.read("build/io/rules/close.md")


@pytest.mark.parametrize(
    ("body", "line"),
    [
        (f"Look before you rebase.\n\n```\n{CONFLICT}\n```", 8),
        ("```\n<<<<<<< HEAD\n```", 6),
        ("Close it.\n\n=======\n\nRelease it.", 7),
    ],
)
def test_what_may_be_meant_is_a_warning(project, body, line):
    project.rule("io/close", body)
    assert findings(project) == [("merge-conflict", "warning", line)]


def test_a_skill_that_is_only_copied_gets_a_warning(project):
    project.write("skills/io/SKILL.md", f"---\nname: io\ndescription: Files.\n---\n{CONFLICT}\n")
    assert findings(project) == [("merge-conflict", "warning", 5)]
