"""The embedded tokenizer, against tiktoken as it comes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import REPOSITORY
from hypothesis import given, settings
from hypothesis import strategies as st
from pack_vocabulary import packed_vocabulary

from rulefold.base.tokenizer import engine, process, vocabulary
from rulefold.base.tokens import chapters, count_tokens, expect_counting

# What decides where a piece of text ends, and so where a text may be cut.
FRAGMENTS = ["\n", "\n\n", "\r\n", " ", "  ", "\t", "\u00a0", "\x1c", "\x85", "/", "\n#", "\n {\n", ".", "'s", "'LL"]
FRAGMENTS += ["12", "word", "Word", "WORD", "이름", "e\u0301", "🙂", "<|endoftext|>"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.characters(codec="utf-8"), max_size=30).map("".join)
PAGES = ["", *(file.read_text("utf-8") for file in sorted(REPOSITORY.glob("skills/react/rules/*.md")))]


def test_the_shipped_vocabulary_is_tiktokens():
    assert Path(vocabulary.FILE).read_bytes() == packed_vocabulary()


@settings(max_examples=500)
@given(st.lists(TEXTS, max_size=4))
def test_both_settings_give_the_same_counts(texts):
    assert count_tokens(texts) == count_tokens(texts, "tiktoken")


@settings(max_examples=500)
@given(TEXTS)
def test_the_counts_of_chapters_add_up(text):
    assert "".join(chapters(text)) == text
    assert [sum(count_tokens(chapters(text), "tiktoken"))] == count_tokens([text], "tiktoken")


@settings(max_examples=40)
@given(st.lists(TEXTS | st.sampled_from(PAGES) | st.just("a \ud800 \ud83d\ude42"), min_size=1, max_size=3))
def test_the_tokens_that_some_texts_hold_are_enough_to_count_them(texts):
    ranks = vocabulary.ranks_for("\n".join(texts))
    assert len(ranks) < 20_000
    assert engine.TokenCounter(engine.encoding_of(ranks)).count(texts) == count_tokens(texts, "tiktoken")


def test_a_new_process_counts_one_page_after_another_alike():
    program = "import json, sys; from rulefold.base.tokens import *; print([*map(tokens_in, json.load(sys.stdin))])"
    printed = subprocess.check_output([sys.executable, "-c", program], input=json.dumps(PAGES[:6]), text=True)
    assert json.loads(printed) == count_tokens(PAGES[:6], "tiktoken")


def test_more_white_space_than_tiktoken_can_take_at_once():
    [some, more] = count_tokens([" " * 128_000 + "end", " " * 1_408_000 + "end"])
    assert more == some + 10_000  # the longest token is 128 spaces


@pytest.fixture
def children(monkeypatch):
    """The processes that are started to count tokens."""
    started = []

    class Watched(subprocess.Popen):
        def __init__(self, command, **options):
            super().__init__(command, **options)
            if command[-1] == "rulefold.base.tokenizer":
                started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Watched)
    return started


def test_a_second_process_counts_and_ends_with_the_program(children, monkeypatch):
    texts = ["", "이름 🙂\r\n", "word " * 100_000]
    expected = count_tokens(texts)
    monkeypatch.delattr(engine, "encoding_for")
    with process.allowing_a_second_process():
        expect_counting()
        expect_counting(similar_texts=["word " * 100_000])
        assert count_tokens(texts) == count_tokens(texts) == expected
    [child] = children
    assert child.returncode is not None


def test_counting_goes_on_if_that_process_dies_or_cannot_start(children, monkeypatch):
    with process.allowing_a_second_process():
        expect_counting()
        children[0].kill()
        assert count_tokens(["two words"]) == count_tokens(["two words"]) == [2]
    monkeypatch.setattr(sys, "executable", "/no/python")
    with process.allowing_a_second_process():
        expect_counting()
        assert count_tokens(["two words"]) == [2]


def test_what_python_prints_as_it_starts_is_not_taken_for_an_answer(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('using a proxy', end='')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.delattr(engine, "encoding_for")
    with process.allowing_a_second_process():
        expect_counting()
        assert count_tokens(["two words"]) == [2]


def test_only_a_command_with_much_to_count_starts_that_process(project, children):
    def starts_one(*arguments):
        children.clear()
        with process.allowing_a_second_process():
            project.run(*arguments)
        return bool(children)

    project.rule("web/a")
    assert starts_one("build")
    assert not any(map(starts_one, ["sync", "build", "index", "check-generated"]))
    project.rule("web/a", "Changed.")
    assert not starts_one("build")


def test_a_program_that_imports_rulefold_gets_no_child(project, children):
    project.rule("web/a")
    project.run("build")
    assert not children
