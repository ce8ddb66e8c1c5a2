"""Look through changed files for the rules that they trigger, and the rules that they break."""

from __future__ import annotations

import re

from rulefold.base.code import syntax
from rulefold.base.code.silencing import NEEDS_A_REASON, reason_given
from rulefold.base.matching import TEXT_CHARS, path_matches, timed_spans
from rulefold.base.records import PlainRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, NotRequired, TypedDict

    from rulefold.base.code.passages import ChangedFile, CodePassage
    from rulefold.base.matching import PathPattern

    class CodeCheck(TypedDict):
        """One pattern, ready to match, as the hook's table stores it. It has either `regex` or `ast`."""

        rule: str
        regex: NotRequired[str]
        needs: NotRequired[list[list[str]]]
        """Of each list, every match holds one text, in some letter case. This spares compiling most expressions."""
        ast: NotRequired[dict[str, Any]]
        language: NotRequired[str]
        instead: NotRequired[str]
        """Only a violation has it."""

    class CodeChecks(TypedDict):
        """The patterns that look at the same files."""

        files: list[PathPattern]
        """Empty for all files."""
        checks: list[CodeCheck]


_EXCERPT_CHARS = 60
_FEW_CHECKS = 400
_PIECE_CHARS = 5


class Hit(PlainRecord):
    """A match on a changed line."""

    rule: str
    file: str
    line: int
    excerpt: str
    is_removed: bool
    instead: str
    reason: str | None
    """Of a violation: what a comment says for it. None without a comment, and empty for one without a reason."""

    @property
    def advice(self) -> str:
        return f"{self.instead} {NEEDS_A_REASON}" if self.reason == "" else self.instead


class CodeScanner:
    """Collects what the patterns find, one file after another."""

    def __init__(self, groups: Sequence[CodeChecks], is_known: Callable[[str], bool] | None = None) -> None:
        self.groups = groups
        self.is_known = is_known
        """Whether a rule has been dealt with, so that only its violations still matter."""
        self.triggered: dict[str, Hit] = {}
        """By rule: its first hit, on an added line if it has one."""
        self.violations: list[Hit] = []
        self.silenced: list[Hit] = []
        self.skipped: dict[str, str] = {}
        """By rule: why one of its patterns could not be tried."""
        self._given_up: set[str] = set()
        self._reported: set[tuple[str, str, int]] = set()

    def looks_at(self, path: str) -> bool:
        return any(_is_for(group, path) for group in self.groups)

    def scan(self, file: ChangedFile) -> None:
        whole = sorted((passage for passage in file.passages if passage.changed), key=lambda passage: passage.is_old)
        near = [part for passage in whole for part in passage.near_changes()]
        checks = [check for group in self.groups if near and _is_for(group, file.path) for check in group["checks"]]
        for check in _that_may_match(checks, "".join(part.text for part in near).casefold()):
            self._try(check, file.path, whole if "ast" in check else near)

    def _is_settled(self, rule: str) -> bool:
        earlier = self.triggered.get(rule)
        return bool(earlier and not earlier.is_removed) or bool(self.is_known and self.is_known(rule))

    def _try(self, check: CodeCheck, path: str, passages: Sequence[CodePassage]) -> None:
        rule = check["rule"]
        if check.get("regex") in self._given_up or ("instead" not in check and self._is_settled(rule)):
            return
        try:
            for hit in _hits(check, path, passages):
                self._add(hit)
                if "instead" not in check:
                    break
        except ImportError:
            self.skipped[rule] = syntax.NEEDS_THE_EXTRA
        except TimeoutError:
            if any(len(passage.text) > TEXT_CHARS for passage in passages):
                self.skipped[rule] = f"{path} has more than {TEXT_CHARS:,} characters to search"
            else:
                self.skipped[rule] = f"it took too long on {path}"
                self._given_up.add(check["regex"])  # or it could take as long on each further file

    def _add(self, hit: Hit) -> None:
        earlier = self.triggered.get(hit.rule)
        if earlier is None or (earlier.is_removed and not hit.is_removed):
            self.triggered[hit.rule] = hit
        place = (hit.rule, hit.file, hit.line)
        if hit.instead and place not in self._reported:
            self._reported.add(place)
            (self.silenced if hit.reason else self.violations).append(hit)


def spans(check: CodeCheck, text: str, language: str) -> list[tuple[int, int]]:
    """Where a pattern matches a text. Raises as `timed_spans` and `syntax_spans` do."""
    if "ast" in check:
        return syntax.syntax_spans(check["ast"], language, text)
    return timed_spans(check["regex"], text, re.MULTILINE)


def _is_for(group: CodeChecks, path: str) -> bool:
    return not group["files"] or path_matches(group["files"], path)


def _that_may_match(checks: Sequence[CodeCheck], folded: str) -> Iterator[CodeCheck]:
    """Those whose literals a text holds. For many checks, a set of its short pieces spares most searches of it."""
    pieces = None
    if len(checks) > _FEW_CHECKS:
        pieces = {folded[start : start + _PIECE_CHARS] for start in range(len(folded))}

    def holds_one(literals: Sequence[str]) -> bool:
        for literal in literals:
            is_ruled_out = pieces is not None and len(literal) >= _PIECE_CHARS and literal[-_PIECE_CHARS:] not in pieces
            if not is_ruled_out and literal in folded:
                return True
        return False

    return (check for check in checks if all(map(holds_one, check.get("needs", ()))))


def _hits(check: CodeCheck, path: str, passages: Sequence[CodePassage]) -> Iterator[Hit]:
    language = syntax.language_of(path)
    if "ast" in check and not (language and syntax.is_alike(language, check.get("language", language))):
        return
    for passage in passages:
        if passage.is_old and "instead" in check:
            continue
        try:
            found = spans(check, passage.text, language)
        except ValueError:  # the rule is one of another language's syntax
            return
        for start, end in found:
            hit = _hit(check, path, passage, start, end)
            if hit and not (hit.instead and _was_there_before(check, language, passage, start, end)):
                yield hit


def _was_there_before(check: CodeCheck, language: str, passage: CodePassage, start: int, end: int) -> bool:
    """Whether a violation of several lines stands without the added ones, as when an old block only gains a line."""
    first, last = passage.index_at(start), passage.index_at(max(start, end - 1))
    unchanged = passage.unchanged_lines(first, last)
    return bool(unchanged) and bool(spans(check, "\n".join(unchanged) + "\n", language))


def _hit(check: CodeCheck, path: str, passage: CodePassage, start: int, end: int) -> Hit | None:
    matched = passage.text[start:end]
    if matched.strip():  # a pattern such as `^\s*x` runs on into the blank lines beside its own
        start, end = end - len(matched.lstrip()), start + len(matched.rstrip())
    index = passage.first_changed(start, end)
    if index is None:
        return None

    reason = None
    if "instead" in check:
        reason = reason_given(check["rule"], passage.lines, passage.index_at(start))
        if reason is None:
            reason = reason_given(check["rule"], passage.lines, index)
    is_quotable = matched.strip() and "\n" not in matched.strip()
    return Hit(
        rule=check["rule"],
        file=path,
        line=passage.numbers[index],
        excerpt=_excerpt(matched if is_quotable else passage.lines[index]),
        is_removed=passage.is_old,
        instead=check.get("instead", ""),
        reason=reason,
    )


def _excerpt(code: str) -> str:
    words = " ".join(code[: 10 * _EXCERPT_CHARS].split())
    return words if len(words) <= _EXCERPT_CHARS else f"{words[:_EXCERPT_CHARS]}…"
