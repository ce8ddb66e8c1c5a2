"""The markers of an unresolved git merge, which must never reach an agent.

Outside code, a marker is always left over. Inside code it may also be the example of a rule about merging, and only
the text around it can tell the two apart.
"""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulefold.base.diagnostics import Diagnostic, Position, Report, RulefoldError, Severity, failure
from rulefold.markdown.blocks import parse_document
from rulefold.model.document import Block, Document

_MARKER_SIZE = 7  # git's default; a repository may ask for longer ones
_OURS, _BASE, _DIVIDER, _THEIRS = (sign * _MARKER_SIZE for sign in "<|=>")
# The label after a marker names a commit. Where it holds such signs, the line is a table's row or a banner.
_MARKER = re.compile(r"(?P<signs><{7,}+|>{7,}+|\|{7,}+(?= +\S))(?:[ \t]++(?![|<>])(?P<label>.*[^\s|<>]))?\s*")
# Several agents are told to write their edits in a format that borrows git's markers.
_EDIT_FORMAT_LABELS = ("SEARCH", "REPLACE", "ORIGINAL", "UPDATED")

_TEACHES_CONFLICTS = re.compile(
    r"""(?ix)
      \b(?:merge|merging|git|rebase|unresolved|resolv\w+\ (?:\w+\ )?)[-_ ]?conflict
    | \b(?:conflict|merge)[-_ ](?:marker|resolution)
    | `<{7}
    | (?:合并|合併)[冲衝]突 | [冲衝]突[标標] | マージコンフリクト | コンフリクトマーカー
    | (?:병합|머지)\ ?충돌 | 충돌\ ?마커 | merge-?konflikt | konfliktmark
    """
)
_TOUCHES_ON_MERGING = re.compile(
    r"(?i)[ck]onfli[ckt]|конфликт|[冲衝]突|競合|コンフリクト|충돌|\b(?:git|commit\w*|merg(?:e|es|ed|ing)|rebas\w+|markers?)\b"
)
_NEARBY_LINES = 60  # about one rule of a handbook

_HOW_TO_RESOLVE = "Keep the text that you want, and delete the lines of markers."
_IF_AN_EXAMPLE = 'If they are an example, keep them in one code block, and say "merge conflict" in the text above it.'


class _Marker(NamedTuple):
    line: int
    signs: str


def find_conflicts(text: str, at: Position) -> list[Diagnostic]:
    """An error for each conflict that is left in a Markdown file, and a warning for each that may be an example."""
    if not any(signs in text for signs in (_OURS, _BASE, _DIVIDER, _THEIRS)):
        return []
    document = parse_document(text, "", at)
    markers = list(_markers(document.lines))
    if not markers:
        return list(_stray_dividers(document))

    surroundings = _Surroundings.of(document, markers)
    found = []
    for conflict in _conflicts(markers):
        if severity := surroundings.severity_of(conflict):
            hint = f"{_HOW_TO_RESOLVE} {_IF_AN_EXAMPLE}"
            first = document.position(conflict[0].line)
            found.append(Diagnostic("merge-conflict", severity, *first, _message(conflict[0], severity), hint))
    return found


def refuse_conflicts(text: str, at: Position, report: Report) -> None:
    """Fail at a conflict, before its markers are misread as something else. One that may be an example is reported."""
    conflicts = find_conflicts(text, at)
    if any(conflict.severity == "error" for conflict in conflicts):
        raise RulefoldError(conflicts)
    report.extend(conflicts)


def refuse_markers(text: str, at: Position) -> None:
    """Fail at the first marker of a file that can hold no examples, such as JSON."""
    lines = text.split("\n")
    markers = list(_markers(lines)) or [_Marker(number, line) for number, line in enumerate(lines) if line == _DIVIDER]
    if markers:
        first = markers[0]
        where = Position(at.file, at.line + first.line)
        raise failure("merge-conflict", where, _message(first, "error"), _HOW_TO_RESOLVE)


