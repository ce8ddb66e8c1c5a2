"""The part of BM25 that says how much each text is about a term. How much a rare term counts is up to the caller."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

K = TypeVar("K", bound=Hashable)


def term_weights(
    texts: Mapping[K, Sequence[str]], saturation: float, length_effect: float
) -> dict[str, dict[K, float]]:
    """For each term, a weight between 0 and 1 for each text that holds it. A text is given as its terms.

    `saturation` and `length_effect` are BM25's k1 and b.
    """
    mean_length = sum(map(len, texts.values())) / max(len(texts), 1) or 1
    weights: dict[str, dict[K, float]] = {}
    for key, text in texts.items():
        damping = saturation * (1 - length_effect + length_effect * len(text) / mean_length)
        for term, times in Counter(text).items():
            weights.setdefault(term, {})[key] = times / (times + damping)
    return weights
