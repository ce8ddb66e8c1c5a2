"""A page that is longer than clients read whole, as several that lead to one another."""

import posixpath
import re
from collections.abc import Callable, Iterator

from rulefold.base import limits
from rulefold.base.text import decode, encode_link
from rulefold.model import layout

_CONTINUED = "[This rule goes on: read the next part]"
_CONTINUATION = re.compile(rf"\n{re.escape(_CONTINUED)}\(\S+\)\n\Z")
_ROOM = limits.READ_BYTES - 1_000  # for the link to the next part
_WIDEST = _ROOM // 8  # in characters, which take up to four bytes each


def in_parts(path: str, page: str) -> Iterator[tuple[str, str]]:
    if len(page.encode()) <= limits.READ_BYTES:
        yield path, page
        return
    texts = list(_cut(page))
    for number, text in enumerate(texts, 1):
        following = encode_link(posixpath.basename(layout.page_part(path, number + 1)))
        yield layout.page_part(path, number), text + f"\n{_CONTINUED}({following})\n" * (number < len(texts))


def whole_page(path: str, read: Callable[[str], bytes | None]) -> str | None:
    """The page as it was before it was cut; None when a part is missing."""
    texts: list[str] = []
    while (data := read(layout.page_part(path, len(texts) + 1))) is not None:
        text = decode(data, path)
        if not (link := _CONTINUATION.search(text, max(len(text) - 1_000, 0))):
            return "".join([*texts, text])
        texts.append(text[: link.start()])
    return None


def _cut(page: str) -> Iterator[str]:
    """At a blank line where there is one in the second half, else wherever the part is full."""
    lines = [line[start : start + _WIDEST] for line in page.splitlines(True) for start in range(0, len(line), _WIDEST)]
    start = blank = size = size_at_blank = 0
    for number, line in enumerate(lines):
        if size + len(line.encode()) > _ROOM:
            end, size = (blank, size - size_at_blank) if size_at_blank > _ROOM // 2 else (number, 0)
            yield "".join(lines[start:end])
            start, size_at_blank = end, 0
        size += len(line.encode())
        if not line.strip():
            blank, size_at_blank = number + 1, size
    yield "".join(lines[start:])
