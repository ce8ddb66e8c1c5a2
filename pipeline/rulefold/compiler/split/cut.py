"""Cut a handbook into consecutive parts: rules, the sections' own text, and the matter around them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rulefold.compiler.split.generated import generated_parts
from rulefold.compiler.split.shape import (
    MATTER_TITLE,
    HeadedPart,
    OuterItem,
    Part,
    SplitLevel,
    has_code,
    has_words,
    outer_items,
    title_heading,
    topics_under,
)
from rulefold.markdown.titles import ANCHOR, ITEM_NUMBER, anchors_in, item_title, plain, plain_title, topic_headings
from rulefold.model.document import Block, Document

_NOTE_CHARS = 300  # a section's own text is a rule when it is longer
_FEWEST_NUMBERED_ITEMS = 3  # with this many, the items that have no number are not rules
_BARE_LINK = re.compile(r"\[[^\]]*\]\([^)]*\)")
_THREE_LETTERS = re.compile(r"[^\W\d]{3}")  # tells an anchor such as "types--primitives" from "1.1"


def cut(document: Document, level: SplitLevel, is_generated: bool) -> dict[Part, list[Block]]:
    """The parts in order, each with the blocks that start in it. They cover every line exactly once."""
    title = title_heading(document)
    below_title = title.end if title else 0
    headings = [heading for heading in topic_headings(document) if heading is not title]
    if level == "list":
        topics = topics_under(headings, document) or [_untitled_topic(document, below_title)]
        parts = list(_by_items(topics, outer_items(document)))
    else:
        topics = topics_under([heading for heading in headings if heading.level <= level], document)
        parts = list(generated_parts(document, topics) if is_generated else _by_headings(topics, level))

    if not any(part.kind == "rule" for part in parts):  # a page without structure is one rule
        page_title = plain_title(title.text) if title else ""
        parts = [Part("rule", below_title, below_title, len(document.lines), page_title)]
    introduction = Part("matter", start=0, body=0, end=parts[0].start)
    return _with_blocks(_with_anchors_moved([introduction, *parts], document), document)


def _by_headings(topics: Sequence[HeadedPart], level: int) -> Iterator[Part]:
    """Each heading of the level is a rule. So is a higher one that has no headings below it."""
    matter = _matter(topics)
    section = ""
    for index, topic in enumerate(topics):
        has_children = index + 1 < len(topics) and topics[index + 1].level > topic.level
        if index in matter:
            yield topic.as_part("matter")
        elif topic.level == level:
            yield topic.as_part("rule", section)
        elif has_children:
            section = topic.title
            yield from _section(topic)
        else:
            section = topic.title
            yield topic.as_part("rule", section)


def _by_items(topics: Sequence[HeadedPart], items: Sequence[OuterItem]) -> Iterator[Part]:
    """Each list item is a rule, and each heading is a section."""
    items = [item for item in items if item.opening.kind == "paragraph"]
    numbered = [item for item in items if ITEM_NUMBER.match(ANCHOR.sub("", item.opening.text).strip())]
    matter: set[int] = set()
    if len(numbered) >= _FEWEST_NUMBERED_ITEMS:
        items = numbered  # a number marks a rule under any heading
    elif topics[0].title:
        matter = _matter(topics)

    rule_at_line = {item.start: item for item in items if not _BARE_LINK.fullmatch(item.opening.text)}
    rules_by_topic: dict[int, list[OuterItem]] = {}
    for index, topic in enumerate(topics):
        rules = [rule_at_line[block.start] for block in topic.blocks if block.start in rule_at_line]
        if rules and index not in matter:
            rules_by_topic[index] = rules

    content = _span(list(rules_by_topic))
    for index, topic in enumerate(topics):
        if index not in content:
            yield topic.as_part("matter")
        elif index in rules_by_topic:
            yield from _section_of_items(topic, rules_by_topic[index])
        elif topic.blocks:
            yield topic.as_part("rule", topic.title)
        else:
            yield from _section(topic)


def _section_of_items(topic: HeadedPart, items: Sequence[OuterItem]) -> Iterator[Part]:
    """The text above a topic's first item, and then a rule for each item."""
    starts = [item.start for item in items]
    own_blocks = [block for block in topic.blocks if block.start < starts[0]]
    yield from _section(HeadedPart(topic.heading, own_blocks, end=starts[0]))
    for item, (start, end) in zip(items, pairwise([*starts, topic.end]), strict=True):
        yield Part("rule", start, start, end, item_title(item.opening.text), topic.title, indent=item.indent)


