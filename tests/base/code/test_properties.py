"""The shortcuts that the hook takes change no result."""

import difflib
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from rulefold.base.code.passages import ChangedFile, between
from rulefold.base.code.scanner import CodeScanner
from rulefold.compiler.parse.literals import needed_literals, required_literal
from rulefold.files.diffs import parse_diff

ATOMS = st.sampled_from(["a", "b", "AB", "ab", r"\.", r"\b", "[ab]", ".", r"\(", "[|(]"])
REPEATS = st.sampled_from(["", "", "", "?", "*", "+", "+?", "{0,2}", "{2}"])
OPENINGS = st.sampled_from(["(", "(?:", "(?i:", "(?=", "(?!", "(?>"])


def grow(parts):
    group = st.tuples(OPENINGS, st.lists(parts, min_size=1, max_size=3).map("|".join), st.just(")"), REPEATS)
    return st.lists(parts | group.map("".join), min_size=1, max_size=3).map("".join)


PIECES = st.tuples(ATOMS, REPEATS).map(lambda pair: pair[0] if pair[0] == r"\b" else "".join(pair))
PATTERNS = st.lists(st.recursive(PIECES, grow, max_leaves=6), min_size=1, max_size=2).map("|".join)
LINES = st.lists(st.sampled_from(["a", "b", "c", "", "-- x", "++ y", "@@", "\x0c"]), max_size=12)


@settings(max_examples=400)
@given(PATTERNS, st.lists(st.text("abAB.(", max_size=6), min_size=10, max_size=10))
def test_every_match_holds_the_literals(pattern, texts):
    compiled = re.compile(pattern)
    for text in filter(compiled.search, texts):
        assert required_literal(compiled) in text
        assert all(any(one in text.casefold() for one in need) for need in needed_literals(pattern))


def test_literals_are_found_inside_alternatives():
    assert needed_literals(r"(?i)\b(?:useMemo|React\.(memo|lazy))\s*\(") == [["usememo", "react."], ["("]]


def changed_lines(passages, is_old):
    return [one.lines[index] for one in passages if one.is_old == is_old for index in one.changed]


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


def both_comparisons(old, new):
    """The passages from a diff, and those that the hook makes."""
    diff = text_of(difflib.unified_diff(old, new, "a/f", "b/f", lineterm=""))
    from_the_diff = [passage for file in parse_diff(diff.encode(), "diff") for passage in file.passages]
    return from_the_diff, between(text_of(old), text_of(new))


@settings(max_examples=300)
@given(LINES, LINES)
def test_the_new_violations_are_those_that_the_file_gains(old, new):
    checks = [{"rule": "web/a", "regex": r"^a\nb$", "instead": "No."}]
    gained = text_of(new).count("a\nb\n") - text_of(old).count("a\nb\n")
    for passages in both_comparisons(old, new):
        scanner = CodeScanner([{"files": [], "checks": checks}])
        scanner.scan(ChangedFile(path="f", passages=passages))
        assert len(scanner.violations) == max(gained, 0)


@given(LINES, LINES)
def test_a_diff_and_the_hooks_comparison_account_for_every_line(old, new):
    for passages in both_comparisons(old, new):
        assert sorted(old + changed_lines(passages, False)) == sorted(new + changed_lines(passages, True))
        for part in (part for passage in passages if not passage.is_old for part in passage.near_changes()):
            assert [new[number - 1] for number in part.numbers] == list(part.lines)
