"""Find text that every match of a regular expression holds.

The hook looks for that text first, and so skips most patterns without compiling them. An empty answer is always
safe, so whatever is not plainly a character is passed over.
"""

import re
from collections.abc import Iterator

from rulefold.compiler.parse.regexes import REGEX_TOKEN

# In a comment, and in a group with the verbose flag, brackets need not come in pairs.
_MAY_HOLD_COMMENTS = re.compile(r"\(\?(?:#|[A-Za-z]*x)")
_MOST_NEEDS = 3

Need = list[str]
"""Texts of which a match holds at least one."""


def required_literal(pattern: re.Pattern[str]) -> str:
    """The longest run of plain characters that every match holds. It is empty when none is certain."""
    if pattern.flags & (re.IGNORECASE | re.VERBOSE) or _MAY_HOLD_COMMENTS.search(pattern.pattern):
        return ""

    runs = [""]
    depth = 0
    for token in REGEX_TOKEN.finditer(pattern.pattern):
        kind = token.lastgroup
        if kind == "opening":
            depth += 1
        elif kind == "closing":
            depth -= 1
        if depth > 0:
            continue

        if kind == "alternative":
            return ""
        if kind == "character":
            runs[-1] += token["character"]
            continue
        if kind == "repeat":
            runs[-1] = runs[-1][:-1]  # the character before it may be absent
        runs.append("")
    return max(runs, key=len)


def needed_literals(pattern: str) -> list[Need]:
    """What every match of a valid expression needs, in lower case and with the most telling first.

    Patterns on code are many, and most have alternatives, so this looks inside groups too.
    """
    if _MAY_HOLD_COMMENTS.search(pattern):
        return []
    return sorted(_needs_of_group(REGEX_TOKEN.finditer(pattern)), key=_rarity, reverse=True)[:_MOST_NEEDS]


def _needs_of_group(tokens: Iterator[re.Match[str]]) -> list[Need]:
    """Reads up to the end of the group that is open."""
    branches: list[list[list[Need] | str]] = [[]]
    for token in tokens:
        parts = branches[-1]
        if token.lastgroup == "closing":
            break
        if token.lastgroup == "alternative":
            branches.append([])
        elif token.lastgroup == "opening":
            inside = _needs_of_group(tokens)
            is_needed = token["unusual"] is None and not token[0].endswith("!")
            parts.append(inside if is_needed else [])
        elif token.lastgroup == "character" and token["character"].isascii():
            parts.append(token["character"].lower())
        else:
            if token.lastgroup == "repeat" and parts and not token[0].startswith("+"):
                parts.pop()  # it may be absent
            parts.append([])

    needs = [_needs_in_a_row(parts) for parts in branches]
    if len(needs) == 1:
        return needs[0]
    if not all(needs):
        return []
    return [list(dict.fromkeys(text for of_branch in needs for text in max(of_branch, key=_rarity)))]


def _needs_in_a_row(parts: list[list[Need] | str]) -> list[Need]:
    """Of characters and groups that follow one another. Neighbouring characters make one text."""
    needs: list[Need] = []
    run = ""
    for part in [*parts, []]:
        if isinstance(part, str):
            run += part
            continue
        if run:
            needs.append([run])
        needs += part
        run = ""
    return needs


def _rarity(need: Need) -> tuple[int, int]:
    return min(map(len, need)), -len(need)
