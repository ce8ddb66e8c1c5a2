"""What one pattern finds in the passages of one file."""

from __future__ import annotations

import re
from collections import Counter

from rulefold.base.code import syntax
from rulefold.base.code.silencing import NEEDS_A_REASON, reason_given
from rulefold.base.matching import timed_spans
from rulefold.base.records import PlainRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any, NotRequired, TypedDict

    from rulefold.base.code.passages import CodePassage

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


def spans(check: CodeCheck, text: str, language: str) -> list[tuple[int, int]]:
    """Where a pattern matches a text. Raises as `timed_spans` and `syntax_spans` do."""
    if "ast" in check:
        return syntax.syntax_spans(check["ast"], language, text)
    return timed_spans(check["regex"], text, re.MULTILINE)


def is_violation(check: CodeCheck) -> bool:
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


def is_in_its_language(check: CodeCheck, path: str) -> bool:
    """Only an `ast` pattern has one."""
    language = syntax.language_of(path)
    return "ast" not in check or bool(language and syntax.is_alike(language, check.get("language", language)))


def _matches(check: CodeCheck, path: str, passages: Iterable[CodePassage]) -> Iterator[_CodeMatch]:
    """Of those on the same lines, only the first."""
    if not is_in_its_language(check, path):
        return
    for passage in passages:
        try:
            found = spans(check, passage.text, syntax.language_of(path))
        except ValueError:  # the rule is one of another language's syntax
            return
        seen = set()
        for start, end in found:
            matched = passage.text[start:end]
            if matched.strip():  # a pattern such as `^\s*x` runs on into the blank lines beside its own
                start, end = end - len(matched.lstrip()), start + len(matched.rstrip())
            first, last = passage.index_at(start), passage.index_at(max(start, end - 1))
            if (first, last) not in seen:
                seen.add((first, last))
                yield _CodeMatch(passage=passage, first=first, last=last, text=matched.strip())


def first_trigger(check: CodeCheck, path: str, passages: Sequence[CodePassage]) -> Iterator[Hit]:
    """The first match on a changed line, if there is one."""
    for match in _matches(check, path, (passage for passage in passages if passage.changed)):
        if match.changed is not None:
            yield _hit(check, path, match, reason=None)
            return


def touches_a_match(check: CodeCheck, path: str, passages: Sequence[CodePassage]) -> bool:
    """In the new version."""
    new_version = [passage for passage in passages if not passage.is_old]
    return any(match.is_touched for match in _matches(check, path, new_version))


def new_violations(check: CodeCheck, path: str, passages: Sequence[CodePassage]) -> Iterator[Hit]:
    """Those that the change touches, and that the new version has more often than the old.

    So an old one stays old when it is indented or moved, or when only its inner lines change.
    """
    found = list(_matches(check, path, [passage for passage in passages if not passage.is_old]))
    touched = [match for match in found if match.is_touched]
    if not touched:
        return

    def identity(match: _CodeMatch) -> tuple[str, str, bool]:
        return *match.ends, bool(_reason(check, match))

    earlier = _matches(check, path, [passage for passage in passages if passage.is_old])
    surplus = Counter(map(identity, found)) - Counter(map(identity, earlier))
    for match in sorted(touched, key=lambda match: match.changed is None):  # of equal ones, those on added lines
        if surplus[identity(match)]:
            surplus[identity(match)] -= 1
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
