"""The marks in a handbook that rulefold generated, by which it splits back into the same rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulefold.compiler.split.shape import HeadedPart, Part
from rulefold.markdown.titles import ANCHOR, anchors_in
from rulefold.model.document import Block, Document

GENERATOR = "rulefold"
"""The value of `generator` in its frontmatter."""
RULE_LEVEL = 3
"""The level of each rule's heading. A higher heading opens a section."""
UNNAMED_SECTION = "Rules"
"""The heading above the rules that have no section."""
HEADING_LEVEL_KEY = "headingLevel"
"""Among a rule's fields: the level at which its own headings started, unless it is the usual one."""
USUAL_HEADING_LEVEL = 3


def is_fields_block(block: Block, document: Document) -> bool:
    """Whether this is the fence that holds a rule's frontmatter inside a handbook."""
    return bool(block.fence) and document.lines[block.start].strip("`~ ") == "yaml rule"


def generated_parts(document: Document, topics: Sequence[HeadedPart]) -> Iterator[Part]:
    """A part for each topic. Nothing is guessed, since the fields blocks show where the rules are."""
    content = _content(document, topics)
    section = ""
    for index, topic in enumerate(topics):
        title = ANCHOR.sub("", topic.heading.text).strip()
        if index not in content:
            yield topic.as_part("matter")
        elif topic.level < RULE_LEVEL:
            section = "" if title == UNNAMED_SECTION else title
            yield topic.as_part("section", section)
        else:
            anchors = anchors_in(topic.heading.text)
            rule_id = anchors[-1] if anchors else ""
            yield replace(topic.as_part("rule", section), title=title, name=rule_id)


def _content(document: Document, topics: Sequence[HeadedPart]) -> range:
    """The indexes of the topics from the first rule's section to the end of the last rule's."""
    rules = [index for index, topic in enumerate(topics) if topic.blocks and is_fields_block(topic.blocks[0], document)]
    if not rules:
        return range(0)
    end = rules[-1] + 1
    while end < len(topics) and topics[end].level >= RULE_LEVEL:
        end += 1
    return range(rules[0] - 1, end)
