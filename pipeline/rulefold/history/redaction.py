"""Take secrets out of text before it is stored.

The keys of known services are found by the patterns of detect-secrets. That library is made to flag lines of source
files, so a few more patterns cover what people paste into a conversation. None of them asks any service.
"""

import re
from collections.abc import Iterator

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins.base import RegexBasedDetector
from detect_secrets.plugins.keyword import DENYLIST

from rulefold.history.steps import REDACTED

_OF_THE_LIBRARY = [
    pattern
    for detector in get_mapping_from_secret_type_to_class().values()
    if issubclass(detector, RegexBasedDetector)
    for pattern in detector().denylist
]
_LONG_WORD = re.compile(r"[A-Za-z0-9_+/=-]{12,}")

# In each of these, the last group is the secret.
_PASTED = [
    re.compile(pattern)
    for pattern in (
        # A whole private key, also with escaped line breaks, or cut short.
        r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,16000}-----END[A-Z0-9 ]*-----)",
        r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+)",
        r"://[^\s/:@]{0,100}:([^\s/]{1,200})@",
        r"(?i:authorization[\"']?\s{0,3}[:=]\s{0,3}[\"']?(?:bearer|basic|token) )([\w.~+/=-]{8,})",
        r"\b[Cc]ookie: ([\w.-]{1,100}=[^\n\"'`]{8,})",
        r"[Bb]earer ((?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{16,})",
        r" (?:-u|--user)[ =][\"']?[^\s:]{1,100}:(?!\d+\s|\$)([^\s\"']+)",
        r"(?:mysql\w{0,8} [^\n]{0,200}?-p|(?:sshpass|docker login) [^\n]{0,200}?-p )([^\s$-]\S{2,})",
        r"(?<![A-Za-z0-9])((?:sk-|[rs]k_test_|whsec_|github_pat_|gl[a-z]{2,4}-|hf_|rf_|AIza|GOCSPX-|xapp-|xox[a-z]-|pypi-"
        r"|shp[a-z]{2}_|dop_v1_|sbp_|dapi|\d{8,10}:AA)(?=[\w-]{0,60}?(?:\d|[A-Za-z]{20}))[A-Za-z0-9_-]{20,})",
    )
]

# A value that is given a name such as `password`.
_MORE_NAMES = ("passphrase", "access[_ -]?key", "api key", "(?:encryption|signing|master)_?key")
_NAMES_IN_OTHER_SCRIPTS = ("비밀번호", "비번", "암호", "패스워드", "토큰", "시크릿", "密码", "密钥", "パスワード")
_NAMES = [name for name in (*DENYLIST, *_MORE_NAMES, *_NAMES_IN_OTHER_SCRIPTS) if ".*" not in name]
_NAMED_VALUE = re.compile(
    rf"""
    (?P<name> {"|".join(name.replace(" ", "[ ]") for name in _NAMES)} ) (?: [_-]\w{{1,30}} | key )? ["'`\]*]{{0,2}}
    (?P<link> [ \t]{{0,9}} (?: =>|:=|[:=：]|[는은是は] ) [ \t]{{0,9}} | [ ](?:is|was|to)[ :]{{1,2}} | [ ] )
    (?= (?P<quote>["'`]) (?P<quoted>[^\n]{{3,200}}?) (?P=quote) | (?P<bare>(?:(?![\"'`,;])[!-~]){{4,200}}) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_STANDS_FOR_A_VALUE = re.compile(r"[$<{%\[(/~*]|\.{1,3}/|https?:|process\.|os\.|[A-Za-z_][\w.]*[(\[<]")
_PLAIN_NAME = re.compile(r"[A-Za-z_.?!-]+[)\]}:]*|\d{1,5}\W*")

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
    for found in _NAMED_VALUE.finditer(text):
        if _is_a_secret_value(found):
            yield found.span("quoted" if found["quote"] else "bare")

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


def _is_a_secret_value(found: re.Match[str]) -> bool:
    """Code such as `token: string` or `password = form.password` stays, and so does prose."""
    value, link = found["quoted"] or found["bare"], found["link"]
    if _STANDS_FOR_A_VALUE.match(value):
        return False
    is_a_flag = link == " " and found.string.endswith("-", 0, found.start()) and not value.startswith("-")
    is_assigned = link.strip() in ("=", ":", "=>", ":=", "：")
    if found["quote"] and (is_assigned or is_a_flag):
        return True
    if link == "=" and found["name"].isupper():  # as in a shell or an .env file
        return not value.isdigit() or "PASS" in found["name"]
    if link == " " and not is_a_flag:
        return len(value) >= 8 and bool(re.search(r"\d", value)) and bool(re.search(r"[A-Za-z]", value))
    return not _PLAIN_NAME.fullmatch(value)


def _looks_random(word: str) -> bool:
    """Most services' keys do. A hash in hexadecimal does not, since it is far more often a commit's."""
    if len(word) < _RANDOM_CHARS:
        return False
    runs = _RUN_OF_ONE_CLASS.findall(word)
    capitals = sum(map(str.isupper, word))
    is_mixed = capitals >= _RANDOM_CAPITALS * len(word) and not word.isupper()
    return is_mixed and sum(map(len, runs)) < _RANDOM_RUN_CHARS * len(runs)
