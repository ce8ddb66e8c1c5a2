"""Our measures of likeness, against RapidFuzz."""

from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA, Indel

from rulefold.base.likeness import distance, is_one_typo_apart, likeness


@given(st.text("abc-", max_size=150), st.text("abcd", max_size=150))
def test_distance_and_likeness(one, other):
    assert distance(one, other) == Indel.distance(one, other)
    assert likeness(one, other) == Indel.normalized_similarity(one, other)


@settings(max_examples=1000)
@given(st.text("abc", max_size=4), st.text("abc", max_size=4))
def test_one_typo(one, other):
    assert is_one_typo_apart(one, other) == (OSA.distance(one, other) == 1)
