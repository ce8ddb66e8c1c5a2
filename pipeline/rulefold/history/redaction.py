"""Take secrets out of text before it is stored.

The keys of known services are found by the patterns of detect-secrets. That library is made to flag lines of source
files, so a few more patterns cover what people paste into a conversation. None of them asks any service.
"""

import re
from collections.abc import Iterator

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins.base import RegexBasedDetector

from rulefold.history.named_secrets import named_secrets
from rulefold.history.steps import REDACTED

_OF_THE_LIBRARY = [
    pattern
    for detector in get_mapping_from_secret_type_to_class().values()
    if issubclass(detector, RegexBasedDetector)
    for pattern in detector().denylist
]
_LONG_WORD = re.compile(r"[A-Za-z0-9_+/=-]{12,}")

# In each of these, the group is the secret.
_PASTED = [
    re.compile(pattern)
    for pattern in (
        # A whole private key, also with escaped line breaks, or cut short.
        r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,16000}-----END[A-Z0-9 ]*-----)",
        r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+)",
        # In a URL, or a database's address.
        r"://[^\s/:@]{0,100}:(?!\d+/|\$\{)([^\s\"'`]{1,200})@(?=[\w\[])",
        r"://([\w-]{20,200})@",
        r":([^\s:]{1,100})@tcp\(",
        r"(?:[?&](?:key|sig|auth)|[Ss]ignature)=([\w%.+/=-]{16,})",
        # In a header.
        r"(?i:authorization[\"']?\s{0,3}[:=]\s{0,3}[\"']?(?:bearer|basic|token) )([\w.~+/=-]{8,})",
        r"\b[Cc]ookie: ([\w.-]{1,100}=[^\n\"'`]{8,})",
        r"[Bb]earer ((?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{16,})",
        # On a command line.
        r" (?:-u ?|--user[ =])[\"']?[^\s:]{1,100}:(?!\d+\s|\$)([^\s\"']+)",
        r"(?:mysql\w{0,8} [^\n]{0,200}?(?<!\S)-p|(?:sshpass|docker login|mongo\w{0,8}) [^\n]{0,200}?(?<!\S)-p "
        r"|redis-cli [^\n]{0,200}?(?<!\S)-a |sqlcmd [^\n]{0,200}?(?<!\S)-P )([^\s$-]\S{2,})",
        r"echo ([^\s$]{3,200}) ?\| ?(?:sudo -S|[^\n|]{0,100}--password-stdin)",
        # The keys of services that the library lacks.
        r"(?<![A-Za-z0-9])((?:sk-|[rs]k_test_|whsec_|github_pat_|gl[a-z]{2,4}-|hf_|rf_|AIza|GOCSPX-|xapp-|xox[a-z]-|pypi-"
        r"|shp[a-z]{2}_|dop_v1_|sbp_|dapi|\d{8,10}:AA)(?=[\w-]{0,60}?(?:\d|[A-Za-z]{20}))[A-Za-z0-9_-]{20,})",
    )
]

_RUN_OF_ONE_CLASS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_RANDOM_CHARS = 24
_RANDOM_RUN_CHARS = 3.0  # the words in a name are longer than this; random letters change their case sooner
_RANDOM_CAPITALS = 0.15


def redacted(text: str) -> str:
    """The text, with each secret replaced."""
    pieces, end_of_last = [], 0
    for start, end in sorted(_secret_spans(text)):
        if start >= end_of_last:
            pieces += [text[end_of_last:start], REDACTED]
        end_of_last = max(end_of_last, end)
    return "".join(pieces) + text[end_of_last:]


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    for pattern in _PASTED:
        yield from (found.span(1) for found in pattern.finditer(text))
    yield from named_secrets(text)

    words = list(_LONG_WORD.finditer(text))
    yield from (word.span() for word in words if _looks_random(word[0]))
    if words:
        yield from _spans_of_the_library(text, [word.span() for word in words])


def _spans_of_the_library(text: str, words: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """A pattern may match only the start of a key, so the whole word goes."""
    for pattern in _OF_THE_LIBRARY:
        for found in pattern.finditer(text):
            start, end = found.span(found.lastindex or 0)
            yield start, end
            yield from (word for word in words if word[0] < end and start < word[1])


def _looks_random(word: str) -> bool:
    """Most services' keys do. A hash in hexadecimal does not, since it is far more often a commit's."""
    if len(word) < _RANDOM_CHARS:
        return False
    runs = _RUN_OF_ONE_CLASS.findall(word)
    capitals = sum(map(str.isupper, word))
    is_mixed = capitals >= _RANDOM_CAPITALS * len(word) and not word.isupper()
    return is_mixed and sum(map(len, runs)) < _RANDOM_RUN_CHARS * len(runs)
