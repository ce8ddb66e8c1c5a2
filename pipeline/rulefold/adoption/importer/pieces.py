"""Cut an original into the pieces that become rules: an entry file by its topics, a native rule file not at all."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rulefold.adoption.importer.originals import Original
from rulefold.compiler.split.excerpts import definitions_used_in, link_definitions
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.embedding import whole
from rulefold.markdown.titles import anchors_in, github_anchor, heading_title, preamble, topic_headings, without_clutter
from rulefold.model.agents import AGENTS
from rulefold.model.document import Block, Document

_OPENING_CHARS = 1_000  # a longer text under the title is a topic of its own
_TOPIC_CHARS = 4_000  # a longer topic is cut again at its subheadings
_SUFFIXES = (".md", ".mdx", ".txt", *(agent.rule_format.suffix for agent in AGENTS.values() if agent.rule_format))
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
    subject: str
    """Its heading, unless it has none, or one that names the whole document."""
    parents: tuple[str, ...]
    """The headings above it, from the document's title down."""
    anchors: tuple[tuple[str, bool], ...]
    """The names by which in-page links lead into it, each with whether it names the piece's own heading."""


def pieces_of(original: Original) -> Iterator[OriginalPiece]:
    document = parse_document(original.body, original.path, original.at)
    headings = topic_headings(document)
    heading_at = {heading.start: heading for heading in headings}
    opening_line = _opening_line(document)
    starts = {opening_line}
    if original.is_entry:
        starts.update(_topic_starts(document, headings, len(document.lines)))

    file_name = posixpath.basename(original.path)
    file_stem = _EXTENSION.sub("", file_name).strip(".")
    file_title = re.sub("[-_]+", " ", file_stem).capitalize()
    page_heading = _heading_of_the_whole(headings) if len(starts) > 1 else None
    definitions = link_definitions(document)
    anchors = list(_anchors(document))
    parents: list[Block] = []  # the headings above the current piece, the outermost first
    for start, end in pairwise([*sorted(starts), len(document.lines)]):
        heading = heading_at.get(start)
        following = heading_at.get(end)
        is_parent = heading is not None and following is not None and following.level > heading.level
        is_opening = original.is_entry and start == opening_line and (is_parent or heading is None)
        parents = [parent for parent in parents if heading and parent.level < heading.level]
        above = tuple(heading_title(parent.text) for parent in parents)
        if heading and is_parent:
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
        names_the_whole = heading is page_heading or own_title.casefold() == file_name.casefold()
        sections = [parent for parent in parents if not (parent is page_heading and parent.start == opening_line)]
        own_lines = range(0 if start == opening_line else start, end)
        own_anchors = anchors[bisect_left(anchors, (own_lines.start,)) : bisect_left(anchors, (end,))]
        yield OriginalPiece(
            name=title if original.is_entry else file_stem,
            title=title,
            body=_with_definitions(body, own_lines, definitions, document),
            section=heading_title(sections[0].text) if sections else "",
            is_general=is_opening and (heading is None or len(body) <= _OPENING_CHARS),
            subject="" if names_the_whole else own_title,
            parents=above,
            anchors=tuple((name, heading is not None and line == start) for line, name in own_anchors),
        )


def _heading_of_the_whole(headings: Sequence[Block]) -> Block | None:
    """The first heading, if all the others are below it."""
    if headings and all(other.level > headings[0].level for other in headings[1:]):
        return headings[0]
    return None


def _opening_line(document: Document) -> int:
    """Where the text starts. A licence or other comments above that are no topic, and go with the first piece."""
    below_preamble = document.blocks[len(preamble(document)) :]
    return below_preamble[0].start if below_preamble else 0


def _anchors(document: Document) -> Iterator[tuple[int, str]]:
    """The line and the name, in lower case, of each place that an in-page link can lead to."""
    headings_seen: Counter[str] = Counter()
    for block in document.blocks:
        if block.kind != "code":
            yield from ((block.start, name.lower()) for name in anchors_in(block.text))
        if block.kind == "heading":
            name = github_anchor(block.text)
            yield block.start, f"{name}-{headings_seen[name]}" if headings_seen[name] else name
            headings_seen[name] += 1


def _with_definitions(body: str, own_lines: range, definitions: Mapping[str, Block], document: Document) -> str:
    """A piece's text, followed by the `[label]: address` lines that it uses and that stand in other pieces."""
    elsewhere = [block for block in definitions_used_in(body, definitions) if block.start not in own_lines]
    lines = [line for block in elsewhere for line in document.lines[block.start : block.end]]
    return "\n".join([body, "", *lines]) if lines else body


def _body_start(start: int, heading: Block | None) -> int:
    """A heading becomes the title. One with a link also stays in the text, since a title cannot hold a link."""
    if heading and "](" not in without_clutter(heading.text):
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
