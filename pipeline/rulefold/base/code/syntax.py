"""Patterns on the syntax tree, through ast-grep. It is an extra, so nothing imports it until a pattern needs it."""

from __future__ import annotations

from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from ast_grep_py import SgNode

NEEDS_THE_EXTRA = "it needs rulefold's `ast` extra: rulefold[ast]"

# ast-grep's name for each language that it has built in, with the file extensions and other names.
_NAMES = {
    "tsx": "",
    "typescript": "ts mts cts",
    "javascript": "js jsx mjs cjs",
    "python": "py pyi",
    "css": "",
    "html": "htm",
    "go": "golang",
    "rust": "rs",
    "java": "",
    "kotlin": "kt kts",
    "swift": "",
    "ruby": "rb",
    "php": "",
    "c": "h",
    "cpp": "cc cxx hpp c++",
    "csharp": "cs c#",
    "scala": "",
    "elixir": "ex exs",
    "haskell": "hs",
    "lua": "",
    "bash": "sh",
    "json": "",
    "yaml": "yml",
}
LANGUAGES = {name: language for language, others in _NAMES.items() for name in (language, *others.split())}
_SCRIPTS = {"tsx", "typescript", "javascript"}


def language_of(path: str) -> str:
    """The language of a file, or of the files that a glob names. It is empty where ast-grep has none."""
    _stem, dot, extension = path.rpartition(".")
    return LANGUAGES.get(extension.lower(), "") if dot else ""


def is_alike(language: str, other: str) -> bool:
    """Whether a pattern for one language is meant for the other too."""
    return language == other or {language, other} <= _SCRIPTS


def syntax_spans(config: Mapping[str, Any], language: str, text: str) -> list[tuple[int, int]]:
    """Where an ast-grep rule matches.

    Raises ImportError without the extra, and ValueError for a rule that is none in this language.
    """
    root = _parsed(text, language)
    try:
        nodes = root.find_all(dict(config))  # type: ignore[call-overload]
    except Exception as error:  # it raises no narrower kind for an unknown key
        causes = str(error).partition("\nStack backtrace")[0].strip()
        raise ValueError(causes.rpartition("\n")[2].strip().lstrip("0123456789: ")) from None
    return [(node.range().start.index, node.range().end.index) for node in nodes]


@lru_cache(maxsize=32)
def _parsed(text: str, language: str) -> SgNode:
    from ast_grep_py import SgRoot

    return SgRoot(text.encode(errors="replace").decode(), language).root()  # it refuses half a surrogate pair
