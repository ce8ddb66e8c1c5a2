"""The tutorial, run as it is written. tests/test_install.py runs it with an installed rulefold too."""

import re
import sys
from pathlib import Path

import pytest
from tutorial import PAGE, real_outputs, shown_outputs, with_real_outputs

PROGRAMS = Path(sys.executable).parent
TEXT = PAGE.read_text("utf-8")


def shown_for(start):
    return [output for commands, output in shown_outputs(TEXT) if commands.startswith(start)]


def test_the_page_shows_what_its_commands_print():
    assert real_outputs(TEXT, PROGRAMS) == shown_outputs(TEXT), "run `make docs`, and read the text around what changed"


def test_the_outputs_bear_the_text_out():
    """`make docs` writes down whatever is printed, so this holds the outputs to what the page says of them."""
    replies = shown_for("edit ")
    assert [re.findall(r"topics/(\w+)\.md", reply) for reply in replies] == [["billing"], [], [], ["testing"]]
    assert ['"deny"' in reply for reply in replies] == [True, False, False, True]
    assert "idempotency key" in replies[0]

    [entry_file] = shown_for("cat CLAUDE.md")
    assert "Run `pytest`" in entry_file
    assert "Never log" in entry_file
    assert "idempotency key" not in entry_file

    [explained] = shown_for("rulefold explain")
    assert re.findall(r"on touch .*/(\w+)\.md", explained) == ["billing"]
    assert "testing.md" not in explained
    assert shown_for("git status") == ["Nothing has changed.\n"]


def test_a_stale_output_is_replaced_and_a_missing_one_added():
    page = "```sh\nword=new\n```\n\n```text\ngone\n```\n\nThen:\n\n```sh\necho $word\n```\n"
    assert with_real_outputs(page, PROGRAMS) == (
        "```sh\nword=new\n```\n\nThen:\n\n```sh\necho $word\n```\n\n```text\nnew\n```\n"
    )


def test_a_step_that_fails_is_named():
    with pytest.raises(RuntimeError, match="failed:\nrulefold pack"):
        real_outputs("```sh\ntrue\n```\n\n```sh\nrulefold pack R1\n```\n", PROGRAMS)
