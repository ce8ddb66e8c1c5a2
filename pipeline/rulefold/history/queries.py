"""Text as the terms of the index, and whatever a user typed as a search for those."""

import functools
import re
import unicodedata
from collections.abc import Collection

from rulefold.base.words import RUN, UNSPACED, terms

_QUERY_CHARS = 4_000
_TERMS_IN_A_WORD = 40
_HAS_NO_SPACES = re.compile(f"[{UNSPACED}]")
_ENDS_OF_RUNS = re.compile(f"(?<=[{UNSPACED}])[{UNSPACED}](?![{UNSPACED}])")
_ACCENTS = re.compile("[\u0300-\u036f]")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_KOREAN_ENDING = re.compile(
    """
    (?<=..) (?: 에서는|에서도|으로는|이라고|에서|에게|으로|까지|부터|처럼|보다|이랑|에는|에도|[이가의에로와과도만랑]
              | [하해했할한합되된됐돼].{0,3} ) $
    | (?<=.) [을를은는] $
    """,
    re.VERBOSE,
)

QueryWord = tuple[str, ...]
"""The terms that a passage must have to hold one word of a query. `retry-after` has two."""


def indexed_terms(text: str) -> str:
    """The terms of a passage, with spaces between them."""
    return " ".join(filter(None, map(_terms_of_a_word, text.split())))


@functools.lru_cache(maxsize=1 << 15)
def _terms_of_a_word(word: str) -> str:
    """A single character is looked up as the start of a pair, so the last of a run needs a term of its own."""
    word = _without_accents(word)
    return " ".join([*terms(word, split_identifiers=True), *_ENDS_OF_RUNS.findall(word)])


def query_words(text: str) -> list[QueryWord]:
    """The words of a query, each once. Punctuation and words such as "the" count for nothing."""
    words: list[QueryWord] = []
    for typed in _without_accents(text[:_QUERY_CHARS]).split():
        if not _HAS_NO_SPACES.search(typed):
            words.append(tuple(terms(typed)[:_TERMS_IN_A_WORD]))
            continue
        for index, (unspaced, spelled) in enumerate(RUN.findall(typed)):
            if spelled:
                words.append(tuple(terms(spelled)))
            elif not _HANGUL.match(unspaced):  # where its words end is not known, so each pair counts as one
                words += [(pair,) for pair in terms(unspaced)]
            elif index == 0:
                words.append(tuple(terms(without_its_ending(unspaced))))
            else:  # it may be nothing but the ending of a Latin word, as in `API를`
                words.append(tuple(terms(without_its_ending(f"__{unspaced}"))))
    return list(dict.fromkeys(filter(None, words)))


def without_its_ending(word: str) -> str:
    """Korean joins particles and the forms of "to do" to a word. Any other word stays as it is."""
    return _KOREAN_ENDING.sub("", word)


def as_expression(word: QueryWord) -> str:
    """A word in the query language of FTS5. A term has only letters and digits, and in quotes it is no operator."""
    return "(" + " AND ".join(f'"{term}"*' if _is_half_a_pair(term) else f'"{term}"' for term in word) + ")"


def is_among(word: QueryWord, indexed: Collection[str]) -> bool:
    """Whether a passage with these terms holds a word, as FTS5 would find."""
    return all(
        any(other.startswith(term) for other in indexed) if _is_half_a_pair(term) else term in indexed for term in word
    )


def _is_half_a_pair(term: str) -> bool:
    return len(term) == 1 and bool(_HAS_NO_SPACES.match(term))


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
