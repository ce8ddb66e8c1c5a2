"""Markdown structure as a flat run of leaf blocks. Text is never re-rendered, only cut by line."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rulefold.base import limits
from rulefold.base.diagnostics import Position, Report, failure
from rulefold.model.document import Block, BlockKind, Document, Link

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
# markdown-it gives no columns for inline markup, and rewriting a link needs them.
_LINK = re.compile(
    r"""
      (?<![`\\])(?P<ticks>`++).{1,500}?(?<!`)(?P=ticks)(?!`)
    | (?<=\]\()\ *+(?P<inline><[^<>]{1,2000}+>|(?:[^\s()]|\([^\s()]{0,200}+\)){1,2000}+)(?=\ *+\)|\ ++["'(])
    | ^[ >]*+\[(?!\^)[^\]]++\]:\ *+(?P<definition><[^<>]++>|\S++)(?=\s*+$|\ ++["'(])
    | \b(?:href|src)=["'](?P<attribute>[^"']{1,2000}+)
    | \[\[(?P<wiki>[^\[\]]{1,300}+)\]\]
    """,
    re.VERBOSE,
)


def parse_document(text: str, path: str, at: Position) -> Document:
    lines = tuple(text.split("\n"))
    blocks = tuple(_blocks(tokenize(text, at), lines))
    return Document(path, at, lines, blocks, tuple(_links(blocks, lines)))


def tokenize(text: str, at: Position) -> list[Token]:
    tokens: list[Token] = []
    _parser().block.parse(text, _parser(), {}, tokens)  # inline markup is never needed, and costs half the time
    for token in tokens:
        if token.level > limits.MARKDOWN_DEPTH and token.map:
            message = f"lists and quotes nest more than {limits.MARKDOWN_DEPTH} levels"
            raise failure("too-deep", Position(at.file, at.line + token.map[0]), message)
    return tokens


def warn_of_unclosed_fences(document: Document, report: Report) -> None:
    for block in document.blocks:
        if block.unclosed:
            hint = "Close it, or use a longer fence around one that it holds. Until then its text is kept whole."
            report.warning("unclosed-fence", document.position(block.start), "the code fence is not closed", hint)


@functools.cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"inline_definitions": True, "maxNesting": limits.MARKDOWN_DEPTH + 4}).enable(
        "table"
    )


def _blocks(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[Block]:
    root = 0
    for index, token in enumerate(tokens):
        if not token.map:
            continue
        start, end = token.map
        root = root if token.level else start
        if not (kind := _KINDS.get(token.type)):
            continue
        if kind in ("heading", "paragraph"):
            text = tokens[index + 1].content
        else:
            text = token.content or "\n".join(lines[start:end]) * (kind != "code")
        is_fence = token.type == "fence"
        yield Block(
            "code" if kind == "html" and re.fullmatch(r"(?is)\s*<pre\b.*</pre>\s*", text) else kind,
            start,
            end,
            text,
            root,
            nested=token.level > 0,
            level=int(token.tag[1]) if kind == "heading" else 0,
            fence=token.markup if is_fence else "",
            language="".join(re.findall(r"^\s*([\w+#-]+)", token.info)) if is_fence else "",
            unclosed=is_fence and _lacks_its_end(token, end - start),
        )


def _lacks_its_end(fence: Token, line_count: int) -> bool:
    """It runs out, or it swallows the next fence's opening line and borrows that one's end."""
    content_lines = len(fence.content.removesuffix("\n").split("\n")) if fence.content else 0
    return line_count < content_lines + 2 or bool(re.search(rf"(?m)^{fence.markup}\w", fence.content))


def _links(blocks: Sequence[Block], lines: Sequence[str]) -> Iterator[Link]:
    for block in blocks:
        if block.kind == "code" or not re.search(r"\]|href=|src=", block.text):
            continue
        for number in range(block.start, block.end):
            for match in _LINK.finditer(lines[number]):
                if (group := match.lastgroup) == "wiki":
                    yield Link(number, *match.span(), match[group], wiki=True)
                elif group and group != "ticks":
                    yield Link(number, *match.span(group), match[group].strip("<>"))
