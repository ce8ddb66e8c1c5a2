"""A rule's condition, where its author wrote it in another tool's way and not as `appliesWhen`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rulefold.markdown.titles import heading_title, plain
from rulefold.model.agents import AGENTS
from rulefold.model.document import Block, Document
from rulefold.model.fields import Fields

# In an agent's own kind of rule file, the description tells the agent when to read the rule.
_NATIVE_SUFFIXES = tuple({agent.rule_format.suffix for agent in AGENTS.values() if agent.rule_format} - {".md"})
_CAPTION = re.compile(
    r"(?i)trigger(?: conditions?| when)?|appl(?:y|ies) when|when (?:to apply|(?:it|this|this rule) applies)"
    r"|触发条件|適用条件|적용 조건"
)
# Further down, these open a part about database triggers, or about one of several options.
_OPENING_CAPTION = re.compile(r"(?i)triggers|when to use(?: (?:it|this|this rule))?|use when")
_BOLD_CAPTION = re.compile(r"(?s)\*\*(?P<caption>[^*:：]{1,40})(?:[:：]\*\*|\*\*[:：])(?P<rest>.*)")


def with_described_condition(fields: Fields, path: str) -> Fields:
    """The fields of a rule file, with its `description` as `appliesWhen` where that is what it means."""
    description = fields.values.get("description")
    if not path.lower().endswith(_NATIVE_SUFFIXES) or not isinstance(description, str) or fields.text("appliesWhen"):
        return fields
    return replace(fields, values={**fields.values, "appliesWhen": description})


def names_the_condition(caption: str, is_opening: bool) -> bool:
    """Whether a heading is one such as "Trigger". `is_opening` says that none of the rule's text is above it."""
    words = heading_title(caption).strip("*_:： ")
    return bool(_CAPTION.fullmatch(words) or (is_opening and _OPENING_CAPTION.fullmatch(words)))


def condition_in(body: Document) -> str:
    """The text under a heading such as "Trigger", or after such a word in bold. It is empty when there is none."""
    for index, block in enumerate(body.blocks):
        if block.nested:
            continue
        if block.kind == "heading" and names_the_condition(block.text, is_opening=index == 0):
            return _condition("", body.blocks[index + 1 :])
        bold = _BOLD_CAPTION.match(block.text) if block.kind == "paragraph" else None
        if bold and names_the_condition(bold["caption"], is_opening=index == 0):
            return _condition(bold["rest"].partition("\n**")[0], body.blocks[index + 1 :])
    return ""


def _condition(lead: str, following: Sequence[Block]) -> str:
    """A paragraph, a list of alternatives, or a paragraph with the list that it announces."""
    lead = plain(lead)
    if not lead and following and following[0].kind == "paragraph" and not following[0].nested:
        lead, following = plain(following[0].text), following[1:]
    if lead and not lead.endswith((":", "：")):
        return lead

    items = []
    for block in following:
        if not block.nested or block.root != following[0].root:
            break
        if block.kind == "paragraph":
            items.append(plain(block.text).rstrip(".;,"))
    return f"{lead} {'; '.join(items)}".strip() if items else ""
