"""Counting with tiktoken, in this process."""

import functools
import itertools
import re
from collections.abc import Sequence

import tiktoken

from rulefold.base.tokenizer import vocabulary

# How o200k_base cuts text into pieces before it merges bytes. No token reaches from one piece into the next.
_BEFORE_A_WORD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_PIECES = (
    f"{_BEFORE_A_WORD}{_UPPER}*{_LOWER}+{_CONTRACTION}",
    f"{_BEFORE_A_WORD}{_UPPER}+{_LOWER}*{_CONTRACTION}",
    r"\p{N}{1,3}",
    r" ?[^\s\p{L}\p{N}]+[\r\n/]*",
    r"\s*[\r\n]+",
    r"\s+(?!\S)",
    r"\s+",
)
# By those patterns, a piece always ends after a line break that is followed by anything but white space or a slash.
_END_OF_A_PARAGRAPH = re.compile(r"\n\n(?=[^\s/])")

_FEW_CHARACTERS = 100_000
_MOST_PARTIAL_LOADS = 3
_partial_loads = itertools.count()

_LONGEST_BLANK = 1 << 19  # on about twice as much white space in a row, tiktoken's stack overflows
_OVERLONG_BLANK = re.compile(rf"(?<![^\S\r\n])[^\S\r\n]{{{_LONGEST_BLANK},}}")


class TokenCounter:
    """A rule's paragraphs stand in its source and in several layers. A counter encodes each only once."""

    def __init__(self, encoding: tiktoken.Encoding) -> None:
        self._by_paragraph = functools.cache(functools.partial(_count, encoding))

    def count(self, texts: Sequence[str]) -> list[int]:
        return [sum(map(self._by_paragraph, _paragraphs(text))) for text in texts]


@functools.cache
def whole_encoding() -> tiktoken.Encoding:
    return encoding_of(vocabulary.all_ranks())


def encoding_for(texts: Sequence[str]) -> tiktoken.Encoding:
    """One that counts these texts exactly, and perhaps no others.

    Most commands count only once, and only a page or two. The tokens that those hold load several times as fast as all.
    """
    is_loaded = whole_encoding.cache_info().currsize > 0
    if is_loaded or sum(map(len, texts)) > _FEW_CHARACTERS or next(_partial_loads) >= _MOST_PARTIAL_LOADS:
        return whole_encoding()
    return encoding_of(vocabulary.ranks_for("\n".join(texts)))


def encoding_of(ranks: dict[bytes, int]) -> tiktoken.Encoding:
    return tiktoken.Encoding("embedded", pat_str="|".join(_PIECES), mergeable_ranks=ranks, special_tokens={})


def _paragraphs(text: str) -> list[str]:
    *ended, last = _END_OF_A_PARAGRAPH.split(text)
    return [*(f"{paragraph}\n\n" for paragraph in ended), last]


def _count(encoding: tiktoken.Encoding, text: str) -> int:
    if len(text) <= _LONGEST_BLANK:
        return len(encoding.encode_ordinary(text))
    cuts = [0]
    for blank in _OVERLONG_BLANK.finditer(text):
        cuts += range(blank.start() + _LONGEST_BLANK, blank.end(), _LONGEST_BLANK)
    ends = [*cuts[1:], len(text)]
    return sum(len(encoding.encode_ordinary(text[start:end])) for start, end in zip(cuts, ends, strict=True))
