"""Path patterns. The dialect is that of .gitignore, plus `{a,b}`, and blind to letter case."""

import functools
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rulefold.base.matching import path_matches
from rulefold.base.memo import remembered

if TYPE_CHECKING:
    from rulefold.base.matching import PathPattern

EXPANSIONS = 256

# In git, any name may be a folder's. Dialects that need a second pattern for a folder are spared it after these.
FILE_EXTENSIONS = frozenset(
    """astro bash bat c cc cfg cjs conf cpp cs csproj css csv cts cxx dart ex exs fs gif go gradle graphql h hpp hs htm
    html ini ipynb java jpeg jpg js json jsonc jsx kt kts less lock lua m md mdc mdx mjs mts php pl png prisma proto ps1
    py pyi r rb rs rst sass scala scss sh sql svelte svg swift tf toml ts tsx txt vue xml yaml yml zig""".split()  # noqa: SIM905
)


def matches(globs: Sequence[str], path: str) -> bool:
    """Whether a path, relative to the project, is among those that the globs name."""
    return path_matches(compiled_all(globs), path)


def matches_any(globs: Sequence[str], paths: Sequence[str]) -> bool:
    """Whether the globs name any of these paths, of which there may be very many."""
    patterns = compiled_all(globs)
    literals = {pattern["literal"] for pattern in patterns if pattern["includes"]}
    likely = (path for literal in literals for path in paths if literal in path.lower())
    return any(path_matches(patterns, path) for path in likely)


def abridged(globs: Sequence[str]) -> list[str]:
    """Globs as short as a reader needs them, whichever way they were written: `tests/` for `**/tests/**/*`."""
    patterns = [pattern for glob in globs for pattern in rooted(glob)]
    short = []
    for pattern in patterns:
        if pattern.endswith("/**/*") and pattern.removesuffix("/**/*") in patterns:
            continue
        sign, body = _split_sign(pattern)
        if body != "**/*":
            body = re.sub(r"^\*\*/(?=[^/]+/?$)", "", body.removesuffix("**/*"))
        short.append(sign + body)
    return list(dict.fromkeys(short))


@functools.lru_cache(maxsize=4096)
def check(glob: str) -> None:
    """Raise ValueError, with the reason, for a glob that cannot be used."""
    if re.search(r"\\(?:[\w*/]|$)", glob):
        raise ValueError("folders are separated by `/`, also on Windows")
    if not glob.strip("!") or ".." in glob.split("/") or not list(rooted(glob)):
        raise ValueError("it names nothing inside the project")
    if "[" in glob or "\\" in glob:
        compiled(glob)


def split_outside_braces(text: str) -> list[str]:
    """Split a comma list, leaving `{a,b}` whole."""
    if "{" not in text:
        return [item.strip() for item in text.split(",") if item.strip()]
    items = []
    start = depth = 0
    for mark in re.finditer("[{},]", text):
        if mark[0] == "{":
            depth += 1
        elif mark[0] == "}":
            depth = max(depth - 1, 0)
        elif depth == 0:
            items.append(text[start : mark.start()])
            start = mark.end()
    items.append(text[start:])
    return [item.strip() for item in items if item.strip()]


def subtree(folder: str) -> str:
    """The glob for everything below one folder, whatever characters its name holds."""
    escaped = re.sub(r"[\[\]{}*?!\\]", r"\\\g<0>", folder).replace(",", "?")
    return f"{escaped}/**/*"


def below(folder: str, globs: Iterable[str]) -> tuple[str, ...]:
    """Globs that were written for a subfolder, as ones that match the same files from the project's root."""
    prefix = subtree(folder).removesuffix("**/*")
    patterns = (_split_sign(pattern) for glob in globs for pattern in rooted(glob))
    return tuple(f"{sign}{prefix}{body}" for sign, body in patterns)


def rooted(glob: str) -> Iterator[str]:
    """The same paths, as patterns that most dialects read alike.

    They have no braces, start at the root, and match files only: what lies below a folder is spelled out.
    """
    sign, body = _split_sign(glob)
    body = body.replace("[[]", "\\[").replace("[]]", "\\]")  # as other dialects write a literal bracket
    for pattern in _without_braces(body):
        is_anchored = "/" in pattern.rstrip("/") or pattern == "**"
        pattern = pattern.removeprefix("./").lstrip("/")
        if not is_anchored:
            pattern = f"**/{pattern}"

        name = pattern.rpartition("/")[2]
        if name in ("", "**"):
            yield f"{sign}{pattern.removesuffix('**')}**/*"
            continue
        yield sign + pattern
        if _may_name_a_folder(name) and not f"/{pattern}".endswith("/**/*"):
            yield f"{sign}{pattern}/**/*"


@functools.lru_cache(maxsize=4096)
def compiled(glob: str) -> tuple["PathPattern", ...]:
    return tuple(remembered(list[Any], glob, _compile, glob))


def _compile(glob: str) -> list["PathPattern"]:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    patterns: list[PathPattern] = []
    for pattern in rooted(glob):
        sign, body = _split_sign(pattern)
        regex, includes = GitIgnoreBasicPattern.pattern_to_regex(f"{sign}/{body}")
        if "[" in body:
            _check_classes(str(regex))
        plain_pieces = re.split(r"\[.*\]|\\.|[*?/\[]", body)
        literal = max(plain_pieces, key=len).lower()
        patterns.append({"literal": literal, "regex": str(regex), "includes": bool(includes)})
    return patterns


def compiled_all(globs: Iterable[str]) -> list["PathPattern"]:
    return [pattern for glob in globs for pattern in compiled(glob)]


def _split_sign(glob: str) -> tuple[str, str]:
    return ("!", glob[1:]) if glob.startswith("!") else ("", glob)


def _may_name_a_folder(name: str) -> bool:
    stem, _, extension = name.rpartition(".")
    if not stem or extension not in FILE_EXTENSIONS:
        return True
    # Packages such as `next.js` have folders of that name.
    return extension == "js" and "*" not in stem and "." not in stem


def _without_braces(glob: str) -> list[str]:
    if "{" not in glob:
        return [glob]
    import bracex

    try:
        return bracex.expand(glob, keep_escapes=True, limit=EXPANSIONS)
    except (bracex.ExpansionLimitException, RecursionError):
        raise ValueError(f"its braces give more than {EXPANSIONS} patterns") from None


def _check_classes(regex: str) -> None:
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(regex)
    except (re.error, Warning) as error:
        raise ValueError(f"its brackets are no set of characters ({error})") from None
