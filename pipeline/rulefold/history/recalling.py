"""The few passages and notes that match a prompt so strongly that they are worth their tokens unasked."""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulefold.history.queries import QueryWord, indexed_terms, is_among
from rulefold.history.search import SearchFilter, excerpt, passages_with, rarest_first
from rulefold.history.wording import subject_words

MOST_OF_EACH = 3
_QUOTED_CHARS = 300
_LEAST_WORDS = 3
_MOST_WORDS = 10
_COMMON_SHARE = 0.02  # a word that more passages have is a common one
_NEVER_COMMON = 10


class Recollection(NamedTuple):
    """Something to quote."""

    identity: str
    source: str
    text: str


def from_the_archive(archive: sqlite3.Connection, prompt: str, project: str, conversation: str) -> list[Recollection]:
    """From other conversations of the project. A prompt such as "run the tests again" has only common words."""
    counts = rarest_first(archive, list(subject_words(prompt)))
    [size] = archive.execute("SELECT coalesce(max(id), 0) FROM steps").fetchone()
    present = [word for word, count in counts.items() if count][:_MOST_WORDS]
    if not present or counts[present[0]] > max(_COMMON_SHARE * size, _NEVER_COMMON):
        return []
    where = SearchFilter(project, not_in=conversation, only_spoken=True)
    found = passages_with(archive, prompt, present, _enough_of(len(counts)), where, MOST_OF_EACH)

    recalled = []
    for passage in found:
        text = excerpt(passage.text.strip("…"), present, _QUOTED_CHARS)
        if _holds_enough(text, present, len(counts)):  # in a long passage, the words may have nothing in common
            source = f"#{passage.id}, {passage.time[:10]}, the {passage.kind}"
            recalled.append(Recollection(f"passage {passage.id}", source, text))
    return recalled


def from_notes(notes: Mapping[str, str], prompt: str) -> list[Recollection]:
    words = list(subject_words(prompt))
    held: Counter[str] = Counter()
    excerpts = {}
    for path, text in notes.items():
        if _holds_enough(f"{path} {text}", words, len(words)):
            excerpts[path] = excerpt(text, words, _QUOTED_CHARS)
            held[path] = _count_held(f"{path} {excerpts[path]}", words)
    best = [path for path, count in held.most_common(MOST_OF_EACH) if count >= _enough_of(len(words))]
    return [Recollection(f"note {path}", path, excerpts[path]) for path in best]


def _enough_of(words: int) -> int:
    """Half of a prompt's words, or of ten in a longer one. Both of two will do, but one alone never."""
    return 2 if words <= 2 else max(_LEAST_WORDS, (min(words, _MOST_WORDS) + 1) // 2)


def _holds_enough(text: str, words: Sequence[QueryWord], in_the_prompt: int) -> bool:
    return _count_held(text, words) >= _enough_of(in_the_prompt)


def _count_held(text: str, words: Sequence[QueryWord]) -> int:
    terms = set(indexed_terms(text).split())
    return sum(is_among(word, terms) for word in words)
