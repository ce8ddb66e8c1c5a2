"""Text from a web page or a word processor builds like the text that was meant."""

import re

import pytest

from rulefold.base.diagnostics import Position
from rulefold.markdown.frontmatter import split_frontmatter

RULE = """\
---~
title:~Close it
paths:~
~~-~db/**
load:~{codex:~never}
---~

###~Incorrect

```py
leak()
```~

###~Why

-~It leaks.
1.~It blocks.
"""
HANDBOOK = "#~Guide\n\n##~Files\n\n###~Close it\n\n-~Release it.\n\n###~Flush it\n\nWrite it out.\n"


def clean(text):
    return re.sub("(?m)~$", "", text).replace("~", " ")


@pytest.mark.parametrize("space", ["\u00a0", "\u3000", "\u200b "])
@pytest.mark.parametrize(("path", "text"), [("rules/close.md", RULE), ("HANDBOOK.md", HANDBOOK)], ids=["rule", "book"])
def test_an_odd_space_at_a_marker(project, path, text, space):
    def pages(text):
        project.write(f"skills/io/{path}", text)
        assert project.codes("build") == []
        return project.tree("build/io")

    assert pages(text.replace("~", space)) == pages(clean(text))


def test_a_zero_width_character_in_the_place_of_a_space(project, routed):
    project.write("skills/io/HANDBOOK.md", HANDBOOK.replace("~", "\u200b"))
    assert list(routed()) == ["close-it", "flush-it"]


def test_code_and_prose_keep_their_characters(contract):
    blocks = ["Wait 5\u00a0s.", "#\u200b12 has the reason.", "```md\n###\u00a0Title\n-\u00a0item\n```"]
    assert contract(*blocks) == "\n\n".join(blocks)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("“Close it”", "Close it"),
        ("‘Don’t leak’ # why", "Don’t leak"),
        ('“HIGH"', "HIGH"),
        ("„db/**“", "db/**"),
        ("[“db/**”, ‘a, b #1’]", ["db/**", "a, b #1"]),
        ("\n  - “db/**”", ["db/**"]),
        ("{codex: “never”}", {"codex": "never"}),
        ("“Smart” and “dumb”", "“Smart” and “dumb”"),
        ('"“Kept”"', "“Kept”"),
        ("\u200btrue\u200b", True),
    ],
)
def test_typographic_quotes_are_quotes(typed, value):
    fields, _, _ = split_frontmatter(f"---\nkey: {typed}\n---\n", Position("rule.md"))
    assert fields.values == {"key": value}


def test_quotes_in_a_comma_string(project, routed):
    project.rule("io/flush")
    project.rule("io/lock")
    project.rule("io/close", requiresSelected="“flush”, ‘lock’")
    assert routed()["close"]["requiresSelected"] == ["io/flush", "io/lock"]