class _Surroundings(NamedTuple):
    """What a file tells of whether its markers are meant."""

    code_at: dict[int, Block]
    """For each line of properly closed code, its block."""
    teaching_lines: list[int]
    """The lines that speak of merge conflicts."""
    related_lines: list[int]
    """The lines that speak of conflicts, merging or git in any sense."""

    @classmethod
    def of(cls, document: Document, markers: Sequence[_Marker]) -> "_Surroundings":
        lines = list(document.lines)
        for marker in markers:
            lines[marker.line] = ""  # a branch's name says nothing about the rule
        lines[0] += " " + posixpath.basename(document.at.file)
        code = [block for block in document.blocks if block.kind == "code" and not block.unclosed]
        return cls(
            code_at={number: block for block in code for number in range(block.start, block.end)},
            teaching_lines=[number for number, line in enumerate(lines) if _TEACHES_CONFLICTS.search(line)],
            related_lines=[number for number, line in enumerate(lines) if _TOUCHES_ON_MERGING.search(line)],
        )

    def severity_of(self, conflict: Sequence[_Marker]) -> Severity | None:
        """How sure it is that these markers are left over. None when they are plainly an example."""
        if any(marker.line not in self.code_at for marker in conflict):
            return "error"
        first, last = conflict[0], conflict[-1]
        is_in_one_block = self.code_at[first.line] is self.code_at[last.line]
        if is_in_one_block and _is_near(first.line, self.teaching_lines):
            return None
        if not _is_whole(conflict) or self.teaching_lines or _is_near(first.line, self.related_lines):
            return "warning"
        return "error"


def _markers(lines: Sequence[str]) -> Iterator[_Marker]:
    """The lines that git may have written, other than `=======`, which also underlines headings."""
    for number, line in enumerate(lines):
        marker = _MARKER.fullmatch(line)
        if marker and marker["label"] not in _EDIT_FORMAT_LABELS:
            is_ornament = len(marker["signs"]) > _MARKER_SIZE and not marker["label"]
            if not is_ornament:
                yield _Marker(number, marker["signs"])


def _conflicts(markers: Sequence[_Marker]) -> list[list[_Marker]]:
    """The markers, grouped from each `<<<<<<<` to its `>>>>>>>`. Half a conflict is a group too."""
    groups: list[list[_Marker]] = []
    is_open = False
    for marker in markers:
        if marker.signs.startswith(_OURS) or not is_open:
            groups.append([])
        groups[-1].append(marker)
        is_open = not marker.signs.startswith(_THEIRS)
    # Alone, a longer run of signs is more likely an arrow that points at something.
    return [group for group in groups if _is_whole(group) or len(group[0].signs) == _MARKER_SIZE]


def _is_whole(conflict: Sequence[_Marker]) -> bool:
    return conflict[0].signs.startswith(_OURS) and conflict[-1].signs.startswith(_THEIRS)


def _is_near(line: int, sorted_lines: Sequence[int]) -> bool:
    index = bisect_left(sorted_lines, line - _NEARBY_LINES)
    return index < len(sorted_lines) and sorted_lines[index] <= line + _NEARBY_LINES


def _stray_dividers(document: Document) -> Iterator[Diagnostic]:
    """A warning for each `=======` in prose that underlines no heading, and belongs to no edit format."""
    if any(line.startswith(_OURS) for line in document.lines):
        return
    for block in document.blocks:
        if block.kind not in ("paragraph", "table"):
            continue
        for number in range(block.start, block.end):
            if document.lines[number] == _DIVIDER:
                message = _message(_Marker(number, _DIVIDER), "warning")
                hint = "Check the text on both sides of it, and delete it. For a horizontal rule, write `---`."
                yield Diagnostic("merge-conflict", "warning", *document.position(number), message, hint)


def _message(marker: _Marker, severity: Severity) -> str:
    verb = "is" if severity == "error" else "may be"
    return f"`{marker.signs}` {verb} left from a merge conflict"
