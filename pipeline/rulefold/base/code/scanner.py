"""Look through changed files for the rules that they trigger, and the rules that they break."""

from __future__ import annotations

import re
from collections import Counter

from rulefold.base.code import syntax
from rulefold.base.code.silencing import NEEDS_A_REASON, reason_given
from rulefold.base.matching import TEXT_CHARS, path_matches, timed_spans
from rulefold.base.records import PlainRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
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
        whole = sorted(file.passages, key=lambda passage: passage.is_old)
        near = [part for passage in whole for part in passage.near_changes()]
        checks = [check for group in self.groups if near and _is_for(group, file.path) for check in group["checks"]]
        for check in _that_may_match(checks, "".join(part.text for part in near).casefold()):
            self._try(check, file.path, whole if "ast" in check else near)

    def _is_settled(self, rule: str) -> bool:
        earlier = self.triggered.get(rule)
        return bool(earlier and not earlier.is_removed) or bool(self.is_known and self.is_known(rule))

    def _try(self, check: CodeCheck, path: str, passages: Sequence[CodePassage]) -> None:
        rule = check["rule"]
        if check.get("regex") in self._given_up or (not _is_violation(check) and self._is_settled(rule)):
            return
        searchable = [passage for passage in passages if len(passage.text) <= TEXT_CHARS]
        if len(searchable) < len(passages):
            self.skipped[rule] = f"{path} has more than {TEXT_CHARS:,} characters to search"
        find = _violations if _is_violation(check) else _triggers
        try:
            for hit in find(check, path, searchable):
                self._add(hit)
        except ImportError:
            self.skipped[rule] = syntax.NEEDS_THE_EXTRA
        except TimeoutError:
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


def _is_violation(check: CodeCheck) -> bool:
    return "instead" in check


class _CodeMatch(PlainRecord):
    """A match, by the indexes of its first and last line."""

    passage: CodePassage
    first: int
    last: int
    text: str

    @property
    def changed(self) -> int | None:
        return self.passage.first_changed(self.first, self.last)

    @property
    def is_touched(self) -> bool:
        return self.changed is not None or self.passage.has_a_seam(self.first, self.last)

    @property
    def ends(self) -> tuple[str, str]:
        """What it is known by in both versions of a file."""
        return self.passage.lines[self.first].strip(), self.passage.lines[self.last].strip()


def _matches(check: CodeCheck, path: str, passages: Iterable[CodePassage]) -> Iterator[_CodeMatch]:
    language = syntax.language_of(path)
    if "ast" in check and not (language and syntax.is_alike(language, check.get("language", language))):
        return
    for passage in passages:
        try:
            found = spans(check, passage.text, language)
        except ValueError:  # the rule is one of another language's syntax
            return
        for start, end in found:
            matched = passage.text[start:end]
            if matched.strip():  # a pattern such as `^\s*x` runs on into the blank lines beside its own
                start, end = end - len(matched.lstrip()), start + len(matched.rstrip())
            first, last = passage.index_at(start), passage.index_at(max(start, end - 1))
            yield _CodeMatch(passage=passage, first=first, last=last, text=matched.strip())


def _triggers(check: CodeCheck, path: str, passages: Sequence[CodePassage]) -> Iterator[Hit]:
    """The first match on a changed line, if there is one."""
    for match in _matches(check, path, (passage for passage in passages if passage.changed)):
        if match.changed is not None:
            yield _hit(check, path, match, reason=None)
            return


def _violations(check: CodeCheck, path: str, passages: Sequence[CodePassage]) -> Iterator[Hit]:
    """The new ones. An old one stays old when it is indented or moved, or when only its inner lines change."""
    new_version = [passage for passage in passages if not passage.is_old]
    found = [match for match in _matches(check, path, new_version) if match.is_touched]
    if not found:
        return
    old_version = [passage for passage in passages if passage.is_old]
    earlier = Counter(
        match.ends for match in _matches(check, path, old_version) if match.is_touched and not _reason(check, match)
    )
    for match in found:
        if earlier[match.ends]:
            earlier[match.ends] -= 1
        else:
            yield _hit(check, path, match, _reason(check, match))


def _reason(check: CodeCheck, match: _CodeMatch) -> str | None:
    """A comment may stand at the start of a match, or at the line that is reported."""
    reason = reason_given(check["rule"], match.passage.lines, match.first)
    if reason is None and match.changed is not None:
        return reason_given(check["rule"], match.passage.lines, match.changed)
    return reason


def _hit(check: CodeCheck, path: str, match: _CodeMatch, reason: str | None) -> Hit:
    index = match.first if match.changed is None else match.changed
    is_quotable = match.text and match.first == match.last
    return Hit(
        rule=check["rule"],
        file=path,
        line=match.passage.numbers[index],
        excerpt=_excerpt(match.text if is_quotable else match.passage.lines[index]),
        is_removed=match.passage.is_old,
        instead=check.get("instead", ""),
        reason=reason,
    )


def _excerpt(code: str) -> str:
    words = " ".join(code[: 10 * _EXCERPT_CHARS].split())
    return words if len(words) <= _EXCERPT_CHARS else f"{words[:_EXCERPT_CHARS]}…"
