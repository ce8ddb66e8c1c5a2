"""Patterns from `globs.rooted`, as the agents' own rule files must spell them. The hook imports this."""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def without_exclusions(patterns: Sequence[str], special: str = "") -> list[str]:
    """Patterns for a dialect that cannot exclude, and in which the characters of `special` have a meaning.

    Leaving the exclusions out makes a rule load too often, which is better than too seldom.
    """
    including = [pattern for pattern in patterns if not pattern.startswith("!")]
    return list(dict.fromkeys(_without_backslashes(pattern, special) for pattern in including))


def for_a_comma_list(patterns: Sequence[str]) -> list[str]:
    """The same for a dialect that joins its patterns with commas."""
    return list(dict.fromkeys(pattern.replace(",", "?").replace(" ", "?") for pattern in without_exclusions(patterns)))


def at_any_depth(pattern: str) -> str:
    return pattern if pattern.startswith(("**", "/")) else f"**/{pattern}"


def at_the_root(pattern: str) -> str:
    """A pattern of a dialect in which `*.ts` matches only in the root, as one of ours."""
    return pattern if "/" in pattern or pattern.startswith(("**", "!")) else f"/{pattern}"


def yaml_list(key: str, patterns: Sequence[str]) -> str:
    return f"{key}:" + "".join(f"\n  - {json.dumps(pattern, ensure_ascii=False)}" for pattern in patterns)


def _without_backslashes(pattern: str, special: str) -> str:
    """Some dialects take a backslash for a separator. A set of one character, such as `[[]`, is a literal in all."""

    def literal(found: re.Match[str]) -> str:
        if found["set"]:
            return found["set"]
        character = found[0][-1]
        is_escaped = len(found[0]) > 1
        if character in special or (is_escaped and character in "[]*?"):
            return f"[{character}]"
        return "?" if is_escaped and character in "{}!\\" else character

    if "\\" not in pattern and not any(character in pattern for character in special):
        return pattern
    return re.sub(r"\\.|(?P<set>\[.[^]]*])|.", literal, pattern)
