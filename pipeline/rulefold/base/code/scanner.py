"""Look through changed files for the rules that they trigger, and the rules that they break."""

from __future__ import annotations

import re

from rulefold.base.code import syntax
from rulefold.base.code.silencing import NEEDS_A_REASON, reason_given
from rulefold.base.matching import TEXT_CHARS, path_matches, timed_spans
from rulefold.base.records import PlainRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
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

    def __init__(self, groups: Sequence[CodeChecks]) -> None:
        self.groups = groups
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
        folded = "".join(part.text for part in near).casefold()
        for group in self.groups if near else ():
            if not _is_for(group, file.path):
                continue
            for check in group["checks"]:
                if _may_match(check, folded):
                    self._try(check, file.path, whole if "ast" in check else near)

    def _try(self, check: CodeCheck, path: str, passages: Sequence[CodePassage]) -> None:
        rule = check["rule"]
        earlier = self.triggered.get(rule)
        if check.get("regex") in self._given_up or ("instead" not in check and earlier and not earlier.is_removed):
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


def _may_match(check: CodeCheck, folded: str) -> bool:
    for choices in check.get("needs", ()):
        for literal in choices:  # plain loops, since this runs for every pattern on every edit
            if literal in folded:
                break
        else:
            return False
    return True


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
            if hit := _hit(check, path, passage, start, end):
                yield hit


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
    return Hit(
        rule=check["rule"],
        file=path,
        line=passage.numbers[index],
        excerpt=_excerpt(matched.strip() or passage.lines[index]),
        is_removed=passage.is_old,
        instead=check.get("instead", ""),
        reason=reason,
    )


def _excerpt(code: str) -> str:
    words = " ".join(code[: 10 * _EXCERPT_CHARS].split())
    return words if len(words) <= _EXCERPT_CHARS else f"{words[:_EXCERPT_CHARS]}…"
