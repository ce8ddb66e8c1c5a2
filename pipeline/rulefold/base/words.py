"""Text as comparable terms, in scripts with and without spaces."""

import functools
import re
import unicodedata

import Stemmer  # type: ignore[import-not-found]

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"  # kana, Han, and Hangul, whose particles join their word
RUN = re.compile(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)")
"""A stretch of such characters, or else a word."""
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STOP_LIST = """a an the this that these those it its they them their there here you your we our us i he she
is are was were be been being am do does did done has have had having will would of to in on at by for from with as
into onto and or also then than so such which who whom whose what how s t e g etc"""
STOP_WORDS = frozenset(_STOP_LIST.split())

stem = functools.lru_cache(maxsize=1 << 16)(Stemmer.Stemmer("english").stemWord)


def terms(text: str, split_identifiers: bool = False) -> list[str]:
    """Stems of words, and pairs of characters where words cannot be told apart."""
    found: list[str] = []
    for unspaced, word in RUN.findall(unicodedata.normalize("NFKC", text)):
        if unspaced:
            found += _character_pairs(unspaced)
            continue
        forms = [word, *_identifier_parts(word)] if split_identifiers else [word]
        found += [stem(form) for form in map(str.lower, forms) if form not in STOP_WORDS]
    return found


def _character_pairs(run: str) -> list[str]:
    if len(run) == 1:
        return [run]
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _identifier_parts(word: str) -> list[str]:
    """The words in a name such as `useEffect`. A plain word has none."""
    if word.islower():
        return []
    parts: list[str] = _CAMEL_PART.findall(word)
    return parts if len(parts) > 1 else []
