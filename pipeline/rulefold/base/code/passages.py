"""A change to a file, as stretches of its old and new text."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property
from itertools import accumulate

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
    is_old: bool = False

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    def index_at(self, offset: int) -> int:
        """The index of the line in which a character of the text stands."""
        return bisect_right(self._line_ends, offset)

    def first_changed(self, start: int, end: int) -> int | None:
        """The index of the first changed line that a span of the text touches."""
        position = bisect_left(self.changed, self.index_at(start))
        if position < len(self.changed) and self.changed[position] <= self.index_at(max(start, end - 1)):
            return self.changed[position]
        return None

    def unchanged_lines(self, first: int, last: int) -> list[str]:
        """Of the lines from one index to another."""
        changed = set(self.changed[bisect_left(self.changed, first) : bisect_right(self.changed, last)])
        return [line for index, line in enumerate(self.lines[first : last + 1], first) if index not in changed]

    def near_changes(self) -> list[CodePassage]:
        """The parts that a diff would show."""
        groups: list[list[int]] = []
        for index in self.changed:
            if groups and index - groups[-1][-1] <= 2 * CONTEXT_LINES + 1:
                groups[-1].append(index)
            else:
                groups.append([index])
        return [self._around(group) for group in groups]

    def _around(self, changed: list[int]) -> CodePassage:
        first = max(changed[0] - CONTEXT_LINES, 0)
        shown = slice(first, changed[-1] + CONTEXT_LINES + 1)
        return CodePassage(
            lines=self.lines[shown],
            numbers=self.numbers[shown],
            changed=[index - first for index in changed],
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
    return [
        CodePassage(lines=new, numbers=range(1, len(new) + 1), changed=_lacking(new, new_middle, old, old_middle)),
        CodePassage(
            lines=old, numbers=range(1, len(old) + 1), changed=_lacking(old, old_middle, new, new_middle), is_old=True
        ),
    ]


def _common_length(one: Sequence[str], other: Sequence[str]) -> int:
    for count, (line, other_line) in enumerate(zip(one, other, strict=False)):
        if line != other_line:
            return count
    return min(len(one), len(other))


def _lacking(lines: Sequence[str], indexes: range, other_lines: Sequence[str], other_indexes: range) -> list[int]:
    """Those of the indexes whose lines the other text has not, or not as often."""
    available = Counter(other_lines[index] for index in other_indexes)
    lacking = []
    for index in indexes:
        if available[lines[index]]:
            available[lines[index]] -= 1
        else:
            lacking.append(index)
    return lacking
