"""The edges that `split` suggests in the rule files that it writes."""

import pytest

HANDBOOK = "# Guide\n\n## Close it\n\n{}\n\n## Flush it\n\nWrite it out.\n\n## Lock it\n\nTake turns.\n"


def split(project, text, *flags):
    project.write("guide.md", text)
    return project.json("split", "guide.md", "--to", "io", *flags)


@pytest.mark.parametrize(
    ("body", "linked"),
    [
        ("See [one](#lock-it), [two](#flush-it) and [one](#lock-it).", ["lock-it", "flush-it"]),
        ("See [this][label].\n\n[label]: #flush-it", ["flush-it"]),
        ("See [Flush it](a-file-that-was-pasted-in.md).", ["flush-it"]),
    ],
)
def test_a_link_to_another_rule_suggests_an_edge(project, body, linked):
    assert split(project, HANDBOOK.format(body))["reviewCandidates"] == {"close-it": linked}
    header = f"---\ntitle: Close it\n# reviewWith: {', '.join(linked)}\n---\n"
    assert project.read("io/rules/001-close-it.md").startswith(header)


@pytest.mark.parametrize(
    "body",
    ["See [above](#close-it).", "Write `[a](002-flush-it.md)`.", "Close it.\n\n[back to top](#flush-it)"],
    ids=["to itself", "in code", "dropped"],
)
def test_other_links_suggest_none(project, body):
    assert split(project, HANDBOOK.format(body))["reviewCandidates"] == {}


def test_the_link_in_an_items_number_suggests_none(project):
    items = [
        "[1.1](#flush) Close it.",
        '<a name="flush"></a>[1.2](#flush) Flush it.',
        "[1.3](#x) Lock, [then](#flush).",
    ]
    result = split(project, "# Guide\n\n## Files\n\n" + "".join(f"- {item}\n" for item in items), "--level", "list")
    assert result["rules"] == ["close-it", "flush", "lock-then"]
    assert result["reviewCandidates"] == {"lock-then": ["flush"]}


@pytest.mark.parametrize("key", ["reviewWith", "requiresSelected", '"reviewWith"'])
def test_a_rule_that_has_edges_gets_no_comment(project, key):
    split(project, HANDBOOK.format(f"```yaml rule\n{key}: lock-it\n```\n\nSee [this](#flush-it)."))
    assert project.read("io/rules/001-close-it.md").startswith(f"---\ntitle: Close it\n{key}: lock-it\n---\n")
