"""The few passages and notes that match a prompt so strongly that they are worth their tokens unasked."""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulefold.base.text import one_line
from rulefold.history.browsing import correction_of
from rulefold.history.queries import QueryWord, indexed_terms, is_among
from rulefold.history.search import SearchFilter, excerpt, passages_with, rarest_first
from rulefold.history.wording import subject_words

MOST_QUOTED = 3
_LOOKED_AT = 6
_QUOTED_CHARS = 300
_LEAST_WORDS = 3
_MOST_WORDS = 10
_COMMON_SHARE = 0.02  # a word that more passages have is a common one
_NEVER_COMMON = 10


class Recollection(NamedTuple):
    """Something to quote."""

    source: str
    text: str
    identity: str
    """What must come only once in a conversation."""


def from_the_archive(archive: sqlite3.Connection, prompt: str, project: str, conversation: str) -> list[Recollection]:
    """From other conversations of the project. A prompt such as "run the tests again" has only common words."""
    counts = rarest_first(archive, list(subject_words(prompt)))
    [size] = archive.execute("SELECT coalesce(max(id), 0) FROM steps").fetchone()
    present = [word for word, count in counts.items() if count][:_MOST_WORDS]
    if not present or counts[present[0]] > max(_COMMON_SHARE * size, _NEVER_COMMON):
        return []
    where = SearchFilter(project, not_in=conversation, only_spoken=True)
    found = passages_with(archive, prompt, present, _enough_of(len(counts)), where, _LOOKED_AT)

    recalled: dict[str, Recollection] = {}  # by text, since people repeat themselves
    for passage in found:
        text = excerpt(passage.text.strip("…"), present, _QUOTED_CHARS)
        # In a long passage, the words may have nothing to do with one another. The prompt itself would tell nothing.
        if not _holds_enough(text, present, len(counts)) or text.casefold() == one_line(prompt).casefold():
            continue
        source = f"#{passage.id}, {passage.time[:10]}, the {passage.kind}"
        if correction := correction_of(archive, passage):
            source = f"#{correction.id}, {correction.time[:10]}, the person, correcting the agent"
            text = excerpt(correction.text.strip("…"), present, _QUOTED_CHARS)
        recalled.setdefault(text, Recollection(source, text, identity=str((correction or passage).id)))
    return list(recalled.values())


def from_notes(notes: Mapping[str, str], prompt: str) -> list[Recollection]:
    words = list(subject_words(prompt))
    held: Counter[str] = Counter()
    excerpts = {}
    for path, text in notes.items():
        if _holds_enough(f"{path} {text}", words, len(words)):
            excerpts[path] = excerpt(text, words, _QUOTED_CHARS)
            held[path] = _count_held(f"{path} {excerpts[path]}", words)
    best = [path for path, count in held.most_common(MOST_QUOTED) if count >= _enough_of(len(words))]
    return [Recollection(path, excerpts[path], identity=path) for path in best]


def _enough_of(words: int) -> int:
    """Half of a prompt's words, or of ten in a longer one. Both of two will do, but one alone never."""
    return 2 if words <= 2 else max(_LEAST_WORDS, (min(words, _MOST_WORDS) + 1) // 2)


def _holds_enough(text: str, words: Sequence[QueryWord], in_the_prompt: int) -> bool:
    return _count_held(text, words) >= _enough_of(in_the_prompt)


def _count_held(text: str, words: Sequence[QueryWord]) -> int:
    terms = set(indexed_terms(text).split())
    return sum(is_among(word, terms) for word in words)
