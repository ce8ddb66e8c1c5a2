"""The token counts of what agents load at start. They are cached, since most syncs change none of that text."""

from collections.abc import Sequence

from rulefold.base.settings import Settings
from rulefold.base.tokens import ENCODING, count_tokens, expect_counting
from rulefold.files.cache import CacheEntry, digest


def prepare_to_count(settings: Settings) -> None:
    """Let the tokenizer load while a sync is planned, if that sync is sure to need it."""
    if not _entry(settings).exists():
        expect_counting(settings.tokenizer)


def cached_counts(texts: Sequence[str], settings: Settings) -> list[int]:
    key = digest(text.encode() for text in (ENCODING, *texts))
    counts = _entry(settings).read(key)
    if counts is None:
        counts = count_tokens(texts, settings.tokenizer)
        _entry(settings).write(key, counts)
    return counts


def _entry(settings: Settings) -> CacheEntry[list[int]]:
    return CacheEntry("counts", settings.skills, list[int])
