"""Text that no plan may move, because it would stop working elsewhere or belongs to another tool."""

import re
from collections.abc import Iterator

from rulefold.adoption.planning.items import PlanItem
from rulefold.model.document import Document

_GENERATED = re.compile(
    r"(?i)(?:auto-?generated|generated (?:automatically|by|from|with)|automatically generated|do not edit)"
)
_ABOUT_THIS_FILE = re.compile(r"(?i)^\W*(?:<!--|this (?:file|document)\b|auto-?generated|generated|do not edit\W*$)")
_NOTICE_LINES = 6
_REGION_START = re.compile(r"(?i)<!--.*(?<![a-z])(?:begin|start)(?![a-z]).*-->")
_REGION_END = re.compile(r"(?i)<!--.*(?<![a-z])end(?![a-z]).*-->")
_TAG = re.compile(r"(?<!`)<(/?)([A-Za-z][\w-]*)(?:\s[^<>]*)?>")
_LABEL = re.compile(r"\[([^\[\]]+)\]")


def is_generated(document: Document) -> bool:
    """Whether a notice at the top says that a tool writes this file, which would bring moved text back."""
    top = [line for line in document.lines if line.strip()][:_NOTICE_LINES]
    return any(_ABOUT_THIS_FILE.match(line) and _GENERATED.search(line) for line in top)


class FixedText:
    """Tells which items of one file must stay where they are."""

    def __init__(self, enclosed_lines: set[int], import_lines: set[int], labels: set[str]) -> None:
        self.enclosed_lines = enclosed_lines
        self.import_lines = import_lines
        self.labels = labels

    @classmethod
    def of(cls, document: Document, import_lines: set[int]) -> "FixedText":
        enclosed = {line for region in _enclosed_regions(document) for line in region}
        definitions = [line for line in document.lines if re.match(r" {0,3}\[[^\[\]]+\]:", line)]
        return cls(enclosed, import_lines, {_LABEL.findall(line)[0].lower() for line in definitions})

    def reason(self, item: PlanItem) -> str:
        """Why the item cannot move. It is empty when it can."""
        own_frames = [frame for frame in item.frames if frame.kind != "heading"]
        lines = [*item.lines, *(line for frame in item.frames for line in frame.lines)]
        text = "\n".join([item.text, *(frame.text for frame in own_frames)])
        if not self.import_lines.isdisjoint(lines):
            return "it imports a file"
        if not self.enclosed_lines.isdisjoint(item.lines):
            return "it stands between markers or tags"
        if not self.labels.isdisjoint(label.lower() for label in _LABEL.findall(text)):
            return "its link is defined elsewhere in this file"
        return ""


def _enclosed_regions(document: Document) -> Iterator[range]:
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
