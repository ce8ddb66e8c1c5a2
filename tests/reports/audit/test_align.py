"""Many statements joined into one, and one split into many."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulefold.base.settings import Settings
from rulefold.reports.audit.trees import SINGLE_FILE, Tree, audit_trees

COUNTS = [65, 70, 500, 2_000]
NAMES = ["".join(letters) + "k" for letters in itertools.product("bdfgjkmpvz", "aeiou", "bdfgjkmpvz", "aeiou", "xz")]


def as_list(names):
    return "".join(f"- Always validate the request header {name}.\n" for name in names)


def as_table(names):
    return "| Do | To |\n|---|---|\n" + "".join(f"| Validate the request header | {name} |\n" for name in names)


def audit(old, new):
    return audit_trees(Tree("old", {SINGLE_FILE: old.encode()}), Tree("new", {SINGLE_FILE: new.encode()}), Settings())


def findings_of(project, old, new):
    project.write("old.md", old)
    project.write("new.md", new)
    return project.json("audit", "old.md", "new.md", status=1)["findings"]


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("written", [as_list, as_table])
def test_many_items_become_one_sentence(project, written, count):
    findings = findings_of(project, written(NAMES[:count]), "Never validate the request header.\n")
    flipped = [found for found in findings if found["kind"] == "flipped"]
    assert len(flipped) == count


@pytest.mark.parametrize("count", [5, 70])
@pytest.mark.parametrize("written", [as_list, as_table])
def test_a_summary_of_a_list_loses_what_set_each_item_apart(project, written, count):
    findings = findings_of(project, written(NAMES[:count]), "Always validate the request headers.\n")
    assert all(any(name in found["old"]["text"] for found in findings) for name in NAMES[:count])


@pytest.mark.parametrize("count", COUNTS)
def test_one_sentence_becomes_many_items(project, count):
    old = f"Never validate the request headers {' '.join(NAMES[:count])}.\n"
    findings = findings_of(project, old, as_list(NAMES[:count]))
    [flipped] = [found for found in findings if found["kind"] == "flipped"]
    assert flipped["old"]["text"].startswith("Never validate")


@pytest.mark.parametrize("dropped", [0, 64, 99])
def test_the_one_item_that_a_long_merge_drops_is_found(dropped):
    rows = [f"- Never log: {name}.\n" for name in NAMES[:100]]
    kept = [name for name in NAMES[:100] if name != NAMES[dropped]]
    assert audit("".join(rows), f"Never log: {' '.join(NAMES[:100])}.") == []
    [found] = audit("".join(rows), f"Never log: {' '.join(kept)}.")
    assert found.old.line == dropped + 1


SHAPES = [
    "Never log the {} token",
    "You must validate {} before saving, unless it is cached",
    "Retry {} up to 3 times",
    "Prefer `{}` over globals",
    "Consider an estimated 40 ms for {}",
    "{} 값을 로그에 남기지 않는다",
    "{}",
]


@given(st.randoms(use_true_random=True), st.sampled_from([2, 10, 63, 64, 65, 66, 130]))
def test_any_mix_of_merges_splits_and_deletions_is_audited(chance, longest_run):
    names = iter(NAMES)
    old, new = [], []
    for _ in range(chance.randint(1, 3)):
        shape = chance.choice(SHAPES)
        run = list(itertools.islice(names, chance.randint(longest_run // 2, longest_run)))
        marker = chance.choice(["- {}.\n", "{}. ", "## {}\n"])
        items = "".join(marker.format(shape.format(name)) for name in run)
        some = chance.sample(run, chance.randint(0, len(run)))
        merged = chance.choice([shape, *SHAPES]).format(chance.choice([", ", " ", " and "]).join(some))
        was, now = chance.choice([(items, merged), (items, merged), (merged, items), (items, ""), (items, items)])
        old.append(was)
        new.append(now)
    old_text, new_text = "\n\n".join(old), "\n\n".join(new)

    for found in audit(old_text, new_text):
        assert found.old.text
        assert 1 <= found.old.line <= old_text.count("\n") + 1
        assert 1 <= found.new.line <= new_text.count("\n") + 1
