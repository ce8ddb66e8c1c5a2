"""The language that an example's fence names: how to tokenize it, and which files hold it."""

import functools
from typing import Any, NamedTuple

from pygments.lexers import get_lexer_by_name  # type: ignore[import-untyped]
from pygments.util import ClassNotFound  # type: ignore[import-untyped]

from rulefold.base.globs import FILE_EXTENSIONS

_SCRIPTS = ("js", "jsx", "ts", "tsx", "mjs", "cjs", "mts", "cts", "vue", "svelte", "astro", "html")
_STYLES = ("css", "scss", "sass", "less")
_MARKUP = ("html", "svg", "xml")
_C_FILES = ("c", "h", "cc", "cpp", "cxx", "hpp")
# These often stand in the strings of other languages, or configure them.
_GUESTS = (*_STYLES, *_MARKUP, "sql", "graphql", "sh", "json", "yaml", "toml", "ini")
_NOT_CODE = ("text", "txt", "plain", "plaintext", "md", "markdown", "diff", "console", "output", "log", "mermaid")
_LEXER_NAMES = {
    **dict.fromkeys(("js", "javascript", "jsx", "ts", "typescript", "mjs", "cjs"), "tsx"),
    **dict.fromkeys(("vue", "svelte", "astro", "svg"), "html"),
    **dict.fromkeys(("sql", "pgsql", "psql", "plpgsql", "sqlite"), "postgresql"),
    "jsonc": "json",
    "yml": "yaml",
}
_USUAL_SYNTAX = "c"  # most languages write their comments and strings as it does


class ExampleLanguage(NamedTuple):
    """What `draft` knows of a language."""

    lexer: Any
    extensions: tuple[str, ...]
    """Of the files that hold it. It is empty where they are not known."""
    is_guest: bool = False
    """Whether other kinds of file often hold it too."""

    @property
    def is_made_of_words(self) -> bool:
        """Whether its statements are phrases of keywords in any letter case, as in SQL."""
        return "sql" in self.extensions


@functools.cache
def language_named(fence: str) -> ExampleLanguage | None:
    """None where the fence holds no code, but prose or a program's output."""
    if fence in _NOT_CODE:
        return None
    try:
        lexer = get_lexer_by_name(_LEXER_NAMES.get(fence, fence))
    except ClassNotFound:
        return ExampleLanguage(get_lexer_by_name(_USUAL_SYNTAX), ())
    if fence in _SCRIPTS and fence != "html":
        return ExampleLanguage(lexer, _SCRIPTS)
    if any("sql" in alias for alias in lexer.aliases):
        return ExampleLanguage(lexer, ("sql",), is_guest=True)

    named = [pattern[2:] for pattern in lexer.filenames if pattern.startswith("*.") and pattern[2:].isalnum()]
    own = [extension for extension in named if extension in FILE_EXTENSIONS]
    if not own and len(named) == len(lexer.filenames):  # a Dockerfile or a Makefile is not known by its extension
        own = named
    return ExampleLanguage(lexer, _with_relatives(own), is_guest=not set(own).isdisjoint(_GUESTS))


def globs_for(extensions: tuple[str, ...]) -> tuple[str, ...]:
    """One glob for the files with these extensions, or none if there are none."""
    unique = list(dict.fromkeys(extensions))
    if len(unique) > 1:
        return ("**/*.{" + ",".join(unique) + "}",)
    return tuple(f"**/*.{extension}" for extension in unique)


def _with_relatives(own: list[str]) -> tuple[str, ...]:
    for family, hosts in ((_STYLES, _SCRIPTS), (_MARKUP, _SCRIPTS), (_SCRIPTS, ()), (_C_FILES, ())):
        if own and own[0] in family:
            return tuple(dict.fromkeys((*family, *hosts)))
    return tuple(own)
