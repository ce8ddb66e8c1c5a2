import random
import re
import warnings

import pytest

from rulefold.base.diagnostics import Position, RulefoldError
from rulefold.compiler.parse.guards import parse_guards
from rulefold.compiler.parse.literals import required_literal
from rulefold.model.fields import Fields

PATTERN_PIECES = [
    *(
        "a",
        "a",
        "b",
        "ab",
        "1",
        " ",
        "#",
        "\n",
        ".",
        "^",
        "$",
        "|",
        "*",
        "+",
        "?",
        "{",
        "}",
        "{0}",
        "{,2}",
        "{1,}",
        "]",
    ),
    *("(", ")", "(a)", "(?:", "(?!", "(?i)", "(?i:", "(?x)", "(?x:", "(?#", "(?#a)", "[", "[^", "[ab]", "[]a]", "[(]"),
    *("]", "\\", r"\b", r"\w", r"\.", r"\(", r"\|", r"\1", r"\x61", r"\141", r"\u0061", r"\N{DIGIT ONE}"),
]
TEXT_PIECES = ["a", "a", "b", "ab", "A", "1", " ", "#", "\n", ".", "(", "|", "{", "}", "]"]


def guard(**values):
    written = {"pattern": "a", "remind": True, "matches": "a", "passes": "b", **values}
    [parsed] = parse_guards(Fields(Position("rule.md"), {"guard": written}))
    return parsed


@pytest.mark.parametrize(
    ("pattern", "literal"),
    [
        ("git push.*--force(?!-with-lease)", "git push"),
        (r"\btool7 --force", "tool7 --force"),
        (r"(npm|yarn) install\s", " install"),
        (r"\.env$", ".env"),
        ("colou?r", "colo"),
        ("[|]grep", "grep"),
        ("push|pull", ""),
        ("(?i)push", ""),
    ],
)
def test_ordinary_patterns_have_a_literal(pattern, literal):
    assert guard(pattern=pattern).literal == literal


def test_every_text_that_matches_holds_the_literal():
    chance = random.Random(1)
    texts = ["".join(chance.choices(TEXT_PIECES, k=chance.randrange(7))) for _ in range(300)]
    proofs = 0
    for _ in range(10_000):
        source = "".join(chance.choices(PATTERN_PIECES, k=chance.randrange(1, 7)))
        try:
            with warnings.catch_warnings(action="error"):
                pattern = re.compile(source)
        except (re.error, Warning):
            continue
        if literal := required_literal(pattern):
            for text in filter(pattern.search, texts):
                assert literal in text, (source, text)
                proofs += 1
    assert proofs > 5_000


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("shell", "shell Bash run_shell_command exec_command"),
        ("edit", "edit Write MultiEdit NotebookEdit apply_patch write_file replace"),
        ("read", "Read read-file"),
    ],
)
def test_every_clients_name_for_a_tool(kind, names):
    assert guard(tool=names.split()).tools == (kind,)


@pytest.mark.parametrize(
    ("subject", "names"),
    [("command", "tool|pre-tool|PreToolUse|BeforeTool"), ("prompt", "prompt|UserPromptSubmit|BeforeAgent")],
)
def test_every_clients_name_for_an_event(subject, names):
    assert guard(event=names).subject == subject


@pytest.mark.parametrize(
    ("key", "name", "known"),
    [("event", "AfterTool", "tool, prompt"), ("event", "Stop", "tool, prompt"), ("tool", "Grep", "shell, edit, read")],
)
def test_other_names_are_refused(key, name, known):
    with pytest.raises(RulefoldError, match=f"unknown {key} `{name}`; these are: {known}$"):
        guard(**{key: name})
