"""`@file` in prose, which several agents replace with that file."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from rulefold.base.diagnostics import Position
from rulefold.markdown.blocks import parse_document
from rulefold.model.document import Document

_CODE_OR_MENTION = re.compile(
    r"(?<!`)(`++).{1,500}?(?<!`)\1(?!`)|\]\([^()\s]*+\)|(?<![\w/`\\.])@(?P<name>\[[^\]]*+\]\([^()]*+\)|[\w./~-]*[\w/])"
)


class Mention(NamedTuple):
    line: int
    start: int
    end: int
    name: str


def mentions(document: Document) -> Iterator[Mention]:
    for block in document.blocks:
        if block.kind != "code" and "@" in block.text:
            for line in range(block.start, block.end):
                matches = _CODE_OR_MENTION.finditer(document.lines[line])
                yield from (Mention(line, *match.span(), match["name"]) for match in matches if match["name"])


def mentioned_files(text: str, path: str) -> Iterator[tuple[Mention, str]]:
    """Each mention in the file at `path`, with the path that it names."""
    if "@" in text:
        for mention in mentions(parse_document(text, path, Position(path))):
            name = mention.name.rpartition("](")[2].removesuffix(")")
            yield mention, posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


def defused(document: Document, lines: list[str]) -> list[str]:
    """`lines`, with every mention inside code, where no agent follows it."""
    for line, start, end, _ in reversed(list(mentions(document))):
        lines[line] = f"{lines[line][:start]}`{lines[line][start:end]}`{lines[line][end:]}"
    for block in reversed(document.blocks):
        # Gemini knows only backticks as code.
        if block.kind == "code" and "@" in block.text and not block.fence.startswith("`"):
            first = lines[block.start]
            margin = first[: first.index(block.fence)] if block.fence else re.findall(r"^[ >]*", first)[0][:-4]
            fence = "`" * max(3, *(len(ticks) + 1 for ticks in re.findall("`*", block.text)))
            code = [fence + block.language, *block.text.rstrip("\n").split("\n"), fence]
            lines[block.start : block.end] = [margin + line for line in code]
    return lines
