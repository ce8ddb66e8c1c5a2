"""A page that is longer than clients read whole, as several that lead to one another."""

import posixpath
from collections.abc import Iterator

from rulefold import layout, limits
from rulefold.text import encode_link

_ROOM = limits.READ_BYTES - 1_000  # for the link to the next part
_WIDEST = _ROOM // 8  # in characters, which take up to four bytes each


def in_parts(path: str, page: str) -> Iterator[tuple[str, str]]:
    if len(page.encode()) <= limits.READ_BYTES:
        yield path, page
        return
    texts = list(_cut(page))
    for number, text in enumerate(texts, 1):
        following = encode_link(posixpath.basename(layout.page_part(path, number + 1)))
        yield layout.page_part(path, number), text + f"\n{layout.CONTINUED}({following})\n" * (number < len(texts))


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
