"""Values that are secret because of the name that they are given, such as `password`.

They have no shape of their own, so they must be told from code, such as `token: string`, and from prose.
"""

import re
from collections.abc import Iterator

from detect_secrets.plugins.keyword import DENYLIST

_MORE_NAMES = (
    r"passphrase|passwort|\bpw\b|\bpass(?==|: ?[a-z]+\d)|(?:store|require)pass|identified by"
    r"|authorization(?=:[ ]\w{16})|api key|(?:access|encryption|signing|master|license)[_ -]?key"
    "|비밀번호|비번|암호|패스워드|토큰|시크릿|密码|密钥|パスワード"
)
_NAMES = "|".join([*(name for name in DENYLIST if ".*" not in name), _MORE_NAMES])
_NAME = re.compile(rf"({_NAMES})(?:[_-][a-z0-9_]{{1,30}}|key)?(?![a-z])")
_OF_A_PASSWORD = re.compile("pass|pw|secret|identified|비|암호|패스|密码|パス")

# What follows a name: perhaps a type, then a sign, and the value with or without quotes.
_ASSIGNMENT = re.compile(
    r"""
    [\\"'`\]*]{0,3} [^\S\n]{0,9} (?: :[ ]?[\w\[\]|]{1,30}[ ]= | => | := | [:=：] )(?!=) \*{0,2} [^\S\n]{0,9}
    (?: \\?(?P<quote>["'`“‘]) (?P<quoted>[^\n]{3,200}?) \\?(?:(?P=quote)|[”’]) | (?P<bare>[!-~]{4,200}) )
    """,
    re.VERBOSE,
)
_AFTER_A_FLAG = re.compile(r""" (?!-)(?:(?P<quote>["'])(?P<quoted>[^\n]{3,200}?)(?P=quote)|(?P<bare>[!-~]{4,200}))""")
_STANDS_FOR_A_VALUE = re.compile(
    r"""\$[{(] | \$[A-Za-z_]+\b | [<{%\[(] | \*+$      # a variable or a placeholder
    | [~.]{1,3}/ | /[a-z]+/ | https?:                 # a place
    | [A-Za-z_.]+ (?:\d+[A-Za-z]*)? [(\[<] (?!\w*[)\]>]\w)    # a call or a type""",
    re.VERBOSE,
)
_PLAIN_NAME = re.compile(r"(?![a-z]{20})[A-Za-z_.?!-]+|\d{1,5}")
_NAME_IN_CODE = re.compile(
    r"(?i)\w+\??\.[\w.?!]+|\w*(?:pass|pw|secret|hash)\w*|str(?:ing)?|text|bytes|true|false|null|none|undefined|await"
    r"|required|optional|unknown|value"
)
_CLOSING_PUNCTUATION = ",;:)]}'\"`."

# Further off, a word is taken for the value only if it looks like one.
_NEAR_CHARS = 60
_WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9!@#$%^&*+_./-]{5,}")
_LEAST_KEY_CHARS = 12  # near `token`, a shorter word is more likely a commit or a model's name
_TERM_WITH_A_NUMBER = re.compile(
    r"(?i)(?:sha|base|argon|oauth|pbkdf|aes|utf|u?int|float|varchar|iso|rfc)\d.*|.*/.*|.*\.[a-z]{1,5}"
    r"|(?:[a-z]+[_.-])+\d+|[\d:.tz-]+|\d+[a-z]+"
)


def named_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Where each of them starts and ends."""
    lowered = text.replace("İ", "i").lower()  # that letter alone would become two
    for name in _NAME.finditer(lowered):
        is_a_flag = re.search(r"--[a-z-]{0,20}$", lowered[max(name.start() - 22, 0) : name.start()])
        value = _ASSIGNMENT.match(text, name.end()) or (is_a_flag and _AFTER_A_FLAG.match(text, name.end()))
        if value and (span := _secret_in(value, text[name.start(1) : name.end(1)])):
            yield span
            continue
        least_chars = 0 if _OF_A_PASSWORD.search(name[1]) else _LEAST_KEY_CHARS
        for word in _WORD.finditer(text, name.end(), name.end() + 5 * _NEAR_CHARS):
            is_near = word.start() - name.end() <= _NEAR_CHARS
            if is_near and len(word[0]) >= least_chars and _looks_like_a_password(word[0].rstrip(".")):
                yield word.span()


def _secret_in(value: re.Match[str], name: str) -> tuple[int, int] | None:
    if _STANDS_FOR_A_VALUE.match(value["quoted"] or value["bare"]):
        return None
    if value["quoted"]:
        return value.span("quoted")

    bare, start = value["bare"].rstrip(_CLOSING_PUNCTUATION), value.start("bare")
    is_a_password = _OF_A_PASSWORD.search(name.lower())
    if name.isupper() and value[0].startswith("="):  # as in a shell or an .env file
        is_secret = is_a_password or not bare.isdigit()
    elif is_a_password:
        is_secret = not _NAME_IN_CODE.fullmatch(bare) or _looks_like_a_password(bare)
    else:
        is_secret = not _PLAIN_NAME.fullmatch(bare)
    if not is_secret or not bare:
        return None
    if name.lower() == "passphrase":  # it has spaces
        return start, start + len(value.string[start : start + 200].partition("\n")[0])
    return start, start + len(bare)


def _looks_like_a_password(word: str) -> bool:
    has_both = re.search(r"\d", word) and re.search(r"[A-Za-z]", word)
    return bool(has_both) and (not _TERM_WITH_A_NUMBER.fullmatch(word) or bool(re.fullmatch(r"[0-9a-f]{16,}", word)))
