"""Cut an original into the pieces that become rules: an entry file by its topics, a native rule file not at all."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rulefold.adoption.originals import Original
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.embedding import whole
from rulefold.markdown.titles import heading_title
from rulefold.model.agents import AGENTS
from rulefold.model.document import Block, Document

_OPENING_CHARS = 1_000  # a longer text under the title is a topic of its own
_TOPIC_CHARS = 4_000  # a longer topic is cut again at its subheadings
_SUFFIXES = (".md", ".txt", *(agent.rule_format.suffix for agent in AGENTS.values() if agent.rule_format))
_EXTENSION = re.compile(f"(?i)(?:{'|'.join(map(re.escape, _SUFFIXES))})$")


@dataclass(frozen=True)
class OriginalPiece:
    """The text of one future rule."""

    name: str
    """What its id is made from."""
    title: str
    body: str
    section: str
    is_general: bool
    """An entry file's opening has no topic by which an agent could select it."""


def pieces_of(original: Original) -> Iterator[OriginalPiece]:
    document = parse_document(original.body, original.path, original.at)
    headings = document.outer_headings()
    heading_at = {heading.start: heading for heading in headings}
    opening_line = _opening_line(document)
    starts = {opening_line}
    if original.is_entry:
        starts.update(_topic_starts(document, headings, len(document.lines)))

    file_stem = _EXTENSION.sub("", posixpath.basename(original.path)).strip(".")
    file_title = re.sub("[-_]+", " ", file_stem).capitalize()
    parents: list[Block] = []  # the headings above the current piece, the outermost first
    for start, end in pairwise([*sorted(starts), len(document.lines)]):
        heading = heading_at.get(start)
        following = heading_at.get(end)
        is_parent = heading is not None and following is not None and following.level > heading.level
        is_opening = original.is_entry and start == opening_line and (is_parent or heading is None)
        parents = [parent for parent in parents if heading and parent.level < heading.level]
        if heading and is_parent and not is_opening:
            parents.append(heading)

        lines = document.lines[_body_start(start, heading) : end]
        if start == opening_line:
            lines = document.lines[:start] + lines
        body = whole(lines)
        is_rule_by_its_heading = heading is not None and len(starts) > 1 and not is_parent
        if not body and not is_rule_by_its_heading:
            continue

        own_title = heading_title(heading.text) if heading else ""
        title = own_title or file_title
        yield OriginalPiece(
            name=title if original.is_entry else file_stem,
            title=title,
            body=body,
            section=heading_title(parents[0].text) if parents else "",
            is_general=is_opening and (heading is None or len(body) <= _OPENING_CHARS),
        )


def _opening_line(document: Document) -> int:
    """Where the text starts. Comments above that are no topic, and go with the first piece."""
    return next((block.start for block in document.blocks if not block.text.lstrip().startswith("<!--")), 0)


def _body_start(start: int, heading: Block | None) -> int:
    """A heading becomes the title. One with a link also stays in the text, since a title cannot hold a link."""
    if heading and "](" not in heading.text:
        return heading.end
    return start


def _topic_starts(document: Document, headings: Sequence[Block], end: int) -> Iterator[int]:
    """The lines to cut at: the highest headings of which there are several, and those below them in a long topic."""
    starts = [heading.start for heading in _highest_of_several(headings)]
    for start, stop in pairwise([*starts, end]):
        yield start
        if sum(len(line) for line in document.lines[start:stop]) > _TOPIC_CHARS:
            subheadings = [heading for heading in headings if start < heading.start < stop]
            yield from _topic_starts(document, subheadings, stop)


def _highest_of_several(headings: Sequence[Block]) -> list[Block]:
    """The headings down to the first level at which there is more than one."""
    for level in sorted({heading.level for heading in headings}):
        highest = [heading for heading in headings if heading.level <= level]
        if len(highest) > 1:
            return highest
    return []
