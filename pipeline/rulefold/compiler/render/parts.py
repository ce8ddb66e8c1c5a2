"""A page that is longer than clients read whole, as several files that lead to one another."""

import posixpath
from collections.abc import Callable, Iterator
from itertools import count

from rulefold.base import limits
from rulefold.base.text import decode, encode_link
from rulefold.model import layout

_PART_BYTES = limits.READ_BYTES - 1_000  # which leaves room for the link to the next part
_LINE_CHARS = _PART_BYTES // 8  # half a part at most, since a character takes up to four bytes


def in_parts(path: str, page: str) -> dict[str, str]:
    """The files for a page, by path. Most pages need only one."""
    if len(page.encode()) <= limits.READ_BYTES:
        return {path: page}
    texts = list(_cut(page))
    files = {}
    for number, text in enumerate(texts, 1):
        if number < len(texts):
            text += _continuation(path, number)
        files[layout.page_part(path, number)] = text
    return files


def whole_page(path: str, read: Callable[[str], bytes | None]) -> str | None:
    """The page as it was before `in_parts` cut it. None when a part is missing."""
    texts = []
    for number in count(1):
        data = read(layout.page_part(path, number))
        if data is None:
            return None
        text = decode(data, path)
        continuation = _continuation(path, number)
        texts.append(text.removesuffix(continuation))
        if not text.endswith(continuation):
            break
    return "".join(texts)


def _continuation(path: str, number: int) -> str:
    """What ends this part of a page, unless it is the last."""
    next_file = posixpath.basename(layout.page_part(path, number + 1))
    return f"\n[This rule goes on: read the next part]({encode_link(next_file)})\n"


def _cut(page: str) -> Iterator[str]:
    """The text of each part. It ends at its last blank line if that is in its second half, or else when it is full."""
    lines = list(_short_lines(page))
    start = size = 0
    after_blank = size_to_blank = 0  # the line after this part's last blank one, and the part's size up to there
    for number, line in enumerate(lines):
        line_size = len(line.encode())
        if size + line_size > _PART_BYTES:
            if size_to_blank > _PART_BYTES // 2:
                end, size = after_blank, size - size_to_blank
            else:
                end, size = number, 0
            yield "".join(lines[start:end])
            start, size_to_blank = end, 0
        size += line_size
        if not line.strip():
            after_blank, size_to_blank = number + 1, size
    yield "".join(lines[start:])


def _short_lines(page: str) -> Iterator[str]:
    """The page's lines with their line breaks. A very long one comes in pieces, so that it can be cut too."""
    for line in page.splitlines(keepends=True):
        for start in range(0, len(line), _LINE_CHARS):
            yield line[start : start + _LINE_CHARS]
