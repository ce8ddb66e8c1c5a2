"""Score how well each rule fits a task, by the words that they share (BM25)."""

import re
from collections.abc import Sequence

from rulefold.base.words import terms
from rulefold.model import layout
from rulefold.model.catalog import Entry
from rulefold.model.ref import RuleRef
from rulefold.selection.glossary import with_translations
from rulefold.selection.library import Library

# These weights were chosen on one set of tasks. `scripts/score_suggest.py` scores them on others.
_CONDITION_WEIGHT = 2  # a condition describes tasks, as the query does, so it says more than the rule's text
_SHARE_FOR_TARGETS = 0.4

_FOLDERS_OF_A_FILE = re.compile(
    r"""
    (?<!\S) [\w./-]{1,200} /    # the start of a word, up to its last slash,
    (?= [\w-]+ \. \w )          # where a file's name follows
    """,
    re.VERBOSE,
)
_NO_TERMS = ["-"]  # stands in for a text without words, which bm25s cannot index; no query holds it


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
    if not texts or not query:
        return [0.0 for _ in texts]

    import bm25s  # type: ignore[import-untyped]

    ranker = bm25s.BM25()
    ranker.index([terms(text, split_identifiers=True) or _NO_TERMS for text in texts], show_progress=False)
    return [float(score) for score in ranker.get_scores(query)]


def _spread_along_edges(scores: dict[RuleRef, float], entries: Sequence[Entry]) -> dict[RuleRef, float]:
    """The authors' edges say which rules go together, so each rule shares some of its score among its targets."""
    spread = dict(scores)
    for entry in entries:
        targets = [ref for ref in (*entry.requires_selected, *entry.review_with) if ref in scores]
        for ref in targets:
            spread[ref] += _SHARE_FOR_TARGETS * scores[entry.ref] / len(targets)
    return spread
