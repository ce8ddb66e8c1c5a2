"""Drafts for other people's rulebooks build, lint clean, only add, and find the rules' own examples."""

import pytest

from rulefold.base.settings import load_settings
from rulefold.compiler.check.code_patterns import is_found
from rulefold.compiler.parse.example_code import example_code
from rulefold.project.builds import compile_project

pytestmark = pytest.mark.corpus

RULEBOOKS = [
    *(f"folders/{name}" for name in ("react-best-practices", "postgres", "zod", "python", "react-native", "vue-zh")),
    *("folders/angular", "monoliths/airbnb-javascript.md", "monoliths/uber-go.md"),
]


@pytest.mark.parametrize("source", RULEBOOKS)
def test_a_draft(project, corpus, source):
    files = [corpus / source] if source.endswith(".md") else (corpus / source).rglob("*.*")
    for file in filter(lambda file: file.is_file(), files):
        name = "HANDBOOK.md" if file == corpus / source else file.relative_to(corpus / source)
        project.write(f"skills/book/{name}", file.read_bytes())
    before = project.tree("skills")

    project.run("draft", "book")

    drafted = project.tree()
    for path, old in before.items():
        new_lines = iter(drafted[f"skills/{path}"].splitlines(keepends=True))
        assert all(line in new_lines for line in old.splitlines(keepends=True)), path
    assert project.json("draft", "book")["drafted"] == []
    assert project.tree() == drafted
    assert {"long-condition", "bad-pattern"}.isdisjoint(project.codes("lint"))

    settings = load_settings()
    found = []
    for rule in compile_project(settings).rules.values():
        examples = example_code(rule, settings.examples)
        incorrect = "\n".join(example.code for example in examples if example.verdict != "good")
        if incorrect:
            found.append(any(is_found(pattern, incorrect) for pattern in rule.when_code))
    least_share = 0.25 if source.startswith("monoliths") else 0.5  # many rules of a style guide are about layout
    assert sum(found) > least_share * len(found)
