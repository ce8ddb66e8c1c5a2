"""The comment that silences one violation: `// rulefold-ignore skill/rule-id: the reason`."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

MARK = "rulefold-ignore"

_COMMENT = rf"""(?ix)
    (?: // | \# | -- | \* | ; | % | ! ) [ \t]*+ {MARK} [:\s]++
    (?P<rules> [^\s:,]++ (?: ,[ \t]*+ [^\s:,]++ )*+ )
    (?P<reason> .* )
"""
_SURE_STARTS = ("//", "# ", "-- ", "/*", "{/*", "{#", "<!--")
_COMMENT_STARTS = (*_SURE_STARTS, "#", "--", "*", ";", "%", "!")  # the others also start code, as in `#main`
_COMMENT_LINES = 10
_COMMENT_ENDS = ("*/", "-->", "#}", "%>")
_LINE_CHARS = 2_000  # a longer line is generated, and nobody has commented on it

HOW_TO_SILENCE = f"Where its rule allows an exception, put this comment above the line: `{MARK} RULE: REASON`."
NEEDS_A_REASON = "The comment that would silence it gives no reason."


def reason_given(rule: str, lines: Sequence[str], index: int) -> str | None:
    """Why a rule may be broken on this line, by a comment on it or right above. None where no comment names the rule.

    The reason is empty when the comment gives none.
    """
    names = {rule.lower(), rule.lower().partition("/")[2]}
    for comment in _comments_about(lines, index):
        if not names.isdisjoint(name.strip() for name in comment["rules"].lower().split(",")):
            return _reason(comment["reason"])
    return None


def _comments_about(lines: Sequence[str], index: int) -> Iterator[re.Match[str]]:
    """A comment after code is about its own line. Comments that have lines to themselves are about the next code."""
    if comment := _comment_in(lines[index]):
        yield comment
    for line in reversed(lines[max(index - _COMMENT_LINES, 0) : index]):
        if not line.lstrip().startswith(_COMMENT_STARTS):
            return
        comment = _comment_in(line)
        if comment and not _may_be_code(line[: comment.start()]):
            yield comment


def _may_be_code(text: str) -> bool:
    return any(map(str.isalnum, text)) and not text.lstrip().startswith(_SURE_STARTS)


def _comment_in(line: str) -> re.Match[str] | None:
    if len(line) > _LINE_CHARS or MARK not in line.lower():  # spares compiling the pattern
        return None
    return re.search(_COMMENT, line)


def _reason(written: str) -> str:
    for end in _COMMENT_ENDS:
        written = written.partition(end)[0]
    reason = written.strip(" \t:-–—")
    return reason if any(map(str.isalnum, reason)) and reason != "REASON" else ""
