"""Path patterns. The dialect is that of .gitignore, plus `{a,b}`, and blind to letter case."""

import functools
import re
from collections.abc import Iterator, Sequence

EXPANSIONS = 256


def split_outside_braces(text: str) -> list[str]:
    """Split a comma list, leaving `{a,b}` whole."""
    items, start, depth = [], 0, 0
    for mark in re.finditer("[{},]", text):
        depth = max(depth + (mark[0] == "{") - (mark[0] == "}"), 0)
        if mark[0] == "," and not depth:
            items.append(text[start : mark.start()])
            start = mark.end()
    return [item.strip() for item in (*items, text[start:]) if item.strip()]


def rooted(glob: str) -> Iterator[str]:
    """The same paths as patterns without braces that start at the root, which most dialects read alike."""
    sign, body = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    for one in _without_braces(body):
        is_anchored = "/" in one.rstrip("/") or one == "**"
        one = ("" if is_anchored else "**/") + one.removeprefix("./").lstrip("/")
        last = one.rpartition("/")[2]
        if not last or last == "**":
            yield f"{sign}{one.removesuffix('**')}**/*"
            continue
        yield sign + one
        if not re.search(r"[.*]", last.lstrip(".")):  # it may name a folder
            yield f"{sign}{one}/**/*"


def _without_braces(glob: str) -> list[str]:
    if "{" not in glob:
        return [glob]
    import bracex

    try:
        return bracex.expand(glob, keep_escapes=True, limit=EXPANSIONS)
    except (bracex.ExpansionLimitException, RecursionError):
        raise ValueError(f"its braces give more than {EXPANSIONS} patterns") from None


@functools.lru_cache(maxsize=4096)
def compiled(glob: str) -> tuple[tuple[str, str, bool], ...]:
    """For `path_matches`: a piece of text that a path must hold, a regular expression, and whether it includes."""
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    found = []
    for one in rooted(glob):
        sign, body = ("!", one[1:]) if one.startswith("!") else ("", one)
        expression, includes = GitIgnoreBasicPattern.pattern_to_regex(f"{sign}/{body}")
        literal = max(re.split(r"\[.*\]|\\.|[*?/\[]", body), key=len).lower()
        found.append((literal, str(expression), bool(includes)))
    return tuple(found)


def matches(globs: Sequence[str], path: str) -> bool:
    from rulefold.matching import path_matches

    return path_matches([pattern for glob in globs for pattern in compiled(glob)], path)
