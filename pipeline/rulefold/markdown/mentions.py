"""`@file` in prose, which several agents replace with that file."""

import functools
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from rulefold.base.diagnostics import Position
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.links import INLINE_CODE
from rulefold.model.document import Block, Document

_MARKUP_OR_MENTION = re.compile(
    rf"(?<!`){INLINE_CODE}"
    r"""
    | \]\([^()\s]*+\)                   # a link's destination
    | (?<![\w/`\\.])@(?P<name>
          \[[^\]]*+\]\([^()]*+\)        # @[text](path)
        | [\w./~-]*[\w/]                # @path
      )
    """,
    re.VERBOSE,
)
_SHORTEST_FENCE = 3
_CODE_INDENT = 4


class Mention(NamedTuple):
    """An `@name`, and the columns of its line that it takes up."""

    line: int
    start: int
    end: int
    name: str


def mentions(document: Document) -> Iterator[Mention]:
    """Every mention outside code, in order."""
    for block in document.blocks:
        if block.kind == "code" or "@" not in block.text:
            continue
        for number in range(block.start, block.end):
            for match in _MARKUP_OR_MENTION.finditer(document.lines[number]):
                if match["name"]:
                    yield Mention(number, *match.span(), match["name"])


@functools.lru_cache(maxsize=256)  # several agents read the same files
def mentioned_files(text: str, path: str) -> tuple[tuple[Mention, str], ...]:
    """Each mention in the file at `path`, with the path that it names."""
    lines = [line for line in text.split("\n") if "@" in line]
    if not any(match["name"] for line in lines for match in _MARKUP_OR_MENTION.finditer(line)):
        return ()  # which spares parsing most files
    found = []
    for mention in mentions(parse_document(text, path, Position(path))):
        destination = mention.name.rpartition("](")[2].removesuffix(")")
        found.append((mention, posixpath.normpath(posixpath.join(posixpath.dirname(path), destination))))
    return tuple(found)


def defused(document: Document, lines: list[str]) -> list[str]:
    """`lines`, with every mention inside code, where no agent follows it. Some agents know only backticks as code."""
    # Both loops go backwards, so that what is still to come keeps its place.
    for number, start, end, _name in reversed(list(mentions(document))):
        line = lines[number]
        lines[number] = f"{line[:start]}`{line[start:end]}`{line[end:]}"
    for block in reversed(document.blocks):
        if block.kind == "code" and "@" in block.text and not block.fence.startswith("`"):
            margin = _margin(block, lines[block.start])
            lines[block.start : block.end] = [margin + line for line in _between_backticks(block)]
    return lines


def defused_line(text: str) -> str:
    """The same for one line of prose."""
    if "@" not in text:
        return text
    lead = "x "  # so that the text is read as a paragraph, whatever it starts with
    [line] = defused(parse_document(lead + text, "", Position("")), [lead + text])
    return line.removeprefix(lead)


def _margin(code: Block, first_line: str) -> str:
    """The list or quote markup to the left of a block of code."""
    if code.fence:
        return first_line[: first_line.index(code.fence)]
    indent = len(first_line) - len(first_line.lstrip(" >"))
    return first_line[: max(indent - _CODE_INDENT, 0)]


def _between_backticks(code: Block) -> list[str]:
    longest_run = max(map(len, re.findall("`+", code.text)), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_run + 1)
    return [fence + code.language, *code.text.rstrip("\n").split("\n"), fence]
