from statistics import median

import pytest
from helpers import REPOSITORY
from score_review import missed_breaches, reviewed

from rulefold.base.settings import Settings
from rulefold.project.builds import compile_project

pytestmark = pytest.mark.corpus


def test_real_changes_trigger_few_rules(corpus):
    settings = Settings(skills=str(REPOSITORY / "skills"))
    reviews = reviewed(compile_project(settings), settings, corpus / "changes/2anki.jsonl")
    assert len(reviews) == 100
    assert 0 < median(len(review.rules) for _, review in reviews) <= 7
    assert [review.diagnostics for _, review in reviews if review.diagnostics] == []


@pytest.mark.parametrize("name", ["react-best-practices", "postgres"])
def test_after_a_draft_most_rules_are_found_from_new_code_that_breaks_them(project, corpus, name):
    for file in (corpus / "folders" / name).rglob("*.*"):
        project.write(f"skills/{file.relative_to(corpus / 'folders')}", file.read_bytes())
    project.run("draft", name)
    reviews = reviewed(compile_project(Settings()), Settings(), REPOSITORY / f"measurements/review/{name}.jsonl")
    assert len(missed_breaches(reviews)) < len(reviews) / 2
