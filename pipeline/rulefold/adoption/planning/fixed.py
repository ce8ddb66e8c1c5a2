"""Text that no plan may move, because it would stop working elsewhere or belongs to another tool."""

import re
from dataclasses import dataclass

from rulefold.adoption.planning.items import PlanItem
from rulefold.markdown.mentions import mentions
from rulefold.markdown.regions import enclosed_lines
from rulefold.model.document import Document

_GENERATED = re.compile(
    r"(?i)(?:auto-?generated|generated (?:automatically|by|from|with)|automatically generated|do not edit)"
)
_ABOUT_THIS_FILE = re.compile(r"(?i)^\W*(?:<!--|this (?:file|document)\b|auto-?generated|generated|do not edit\W*$)")
_NOTICE_LINES = 6
_LABEL = re.compile(r"\[([^\[\]]+)\]")


def is_generated(document: Document) -> bool:
    """Whether a notice at the top says that a tool writes this file, which would bring moved text back."""
    top = [line for line in document.lines if line.strip()][:_NOTICE_LINES]
    return any(_ABOUT_THIS_FILE.match(line) and _GENERATED.search(line) for line in top)


@dataclass(frozen=True)
class FixedText:
    """Tells which items of one file must stay where they are."""

    enclosed_lines: set[int]
    import_lines: set[int]
    labels: set[str]
    """Of the file's link definitions."""

    @classmethod
    def of(cls, document: Document, import_lines: set[int]) -> "FixedText":
        enclosed = enclosed_lines(document)
        # An import may lead out of the project, or to a file that only some teammates have.
        import_lines = import_lines | {
            mention.line for mention in mentions(document) if re.search("[./~]", mention.name)
        }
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
