"""Path patterns. The dialect is that of .gitignore, plus `{a,b}`, and blind to letter case."""

import functools
import re
import warnings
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
        if "[" in body:
            _check_classes(str(expression))
        literal = max(re.split(r"\[.*\]|\\.|[*?/\[]", body), key=len).lower()
        found.append((literal, str(expression), bool(includes)))
    return tuple(found)


def _check_classes(expression: str) -> None:
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(expression)
    except (re.error, Warning) as error:
        raise ValueError(f"its brackets are no set of characters ({error})") from None


def check(glob: str) -> None:
    """Raises ValueError, with the reason, for a glob that cannot be used."""
    if re.search(r"\\(?:[\w*/]|$)", glob):
        raise ValueError("folders are separated by `/`, also on Windows")
    if not glob.strip("!") or ".." in glob.split("/") or not list(rooted(glob)):
        raise ValueError("it names nothing inside the project")
    if "[" in glob or "\\" in glob:
        compiled(glob)


def matches(globs: Sequence[str], path: str) -> bool:
    from rulefold.matching import path_matches

    return path_matches([pattern for glob in globs for pattern in compiled(glob)], path)
