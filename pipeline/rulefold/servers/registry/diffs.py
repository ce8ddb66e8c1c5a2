"""What changed in a file: as hunks of lines for a page, and as text for a terminal."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from rulefold.base.text import as_text, canonical

LineKind = Literal["same", "removed", "added"]

_CONTEXT_LINES = 3
_MAX_LINES = 200_000
# Comparing takes a bit for each pair of items. Past this, what lies between the common start and end is replaced whole.
_MAX_COMPARED_PAIRS = 20_000**2
_SIGNS: dict[LineKind, str] = {"same": " ", "removed": "-", "added": "+"}
# A word, a run of white space, or one other character. Scripts without spaces are compared by the character.
_WORD = re.compile(r"[^\W\u0e00-\u0eff\u2e80-\u9fff]+|\s+|.", re.DOTALL)


class DiffLine(NamedTuple):
    """One line of a diff, with the number of lines that go before it on each side."""

    kind: LineKind
    text: str
    old_index: int
    new_index: int


Hunk = list[DiffLine]


class FileDiff(NamedTuple):
    """The change to one file."""

    hunks: list[Hunk]
    remark: str = ""
    """Where no line can show the change, this says what it is."""

    def lines_that_are(self, kind: LineKind) -> int:
        return sum(line.kind == kind for hunk in self.hunks for line in hunk)


class WordRun(NamedTuple):
    """A stretch of a changed text."""

    text: str
    is_changed: bool


class LineEdit(NamedTuple):
    """A run of changed lines, without the blank ones."""

    taken_out: tuple[str, ...]
    put_in: tuple[str, ...]


def compare_file(old: bytes | None, new: bytes | None) -> FileDiff:
    """The changed lines, with some context. None stands for a file that is not there."""
    if as_text(old or b"") is None or as_text(new or b"") is None:
        return FileDiff([], f"binary, {len(old or b''):,} bytes before and {len(new or b''):,} after")
    old_count, new_count = (canonical(side or b"").count(b"\n") for side in (old, new))
    if max(old_count, new_count) > _MAX_LINES:
        return FileDiff([], f"too long to compare, with {old_count:,} lines before and {new_count:,} after")
    hunks = _as_hunks(list(_compare(_lines_of(old), _lines_of(new))))
    if not hunks and old != new:  # such as a change of line endings, or a new file that is empty
        return FileDiff([], "no line differs" if old and new else "the file is empty")
    return FileDiff(hunks)


def line_edits(old: bytes | None, new: bytes | None) -> list[LineEdit]:
    edits = []
    for hunk in compare_file(old, new).hunks:
        for _, run in groupby(hunk, key=lambda line: line.kind == "same"):
            lines = [line for line in run if line.kind != "same" and line.text.strip()]
            if lines:
                removed = tuple(line.text for line in lines if line.kind == "removed")
                added = tuple(line.text for line in lines if line.kind == "added")
                edits.append(LineEdit(removed, added))
    return edits


def diff_file(path: str, old: bytes | None, new: bytes | None) -> str:
    """A unified diff, or one line where there is none to show."""
    diff = compare_file(old, new)
    if not diff.hunks:
        return f"{path}: {diff.remark}\n" if diff.remark else "\n"
    lines = [f"--- {'/dev/null' if old is None else f'a/{path}'}", f"+++ {'/dev/null' if new is None else f'b/{path}'}"]
    for hunk in diff.hunks:
        old_range = _range(hunk[0].old_index, sum(line.kind != "added" for line in hunk))
        new_range = _range(hunk[0].new_index, sum(line.kind != "removed" for line in hunk))
        lines.append(f"@@ -{old_range} +{new_range} @@")
        lines += [_SIGNS[line.kind] + line.text for line in hunk]
    return "\n".join(lines) + "\n"


def compare_words(old: str, new: str) -> tuple[list[WordRun], list[WordRun]]:
    """Each of two texts, cut into the stretches that the other has too and those that it lacks."""
    words = list(_compare(_WORD.findall(old), _WORD.findall(new)))
    old_words = [word for word in words if word.kind != "added"]
    new_words = [word for word in words if word.kind != "removed"]
    return _runs(old_words), _runs(new_words)


def _runs(words: Sequence[DiffLine]) -> list[WordRun]:
    """A space between two changed words counts as changed too, so that a phrase is marked as one."""
    is_changed = [word.kind != "same" for word in words]
    for index in range(1, len(words) - 1):
        if words[index].text == " " and is_changed[index - 1] and is_changed[index + 1]:
            is_changed[index] = True
    runs = groupby(zip(words, is_changed, strict=True), key=lambda pair: pair[1])
    return [WordRun("".join(word.text for word, _ in run), is_run_changed) for is_run_changed, run in runs]


def _lines_of(content: bytes | None) -> list[str]:
    return [line.decode() for line in canonical(content or b"").splitlines()]


def _compare(old: Sequence[str], new: Sequence[str]) -> Iterator[DiffLine]:
    """Every item of both sides, in order. In each change, what is removed comes before what is added."""
    old_index = new_index = 0
    for old_start, new_start, size in _common_blocks(old, new):
        yield from (DiffLine("removed", old[index], index, new_index) for index in range(old_index, old_start))
        yield from (DiffLine("added", new[index], old_start, index) for index in range(new_index, new_start))
        yield from (DiffLine("same", old[old_start + step], old_start + step, new_start + step) for step in range(size))
        old_index, new_index = old_start + size, new_start + size


def _common_blocks(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    """Where each stretch that both sides have starts in them, and its length. The last one reaches both ends."""
    numbers: dict[str, int] = {}  # the library would compare the items' hashes, which may collide
    one, other = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (old, new))
    start = Prefix.similarity(one, other)
    end = Postfix.similarity(one[start:], other[start:])
    if (len(one) - start - end) * (len(other) - start - end) > _MAX_COMPARED_PAIRS:
        return [(0, 0, start), (len(one) - end, len(other) - end, end)]
    return [(block.a, block.b, block.size) for block in Indel.editops(one, other).as_matching_blocks()]


def _as_hunks(lines: Sequence[DiffLine]) -> list[Hunk]:
    spans: list[list[int]] = []
    for index, line in enumerate(lines):
        if line.kind == "same":
            continue
        start, end = max(index - _CONTEXT_LINES, 0), index + 1 + _CONTEXT_LINES
        if spans and start <= spans[-1][1]:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    return [list(lines[start:end]) for start, end in spans]


def _range(lines_before: int, count: int) -> str:
    """One side of a hunk's header. An empty side names the line before it."""
    if count == 1:
        return str(lines_before + 1)
    return f"{lines_before + 1 if count else lines_before},{count}"
