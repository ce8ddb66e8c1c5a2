"""A change to a file, as stretches of its old and new text."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property
from itertools import accumulate, pairwise

from rulefold.base.records import PlainRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

CONTEXT_LINES = 3  # as in a diff, so that a regular expression sees the same wherever the change comes from


class CodePassage(PlainRecord):
    """Consecutive lines of one version of a file, some of which the change adds or removes."""

    lines: Sequence[str]
    numbers: Sequence[int]
    """For each line, where it stands in the new version. For a removed line, that is where it would stand."""
    changed: Sequence[int]
    """The indexes of the added lines or, in the old version, of the removed ones. They rise."""
    seams: Sequence[int] = ()
    """The indexes of the lines above which the other version may have lines that this one lacks. They rise too."""
    is_old: bool = False

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    def index_at(self, offset: int) -> int:
        """The index of the line in which a character of the text stands."""
        return min(bisect_right(self._line_ends, offset), len(self.lines) - 1)

    def first_changed(self, first: int, last: int) -> int | None:
        """Among the lines from one index to another."""
        position = bisect_left(self.changed, first)
        if position < len(self.changed) and self.changed[position] <= last:
            return self.changed[position]
        return None

    def has_a_seam(self, first: int, last: int) -> bool:
        """Between two lines, or right above the first, where a comment on it may have stood."""
        return bisect_left(self.seams, first) < bisect_right(self.seams, last)

    def near_changes(self) -> list[CodePassage]:
        """The parts that a diff would show."""
        stretches = [(index, index + 1) for index in self.changed] + [(seam, seam) for seam in self.seams]
        shown: list[list[int]] = []
        for start, end in sorted(stretches):
            if shown and start - CONTEXT_LINES <= shown[-1][1]:
                shown[-1][1] = max(shown[-1][1], end + CONTEXT_LINES)
            else:
                shown.append([max(start - CONTEXT_LINES, 0), end + CONTEXT_LINES])
        return [self._part(start, end) for start, end in shown if self.lines]

    def with_changed(self, changed: Sequence[int], seams: Sequence[int] = ()) -> CodePassage:
        """The same lines, of which only these count as changed."""
        return CodePassage(lines=self.lines, numbers=self.numbers, changed=changed, seams=seams, is_old=self.is_old)

    def _part(self, start: int, end: int) -> CodePassage:
        def inside(indexes: Sequence[int]) -> list[int]:
            return [index - start for index in indexes[bisect_left(indexes, start) : bisect_left(indexes, end)]]

        return CodePassage(
            lines=self.lines[start:end],
            numbers=self.numbers[start:end],
            changed=inside(self.changed),
            seams=inside(self.seams),
            is_old=self.is_old,
        )

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.lines))


class ChangedFile(PlainRecord):
    """One file's part in a change. A binary file, and one that was only renamed, has no passages."""

    path: str
    """From the project's root. Of a renamed file, it is the new path."""
    passages: Sequence[CodePassage]
    is_deleted: bool = False
    is_binary: bool = False
    renamed_from: str = ""

    @property
    def paths(self) -> list[str]:
        """A renamed file has two."""
        return [self.path, self.renamed_from] if self.renamed_from else [self.path]

    def below(self, folder: str) -> ChangedFile:
        """With paths that start in a folder, which is given with its slash."""
        paths = {"path": self.path.removeprefix(folder), "renamed_from": self.renamed_from.removeprefix(folder)}
        return ChangedFile(**{**vars(self), **paths})

    def with_passages(self, passages: Sequence[CodePassage]) -> ChangedFile:
        return ChangedFile(**{**vars(self), "passages": passages})


def lines_of(text: str) -> list[str]:
    """A text's lines as git counts them, without a BOM or carriage returns at their ends."""
    if not text:
        return []
    return text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")


def as_added(text: str) -> CodePassage:
    """A text that is new from its first line to its last."""
    lines = lines_of(text)
    return CodePassage(lines=lines, numbers=range(1, len(lines) + 1), changed=range(len(lines)))


def between(old_text: str, new_text: str) -> list[CodePassage]:
    """Both versions of a text, each with the lines that the other lacks. A line that only moved has not changed.

    A real diff would take quadratic time on some texts, which the hook cannot risk.
    """
    old, new = lines_of(old_text), lines_of(new_text)
    same_at_start = _common_length(old, new)
    same_at_end = _common_length(old[same_at_start:][::-1], new[same_at_start:][::-1])
    old_middle = range(same_at_start, len(old) - same_at_end)
    new_middle = range(same_at_start, len(new) - same_at_end)
    if old == new:
        return []
    return [_side(new, new_middle, old, old_middle, is_old=False), _side(old, old_middle, new, new_middle, is_old=True)]


def _side(lines: list[str], middle: range, other_lines: list[str], other_middle: range, is_old: bool) -> CodePassage:
    others = other_lines[other_middle.start : other_middle.stop]
    seams = _seams(lines, middle, others)
    changed = _lacking(lines, middle, others, set(seams))
    return CodePassage(lines=lines, numbers=range(1, len(lines) + 1), changed=changed, seams=seams, is_old=is_old)


def _common_length(one: Sequence[str], other: Sequence[str]) -> int:
    for count, (line, other_line) in enumerate(zip(one, other, strict=False)):
        if line != other_line:
            return count
    return min(len(one), len(other))


def _seams(lines: Sequence[str], indexes: range, others: Sequence[str]) -> list[int]:
    """The ends of the indexes, and each place between two lines that are less often neighbours among the others."""
    neighbours = list(pairwise(lines[indexes.start : indexes.stop]))
    surplus = Counter(neighbours) - Counter(pairwise(others))
    inside = [index for index, pair in enumerate(neighbours, indexes.start + 1) if pair in surplus]
    return [indexes.start, *inside, indexes.stop]


def _lacking(lines: Sequence[str], indexes: range, others: Sequence[str], seams: set[int]) -> list[int]:
    """Those of the indexes whose lines are not among the others, or not as often.

    Of equal lines, those that have kept their neighbours are taken for the old ones.
    """
    available = Counter(others)
    lacking = []
    for index in sorted(indexes, key=lambda index: len(seams & {index, index + 1})):
        if available[lines[index]]:
            available[lines[index]] -= 1
        else:
            lacking.append(index)
    return sorted(lacking)
