"""The index for the site's search, which scripts/search.js reads.

Each term's score for each rule is worked out here, by BM25, so the script only adds scores up. The script has no
stemmer either: the index says which term each written word stands for.
"""

import functools
import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean

from rulefold.base.formats import Record
from rulefold.base.words import RUN, STOP_WORDS, UNSPACED, terms
from rulefold.model.build import Build
from rulefold.model.catalog import Entry
from rulefold.model.rule import Rule
from rulefold.reports.site.facts import impact_note

# How much one use of a word counts, by where it stands.
_IN_CODE_NAME = 20.0
_IN_TITLE = 6.0
_IN_SUMMARY = 3.0
_IN_PROSE = 1.0
_IN_EXAMPLE = 0.4

_SATURATION = 4.0  # BM25's k1, in those units
_LENGTH_PENALTY = 0.6  # BM25's b. It holds only for the text, since a long text makes a title no less telling
_SCORE_STEPS = 100  # scores are stored as whole numbers


class SearchTerm(Record, frozen=True):
    """A stem, or a pair of characters in a script without spaces."""

    words: list[str]
    """The term itself, and each written form of it, in lower case."""
    rules: list[int]
    """By their places in the index."""
    scores: list[int]


class SearchIndex(Record, frozen=True):
    unspaced: str
    """The characters that are indexed in pairs, as the inside of a character class."""
    stop_words: list[str]
    """Words that a query drops if it has others."""
    terms: list[SearchTerm]


def search_index(build: Build) -> SearchIndex:
    words_by_term: defaultdict[str, set[str]] = defaultdict(set)
    in_headings = [_count(_headings(entry, build.rules[entry.ref]), words_by_term) for entry in build.catalog]
    in_texts = [_count(_blocks(build.rules[entry.ref]), words_by_term) for entry in build.catalog]
    lengths = [sum(counts.values()) for counts in in_texts]
    usual_length = fmean(lengths) if any(lengths) else 1

    weights: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for place, (headings, text) in enumerate(zip(in_headings, in_texts, strict=True)):
        dilution = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths[place] / usual_length
        for term in headings.keys() | text.keys():
            weights[term][place] = headings.get(term, 0) + text.get(term, 0) / dilution

    indexed = []
    for term, by_rule in sorted(weights.items()):
        rarity = math.log(1 + (len(lengths) + 0.5) / len(by_rule))
        scores = [math.ceil(_SCORE_STEPS * rarity * weight / (weight + _SATURATION)) for weight in by_rule.values()]
        indexed.append(SearchTerm(sorted({term, *words_by_term[term]}), list(by_rule), scores))
    return SearchIndex(UNSPACED, sorted(STOP_WORDS), indexed)


def _headings(entry: Entry, rule: Rule) -> Iterator[tuple[str, float]]:
    """What is said about a rule, outside its text."""
    yield entry.code.lower(), _IN_CODE_NAME  # in lower case it stays one word, and its number alone is no match
    yield entry.title, _IN_TITLE
    yield " ".join([entry.id, rule.applies_when, *entry.tags, *rule.delivery.intent]), _IN_SUMMARY
    yield " ".join([entry.skill, entry.section, impact_note(rule)]), _IN_PROSE


def _blocks(rule: Rule) -> Iterator[tuple[str, float]]:
    for block in rule.body.blocks:
        yield block.text, _IN_EXAMPLE if block.kind == "code" else _IN_PROSE


def _count(texts: Iterator[tuple[str, float]], words_by_term: defaultdict[str, set[str]]) -> dict[str, float]:
    """The weight of each term in these texts. The words that stood for it are added to `words_by_term`."""
    counts: defaultdict[str, float] = defaultdict(float)
    for text, weight in texts:
        for (unspaced, word), uses in Counter(RUN.findall(unicodedata.normalize("NFKC", text))).items():
            found = _terms_of(unspaced or word)
            if word:
                words_by_term[found[0]].add(word.lower())
            for term in found:
                counts[term] += uses * weight
    return counts


@functools.lru_cache(maxsize=1 << 16)
def _terms_of(run: str) -> list[str]:
    """A word's own term comes first. A stop word is kept, since `as` and `with` are also words of code."""
    return [run.lower()] if run.lower() in STOP_WORDS else terms(run, split_identifiers=True)
