"""The handbooks in skills/, as users get them."""

import hashlib
import json

import pytest
from helpers import REPOSITORY, Project
from score_review import expected_and_found, recall_and_precision, reviewed
from skills_ref.validator import validate

from rulefold.base.settings import Settings
from rulefold.base.tokens import count_tokens
from rulefold.project.builds import compile_project


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    built = Project(tmp_path_factory.mktemp("shipped"))
    result = built.json("build", "--skills", REPOSITORY / "skills", "--out", built.root)
    assert [found for found in result["diagnostics"] if found["severity"] != "note"] == []
    return built


@pytest.mark.parametrize("name", sorted(folder.name for folder in (REPOSITORY / "skills").glob("[!.]*/")))
def test_each_is_a_valid_agent_skill(shipped, name):
    assert validate(shipped.root / name) == []


def test_the_manifest_is_true_by_the_other_token_engine(shipped):
    files = shipped.tree()
    pins = json.loads(files.pop("manifest.json"))["files"]
    counts = count_tokens([data.decode() for data in files.values()], "tiktoken")
    assert pins == {
        path: {"sha256": hashlib.sha256(data).hexdigest(), "bytes": len(data), "tokens": tokens}
        for (path, data), tokens in zip(files.items(), counts, strict=True)
    }


def test_both_engines_count_special_tokens_as_text():
    texts = ["<|endoftext|>", "a <|endofprompt|> 이름 🙂"]
    assert count_tokens(texts, "embedded") == count_tokens(texts, "tiktoken")
    assert count_tokens(texts)[0] > 1


def test_the_patterns_agree_with_their_rules_examples(shipped):
    shipped.run("lint", "--strict", "--skills", REPOSITORY / "skills")


def test_review_finds_the_rules_of_the_scenarios():
    settings = Settings(skills=str(REPOSITORY / "skills"))
    build = compile_project(settings)
    reviews = reviewed(build, settings, REPOSITORY / "measurements/review/scenario-changes.jsonl")
    recall, precision = recall_and_precision(expected_and_found(build, reviews))
    assert len(reviews) == 34
    assert recall >= 0.87
    assert precision >= 0.78
