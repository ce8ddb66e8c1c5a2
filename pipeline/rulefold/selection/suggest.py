"""Rank rules for a task with BM25. A hint: it never replaces the index scan."""

import re
from collections.abc import Sequence

from rulefold.base.formats import Record
from rulefold.base.globs import matches
from rulefold.base.words import terms
from rulefold.model import layout
from rulefold.model.catalog import Entry
from rulefold.model.graph import RuleGraph
from rulefold.model.ref import RuleRef
from rulefold.selection.glossary import with_translations
from rulefold.selection.library import Library

_SHARED = 0.4
NOTICE = "A hint from word overlap. It misses rules: scan the index all the same."


class Suggestion(Record, frozen=True):
    ref: str
    code: str
    applies_when: str
    score: float
    why: str


def suggest(
    library: Library, text: str, skills: Sequence[str] = (), files: Sequence[str] = (), limit: int = 10
) -> list[Suggestion]:
    catalog, graph = library.catalog, RuleGraph(library.catalog)
    named = [library.skill(name).name for name in skills]
    active = set(graph.select((), named).skills if named else catalog.skills)
    entries = [entry for entry in catalog if entry.skill in active]
    changed = [*files, *re.findall(r"(?m)^\+\+\+ (?:b/)?(\S+)", text)]
    scores = _spread(_scores(library, entries, " ".join([_changed_lines(text), *changed])), entries)

    def is_for_the_files(entry: Entry) -> bool:
        return any(matches(entry.paths, file) for file in changed)

    ranked = sorted(entries, key=lambda entry: (not is_for_the_files(entry), -scores[entry.ref]))
    hits = [e for e in ranked if is_for_the_files(e) or (scores[e.ref] > 0 and not (changed and e.paths))][:limit]
    # What a hit brings with it is certain once the hit is right, so it comes before any weaker hit.
    reasons: dict[RuleRef, str] = {}
    for hit in hits:
        reasons.setdefault(hit.ref, "paths" if is_for_the_files(hit) else "words")
        for ref, cause in graph.select([hit.ref], named).causes.items():
            if isinstance(ref, RuleRef):
                reasons.setdefault(ref, graph.reason(cause))
    found = [catalog.rules[ref] for ref in reasons][:limit]
    return [Suggestion(e.ref, e.code, e.applies_when, round(scores.get(e.ref, 0), 2), reasons[e.ref]) for e in found]


def _scores(library: Library, entries: Sequence[Entry], text: str) -> dict[RuleRef, float]:
    """A condition describes tasks, as the query does, so it is searched by itself and counts double."""
    import bm25s  # type: ignore[import-untyped]

    # Folder names say where a change is, and little of what it is.
    query = with_translations(terms(re.sub(r"(?<!\S)[\w./-]{1,200}/(?=[\w-]+\.\w)", "", text), split_identifiers=True))
    conditions = [" ".join([entry.id, entry.applies_when, entry.title, *entry.tags]) for entry in entries]
    scores = dict.fromkeys((entry.ref for entry in entries), 0.0)
    for weight, texts in ((2, conditions), (1, [library.page(entry.page(layout.RULES)) for entry in entries])):
        ranker = bm25s.BM25()
        ranker.index([terms(text, split_identifiers=True) or ["-"] for text in texts], show_progress=False)
        for ref, score in zip(scores, ranker.get_scores(query or ["-"]), strict=True):
            scores[ref] += weight * float(score)
    return scores


def _spread(scores: dict[RuleRef, float], entries: Sequence[Entry]) -> dict[RuleRef, float]:
    """The authors' edges say which rules go together, so each rule shares some of its score among its targets."""
    spread = dict(scores)
    for entry in entries:
        targets = [ref for ref in (*entry.requires_selected, *entry.review_with) if ref in scores]
        for ref in targets:
            spread[ref] += _SHARED * scores[entry.ref] / len(targets)
    return spread


def _changed_lines(text: str) -> str:
    """Of a diff, leave out the context."""
    return re.sub(r"(?m)^(?: |@@ |diff --git |index ).*", "", text) if re.search(r"(?m)^@@ -\d", text) else text
