"""Markdown structure as a flat run of leaf blocks. Text is never re-rendered, only cut by line."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rulefold.base import limits
from rulefold.base.diagnostics import Position, Report, failure
from rulefold.base.memo import remembered
from rulefold.markdown.links import find_links
from rulefold.markdown.spaces import has_odd_space, with_working_marker
from rulefold.model.document import Block, BlockKind, Document

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_KINDS: dict[str, BlockKind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "fence": "code",
    "code_block": "code",
    "html_block": "html",
    "table_open": "table",
    "hr": "rule",
    "definition": "definition",
}
_PREFORMATTED = re.compile(r"(?is)\s*<pre\b.*</pre>\s*")
_LANGUAGE = re.compile(r"\s*([\w+#-]+)")
_FENCE_LINES = 2  # the one that opens it, and the one that closes it
# markdown-it silently drops what nests past its own limit, so ours must be met first.
_PARSER_DEPTH = limits.MARKDOWN_DEPTH + 4


def parse_document(text: str, path: str, at: Position) -> Document:
    """A text as lines, blocks and links. The lines are as written, except that odd spaces at a marker are plain."""
    lines = text.split("\n")
    if has_odd_space(text):
        lines = _with_working_markers(lines, at)
    blocks = _read_blocks(lines, at)
    return Document(path, at, tuple(lines), blocks, tuple(find_links(blocks, lines)))


def parse_page(text: str, path: str, at: Position) -> Document:
    """The same for a page of a skill that is no rule. The next build need not parse it again."""
    return remembered(Document, (text, path, at), parse_document, text, path, at)


def tokenize(text: str, at: Position) -> list[Token]:
    """markdown-it's tokens for the blocks of a text. Inline markup is never needed, and would cost half the time."""
    tokens: list[Token] = []
    _parser().block.parse(text, _parser(), {}, tokens)
    for token in tokens:
        if token.level > limits.MARKDOWN_DEPTH and token.map:
            start, _end = token.map
            message = f"lists and quotes nest more than {limits.MARKDOWN_DEPTH} levels"
            raise failure("too-deep", Position(at.file, at.line + start), message)
    return tokens


def warn_of_unclosed_fences(document: Document, report: Report) -> None:
    for block in document.blocks:
        if block.unclosed:
            hint = "Close it, or use a longer fence around one that it holds. Until then its text is kept whole."
            report.warning("unclosed-fence", document.position(block.start), "the code fence is not closed", hint)


@functools.cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"inline_definitions": True, "maxNesting": _PARSER_DEPTH}).enable("table")


def _with_working_markers(written: list[str], at: Position) -> list[str]:
    """The lines with their headings and lists repaired. Code keeps every character."""
    lines = [with_working_marker(line) for line in written]
    if lines == written:
        return written
    for block in _read_blocks(lines, at):
        if block.kind == "code":
            is_closed_fence = block.fence and not block.unclosed
            end = block.end - 1 if is_closed_fence else block.end
            lines[block.start : end] = written[block.start : end]
    return lines


def _read_blocks(lines: Sequence[str], at: Position) -> tuple[Block, ...]:
    return tuple(_leaves(tokenize("\n".join(lines), at), lines))


def _leaves(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[Block]:
    root = 0
    for index, token in enumerate(tokens):
        if not token.map:
            continue
        start, end = token.map
        nested = token.level > 0
        if not nested:
            root = start

        kind = _KINDS.get(token.type)
        if kind in ("heading", "paragraph"):
            inline = tokens[index + 1]
            level = int(token.tag.removeprefix("h")) if kind == "heading" else 0
            yield Block(kind, start, end, inline.content, root, nested, level)
        elif token.type == "fence":
            yield _fenced_block(token, start, end, root)
        elif kind == "code" or (kind == "html" and _PREFORMATTED.fullmatch(token.content)):
            yield Block("code", start, end, token.content, root, nested)
        elif kind:
            yield Block(kind, start, end, token.content or "\n".join(lines[start:end]), root, nested)


def _fenced_block(fence: Token, start: int, end: int, root: int) -> Block:
    language = _LANGUAGE.match(fence.info)
    return Block(
        "code",
        start,
        end,
        fence.content,
        root,
        nested=fence.level > 0,
        fence=fence.markup,
        language=language[1] if language else "",
        unclosed=_lacks_its_end(fence, end - start),
    )


def _lacks_its_end(fence: Token, line_count: int) -> bool:
    """Whether a fence runs out, or swallows the next fence's opening line and borrows that one's end."""
    code_lines = len(fence.content.removesuffix("\n").split("\n")) if fence.content else 0
    if line_count < code_lines + _FENCE_LINES:
        return True
    return fence.markup in fence.content and bool(re.search(rf"(?m)^{fence.markup}\w", fence.content))
