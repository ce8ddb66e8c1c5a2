"""How much each word says of each rule."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from rulefold.base.bm25 import term_weights
from rulefold.base.words import terms
from rulefold.history.queries import QueryWord
from rulefold.model.ref import RuleRef

_SATURATION = 1.2
_LENGTH_EFFECT = 0.5
_SCALE = _SATURATION + 1  # so that a word that stands once in a text of the mean length weighs 1
_USUAL_RULES = 90
_RULES_ADDED = 5  # or no word would count for anything where there is just one rule


class RuleTexts:
    """BM25, scaled so that a word which only one of the usual number of rules has counts about 1.

    `suggest` only has to rank. Here a score must also say whether any rule fits at all, whatever the rulebook's size.
    """

    def __init__(self, texts: Mapping[RuleRef, str]) -> None:
        in_terms = {ref: terms(text, split_identifiers=True) for ref, text in texts.items()}
        self._weights = term_weights(in_terms, _SATURATION, _LENGTH_EFFECT)
        self._size = len(texts) + _RULES_ADDED
        self._by_word: dict[QueryWord, dict[RuleRef, float]] = {}

    def weights(self, word: QueryWord) -> dict[RuleRef, float]:
        """How much a word says of each rule that has it."""
        if word not in self._by_word:
            by_term = [self._weights.get(term, {}) for term in word]
            holders = [ref for ref in by_term[0] if all(ref in weights for weights in by_term)]
            rarity = _SCALE * math.log(self._size / max(len(holders), 1), _USUAL_RULES)
            self._by_word[word] = {ref: rarity * min(weights[ref] for weights in by_term) for ref in holders}
        return self._by_word[word]

    def scores(self, words: Iterable[QueryWord]) -> dict[RuleRef, float]:
        scores: dict[RuleRef, float] = defaultdict(float)
        for word in sorted(words):
            for ref, weight in self.weights(word).items():
                scores[ref] += weight
        return scores
