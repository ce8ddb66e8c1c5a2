"""Score how well each rule fits a task, by the words that they share (BM25)."""

import math
import re
from collections.abc import Sequence

from rulefold.base.bm25 import term_weights
from rulefold.base.words import terms
from rulefold.model import layout
from rulefold.model.catalog import Entry
from rulefold.model.ref import RuleRef
from rulefold.selection.glossary import with_translations
from rulefold.selection.library import Library

# These weights were chosen on one set of tasks. `scripts/score_suggest.py` scores them on others.
_CONDITION_WEIGHT = 2  # a condition describes tasks, as the query does, so it says more than the rule's text
_SHARE_FOR_TARGETS = 0.4
# These are BM25's usual values.
_SATURATION = 1.5
_LENGTH_EFFECT = 0.75

_FOLDERS_OF_A_FILE = re.compile(
    r"""
    (?<!\S) [\w./-]{1,200} /    # the start of a word, up to its last slash,
    (?= [\w-]+ \. \w )          # where a file's name follows
    """,
    re.VERBOSE,
)


def score_rules(library: Library, entries: Sequence[Entry], task: str) -> dict[RuleRef, float]:
    """A score for each of these rules. It is 0 for one that has nothing to do with the task."""
    # Folder names say where a change is, and little of what it is.
    query = with_translations(terms(_FOLDERS_OF_A_FILE.sub("", task), split_identifiers=True))
    conditions = [" ".join([entry.id, entry.applies_when, entry.title, *entry.tags]) for entry in entries]
    pages = [library.page(entry.page(layout.RULES)) for entry in entries]

    scores = {}
    for entry, by_condition, by_page in zip(entries, _bm25(conditions, query), _bm25(pages, query), strict=True):
        scores[entry.ref] = _CONDITION_WEIGHT * by_condition + by_page
    return _spread_along_edges(scores, entries)


def _bm25(texts: Sequence[str], query: list[str]) -> list[float]:
    """A score for each text, as Lucene computes it."""
    # A text without words counts as one word long.
    in_terms = {number: terms(text, split_identifiers=True) or [""] for number, text in enumerate(texts)}
    weights = term_weights(in_terms, _SATURATION, _LENGTH_EFFECT)
    scores = [0.0] * len(texts)
    for term in query:
        holders = weights.get(term, {})
        rarity = math.log(1 + (len(texts) - len(holders) + 0.5) / (len(holders) + 0.5))
        for number, weight in holders.items():
            scores[number] += rarity * weight
    return scores


def _spread_along_edges(scores: dict[RuleRef, float], entries: Sequence[Entry]) -> dict[RuleRef, float]:
    """The authors' edges say which rules go together, so each rule shares some of its score among its targets."""
    spread = dict(scores)
    for entry in entries:
        targets = [ref for ref in (*entry.requires_selected, *entry.review_with) if ref in scores]
        for ref in targets:
            spread[ref] += _SHARE_FOR_TARGETS * scores[entry.ref] / len(targets)
    return spread
