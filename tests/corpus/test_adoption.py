"""`scan` and `adopt` on three real repositories."""

import json
import re

import pytest
from helpers import git
from shop import files_of, start_text

pytestmark = pytest.mark.corpus


def words_by_line(files):
    """Each line of the Markdown files, without what adopt may change: an `@`, and the way to a linked file."""
    text = "\n".join(data.decode() for path, data in files.items() if path.endswith(".md"))
    return {re.sub(r"@|(?<=\]\()(?:\.\.?/)+", "", line).strip() for line in text.splitlines()}


@pytest.mark.parametrize(("name", "most_at_start"), [("2anki", 10_000), ("workers-sdk", 1_810), ("pydantic-ai", 3_979)])
def test_adoption_does_no_harm(project, corpus, name, most_at_start):
    expected = json.loads((corpus / "projects/expected.json").read_bytes())[name]
    git("clone", str(corpus / f"projects/{name}.bundle"), ".")
    original = files_of(project)
    before = project.json("scan", "--agent", "all")
    stale = [(one["file"], one["message"]) for one in before["diagnostics"] if one["code"] == "stale-reference"]
    assert [(file, message.split("`")[1]) for file, message in stale] == [tuple(one) for one in expected["stale"]]

    project.run("adopt", "--agent", "claude")
    adopted = files_of(project)
    at_start = start_text(project)
    assert [text for text in expected["essentials"] if text not in at_start] == []
    assert words_by_line(original) - words_by_line(adopted) == set()
    assert len(adopted.items() - original.items()) <= 40

    after = project.json("scan", "--agent", "all")["agents"]
    assert after["claude"]["start"] <= most_at_start
    for agent, cost in before["agents"].items():
        assert after[agent]["start"] <= cost["start"]
        assert after[agent]["taskMedian"] <= cost["taskMedian"]

    project.run("adopt", "--agent", "claude")
    assert files_of(project) == adopted
    project.run("adopt", "--undo")
    assert files_of(project) == original
