"""Parts of a file that are set apart: another tool's marked block, or text between tags."""

import re
from collections.abc import Iterator

from rulefold.model.document import Document

_REGION_START = re.compile(r"(?i)<!--.*(?<![a-z])(?:begin|start)(?![a-z]).*-->")
_REGION_END = re.compile(r"(?i)<!--.*(?<![a-z])end(?![a-z]).*-->")
_TAG = re.compile(r"(?<!`)<(/?)([A-Za-z][\w-]*)(?:\s[^<>]*)?>")


def enclosed_lines(document: Document) -> set[int]:
    return {line for region in _regions(document) for line in region}


def _regions(document: Document) -> Iterator[range]:
    """The lines from a comment such as `<!-- BEGIN x -->` to its end, and from a tag to its closing tag."""
    code_lines = {line for block in document.blocks if block.kind == "code" for line in range(block.start, block.end)}
    opened: dict[str, int] = {}
    for number, line in enumerate(document.lines):
        if number in code_lines or "<" not in line:
            continue
        marks = [(bool(slash), name.lower()) for slash, name in _TAG.findall(line)]
        if line.lstrip().startswith("<!--") and (_REGION_START.search(line) or _REGION_END.search(line)):
            marks = [(not _REGION_START.search(line), "")]
        for is_closing, name in marks:
            if not is_closing:
                opened.setdefault(name, number)
            elif name in opened:
                start = opened.pop(name)
                if start < number:
                    yield range(start, number + 1)
