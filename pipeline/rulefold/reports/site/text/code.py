"""Code as highlighted HTML, in lines that wrap under their own indentation."""

import functools
from collections.abc import Iterator
from html import escape
from typing import Any

from markupsafe import Markup
from pygments import token as kinds  # type: ignore[import-untyped]
from pygments.lexers import get_lexer_by_name  # type: ignore[import-untyped]
from pygments.util import ClassNotFound  # type: ignore[import-untyped]

_LONGEST_HIGHLIGHTED = 30_000  # characters; some lexers take very long over more
# These two agree with styles/code.css, which has a class for each depth.
_DEPTH_COLUMNS = 2
_DEEPEST = 8

_LEXER_NAMES = {
    **dict.fromkeys(("mjs", "cjs"), "javascript"),
    **dict.fromkeys(("svelte", "astro"), "html"),
    "svg": "xml",
    "jsx": "tsx",
    "jsonc": "json",
    "yml": "yaml",
}
# The first that fits counts. Any other token has the colour of plain text.
_CLASSES = (
    (kinds.Comment, "comment"),
    (kinds.Keyword.Type, "type"),
    (kinds.Keyword.Constant, "constant"),
    (kinds.Keyword, "keyword"),
    (kinds.Operator.Word, "keyword"),
    (kinds.String, "string"),
    (kinds.Number, "constant"),
    (kinds.Name.Tag, "type"),
    (kinds.Name.Class, "type"),
    (kinds.Name.Builtin, "type"),
    (kinds.Name.Function, "name"),
    (kinds.Name.Attribute, "name"),
    (kinds.Name.Decorator, "name"),
    (kinds.Generic.Inserted, "string"),
    (kinds.Generic.Deleted, "keyword"),
    (kinds.Generic.Heading, "name"),
    (kinds.Generic.Subheading, "name"),
)


@functools.lru_cache(maxsize=64)  # short code stands in the contract as well as in the full rule
def highlighted(code: str, language: str, line_classes: tuple[tuple[int, str], ...] = ()) -> Markup:
    """A `pre` element that holds exactly this text. Code in an unknown language gets no colours.

    `line_classes` has a class for some of the lines, which count from 0.
    """
    code = code.removesuffix("\n")
    lines: list[list[str]] = [[]]
    for css_class, text in _pieces(code, language):
        for number, piece in enumerate(text.split("\n")):
            if number > 0:
                lines.append([])
            escaped = escape(piece, quote=False)
            lines[-1].append(f'<span class="{css_class}">{escaped}</span>' if css_class and piece else escaped)

    html = []
    class_of_line = dict(line_classes)
    for number, (line, pieces) in enumerate(zip(code.split("\n"), lines, strict=True)):
        classes = f"{_depth_class(line)} {class_of_line.get(number, '')}".strip()
        opening = f'<span class="{classes}">' if classes else "<span>"
        html.append(f"{opening}{''.join(pieces)}\n</span>")
    return Markup(f"<pre><code>{''.join(html)}</code></pre>")


def _pieces(code: str, language: str) -> list[tuple[str, str]]:
    """The code in pieces, each with its class."""
    lexer = _lexer(language.lower())
    if lexer and len(code) <= _LONGEST_HIGHLIGHTED:
        pieces = list(_lexed(lexer, code))
        if "".join(text for _css_class, text in pieces) == code:  # a few lexers drop what they do not understand
            return pieces
    return [("", code)]


def _lexed(lexer: Any, code: str) -> Iterator[tuple[str, str]]:
    end = 0
    for kind, text in lexer.get_tokens(f"{code}\n"):  # a lexer needs the last line break, and the page does not
        start, end = end, end + len(text)
        is_called = code.startswith("(", end) and (kind in kinds.Name or kind is kinds.Keyword.Type)
        yield "name" if is_called else _class_of(kind), text[: max(len(code) - start, 0)]


@functools.cache
def _lexer(language: str) -> Any:
    """None for a language that Pygments does not know."""
    if not language or language == "raw":  # that lexer reads a dump of tokens, not code
        return None
    try:
        return get_lexer_by_name(_LEXER_NAMES.get(language, language), stripnl=False)
    except ClassNotFound:
        return None


@functools.cache
def _class_of(kind: Any) -> str:
    return next((css_class for family, css_class in _CLASSES if kind in family), "")


def _depth_class(line: str) -> str:
    spaced = line.expandtabs(_DEPTH_COLUMNS)
    depth = min((len(spaced) - len(spaced.lstrip(" "))) // _DEPTH_COLUMNS, _DEEPEST)
    return f"depth{depth}" if depth else ""
