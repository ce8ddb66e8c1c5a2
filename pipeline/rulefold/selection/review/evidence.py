"""Whether a verdict's evidence names lines that exist."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rulefold.base import limits
from rulefold.base.globs import FILE_EXTENSIONS
from rulefold.selection.review.run import CodeChange

_LINES = r":(?P<first>\d{1,9})(?:[-–](?P<last>\d{1,9}))?"
_AT_THE_START = re.compile(rf"[`'\"]?(?P<path>[^\n]{{1,4096}}?){_LINES}")  # there, a path may hold spaces
_ANYWHERE = re.compile(rf"(?<![^\s,;(\[`'\"])(?P<path>[^\s,;:(\[`'\"][^\s,;:`'\"]{{0,4096}}+){_LINES}")


@dataclass(frozen=True)
class EvidenceCheck:
    """Looks for cited lines in the files of one project."""

    root: Path
    change: CodeChange
    receipt: Path

    def problem(self, evidence: str, needs_a_line: bool) -> str:
        """What is wrong with some evidence, in words that can follow "the evidence". It is empty when nothing is."""
        if not evidence:
            return "is missing"
        places = list(self._places_in(evidence))
        if needs_a_line and not places:
            return "names no file and line, as `src/a.ts:14` would"
        for path, first, last in places:
            count = self._line_count(path)
            if count is None:
                return f"names `{path}`, which is no file of the project"
            if (self.root / path).resolve() == self.receipt:
                return "names the receipt itself"
            if first < 1 or max(first, last) > count:
                return f"names line {max(first, last) if first else 0} of `{path}`, which ends at line {count}"
        return ""

    def _places_in(self, evidence: str) -> Iterator[tuple[str, int, int]]:
        opening = _AT_THE_START.match(evidence)
        start = 0
        if opening and self._line_count(opening["path"]) is not None:
            yield opening["path"], int(opening["first"]), int(opening["last"] or 0)
            start = opening.end()
        for place in _ANYWHERE.finditer(evidence, start):
            if _looks_like_a_file(place["path"]) or self._line_count(place["path"]) is not None:
                yield place["path"], int(place["first"]), int(place["last"] or 0)

    def _line_count(self, written: str) -> int | None:
        """None where there is no such file. A file that the change deletes has the lines that it had."""
        path = written.replace("\\", "/").removeprefix("./")
        for changed in self.change.files:
            if changed.is_deleted and changed.path == path:
                return max(sum(len(passage.lines) for passage in changed.passages), 1)
        try:
            file = (self.root / path).resolve()
            if not file.is_relative_to(self.root) or ".git" in file.parts[len(self.root.parts) :] or not file.is_file():
                return None
        except (OSError, ValueError, RuntimeError):  # such as a name that is too long, or a loop of links
            return None
        with file.open("rb") as opened:
            return max(len(opened.read(limits.FILE_BYTES).splitlines()), 1)


def _looks_like_a_file(text: str) -> bool:
    """What stands before the colon in `12:30`, `4.5:1` or `localhost:3000` does not."""
    return "/" in text or ("." in text and text.rpartition(".")[2].lower() in FILE_EXTENSIONS)