def _untitled_topic(document: Document, start: int) -> HeadedPart:
    """All of a page that has no headings, under an empty one that takes up no line."""
    heading = Block("heading", start=start, end=start, text="", root=start)
    return HeadedPart(heading, list(document.blocks), len(document.lines))


def _section(topic: HeadedPart) -> Iterator[Part]:
    """A section's heading with its own text, which is either a note on its rules or one more rule."""
    section = topic.as_part("section", topic.title)
    if _is_more_than_a_note(topic.blocks):
        yield replace(section, end=section.body)
        yield replace(section, kind="rule", start=section.body)
    else:
        yield section


def _is_more_than_a_note(blocks: Sequence[Block]) -> bool:
    """Whether the text is long, or holds code or a list other than one of in-page links."""
    prose = [block for block in blocks if block.kind != "rule" and not block.text.startswith("**Impact")]
    if sum(len(plain(block.text)) for block in prose) > _NOTE_CHARS:
        return True
    lists_and_code = [block for block in prose if block.nested or block.kind == "code"]
    return any("](#" not in block.text for block in lists_and_code)


def _matter(topics: Sequence[HeadedPart]) -> set[int]:
    """The indexes of the opening and closing matter, with its subsections. "References" amid the rules is content."""
    others = []
    enclosing: HeadedPart | None = None  # the matter whose subsections are being passed
    for index, topic in enumerate(topics):
        if enclosing and topic.level > enclosing.level:
            continue
        is_matter = MATTER_TITLE.fullmatch(topic.title.strip(":： ")) and not has_code(topic.blocks)
        enclosing = topic if is_matter else None
        if not is_matter and has_words(topic.title):
            others.append(index)
    content = _span(others)
    return {index for index in range(len(topics)) if index not in content}


def _span(indexes: Sequence[int]) -> range:
    """From the first of these rising indexes to the last."""
    return range(indexes[0], indexes[-1] + 1) if indexes else range(0)


def _with_anchors_moved(parts: Sequence[Part], document: Document) -> list[Part]:
    """A line of anchors at the end of one part names the next, so it becomes the start of that one."""
    moved = [parts[0]]
    for part in parts[1:]:
        start = _start_of_anchors_above(part, moved[-1], document)
        name = part.name
        if part.is_list_item:
            anchors = anchors_in("\n".join(document.lines[start : part.body + 1]))
            name = next((anchor for anchor in anchors if _THREE_LETTERS.search(anchor)), "")
        moved[-1] = replace(moved[-1], end=start)
        moved.append(replace(part, start=start, name=name))
    return moved


def _start_of_anchors_above(part: Part, previous: Part, document: Document) -> int:
    """The first of the lines right above a part that hold only anchors. Without any, the part's own start."""
    start = part.start
    for number in reversed(range(previous.body, part.start)):
        line = document.lines[number]
        if ANCHOR.sub("", line).strip():
            break
        if line.strip():
            start = number
    return start


def _with_blocks(parts: Sequence[Part], document: Document) -> dict[Part, list[Block]]:
    blocks_of: dict[Part, list[Block]] = {part: [] for part in parts}
    starts = [part.start for part in parts]
    for block in document.blocks:
        part = parts[bisect_right(starts, block.start) - 1]
        blocks_of[part].append(block)
    return blocks_of
