"""Text as people save it, in the one form that is compiled, hashed and compared."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

from rulefold.base.diagnostics import Position, failure

_RESAVE = "Save the file as UTF-8."


def decode(data: bytes, file: str) -> str:
    """A file's text, without a BOM and with plain line breaks. `file` names it in errors."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        at = Position(file, data.count(b"\n", 0, error.start) + 1)
        raise failure("not-utf8", at, f"the file is not UTF-8 ({error.reason})", _RESAVE) from None
    if "\0" in text:
        raise failure("not-utf8", Position(file), "the file is not UTF-8 text (it holds NUL bytes)", _RESAVE)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def as_text(data: bytes) -> str | None:
    """The text of a file, or None for an image or other binary file."""
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None


def canonical(data: bytes) -> bytes:
    """`data` without the BOM and line endings that editors and git add to text."""
    if b"\r" not in data and not data.startswith(b"\xef\xbb\xbf"):
        return data
    if as_text(data) is None:
        return data
    return decode(data, "").encode()


def sha256(data: bytes) -> str:
    """A hash that stays the same when an editor or git changes line endings."""
    return hashlib.sha256(canonical(data)).hexdigest()


def one_line(text: str) -> str:
    return " ".join(text.split())


def page_of(lines: Iterable[str]) -> str:
    """These lines as one text, which ends with one line break."""
    return "\n".join(lines).rstrip() + "\n"


def printable(text: str) -> str:
    """Other people's text for a terminal: what would steer the terminal, or would not show, is written as an escape."""
    if text.isascii() and text.replace("\n", "").isprintable():
        return text

    from rulefold.base.invisible import hidden_runs  # few commands need its tables

    def escaped(found: re.Match[str]) -> str:
        return found[0].encode("unicode_escape").decode()

    pieces = []
    for line in text.splitlines(keepends=True):
        shown = 0
        for run in hidden_runs(line):
            pieces += [line[shown : run.start()], escaped(run)]
            shown = run.end()
        pieces.append(line[shown:])
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", escaped, "".join(pieces))


def slug(text: str, max_chars: int = 60) -> str:
    """Lower-case words of any script, joined by hyphens and cut between words."""
    text = re.sub("['’]", "", unicodedata.normalize("NFKC", text).lower())
    # Vowel signs (category M) are part of a word in Thai and Indic scripts.
    words = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in text).split()
    joined = "-".join(words)
    if len(joined) <= max_chars:
        return joined
    whole_words = joined[: max_chars + 1].rsplit("-", 1)[0]
    return whole_words[:max_chars]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def runs(numbers: Iterable[int]) -> list[list[int]]:
    """Rising numbers, grouped where they follow one another."""
    groups: list[list[int]] = []
    for number in numbers:
        if groups and groups[-1][-1] == number - 1:
            groups[-1].append(number)
        else:
            groups.append([number])
    return groups


def is_external(destination: str) -> bool:
    """Whether a link leads to a web address or a site's root rather than to a file beside it."""
    return bool(re.match(r"(?i)[a-z][a-z0-9+.-]*:|/|www\.", destination))


def encode_link(path: str) -> str:
    """Escape only what would end or split a Markdown link, so that non-Latin ids stay readable."""
    return re.sub(r"[ ()#%<>\"'?]", lambda char: f"%{ord(char[0]):02X}", path)
