"""Read one rule file: its keys, its title and impact wherever they are written, and the role of each block."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from rulefold.base import limits
from rulefold.base.diagnostics import Position, Report, failure
from rulefold.base.impact import LEVELS, Impact, read_impact
from rulefold.base.settings import Examples
from rulefold.base.text import one_line
from rulefold.compiler.parse.code_patterns import VIOLATED_BY, WHEN_CODE, parse_code_patterns
from rulefold.compiler.parse.condition import condition_in, names_the_condition, with_described_condition
from rulefold.compiler.parse.delivery import THROUGH_THE_SKILL, parse_delivery, warn_of_unusable_commands
from rulefold.compiler.parse.guards import parse_guards
from rulefold.compiler.parse.overrides import Override
from rulefold.compiler.parse.paths import read_paths, warn_of_doubtful_paths
from rulefold.compiler.parse.rule_ids import subfolder_of
from rulefold.compiler.parse.sections import section_of
from rulefold.markdown.blocks import parse_document, warn_of_unclosed_fences
from rulefold.markdown.examples import classify
from rulefold.markdown.frontmatter import split_frontmatter, with_usual_keys
from rulefold.markdown.labels import vocabulary
from rulefold.markdown.titles import preamble, without_clutter
from rulefold.model.delivery import Delivery
from rulefold.model.document import Block, Document
from rulefold.model.fields import Fields
from rulefold.model.keys import RULE_SPELLINGS
from rulefold.model.layout import rule_id_of
from rulefold.model.ref import RuleRef
from rulefold.model.rule import Rule
from rulefold.model.skill import Section

# An id names a file on every system, and stands in comma lists.
_NOT_IN_AN_ID = re.compile(r'[<>:"|?*,]|^\.')
_IMPACT_LINE = re.compile(r"(?im)^\*\*(?:impact|severity|影响)(?:\*\*)?[:：](?:\*\*)? *(?P<level>.+)")
# One dialect has no frontmatter, and writes each field as a heading with its value below.
_FIELD_HEADINGS = ("id", "severity", "impact", "title", "summary", "when_not")


def parse_rule(
    skill: str,
    text: str,
    path: str,
    at: Position,
    sections: Sequence[Section],
    examples: Examples,
    report: Report,
    defaults: Delivery = THROUGH_THE_SKILL,
    rule_id: str = "",
    override: Override | None = None,
) -> Rule:
    """The rule in the file at `path` of a skill. `sections` and `defaults` are that skill's.

    Without a `rule_id`, the file's name gives it.
    """
    if len(text.encode()) > limits.RULE_BYTES:
        raise failure("too-large", at, f"the rule passes the limit of {limits.RULE_BYTES:,} bytes")
    rule_id = _checked_id(rule_id or rule_id_of(path), at)

    written, body_text, body_at = split_frontmatter(text, at)
    fields = with_described_condition(with_usual_keys(written, RULE_SPELLINGS, report), path)
    title, document = _take_title(parse_document(body_text, path, body_at), fields.text("title"), examples)
    if override:
        fields = override.laid_over(fields)
        title = override.fields.text("title") or title
    body, roles = classify(document, examples)
    warn_of_unclosed_fences(body, report)
    warn_of_doubtful_paths(fields, report)
    warn_of_unusable_commands(fields, report)

    section = section_of(rule_id, subfolder_of(path), fields.text("section"), sections)
    return Rule(
        ref=RuleRef.of(skill, rule_id),
        title=title or _under_heading(document, "title") or _title_from_id(rule_id),
        impact=_impact_in_fields(fields) or _impact_in_body(body) or section.impact or Impact.MEDIUM,
        section=section.title,
        applies_when=fields.text("appliesWhen") or condition_in(body),
        requires_selected=_targets(skill, fields, "requiresSelected"),
        review_with=_targets(skill, fields, "reviewWith"),
        required_on_completion=fields.flag("requiredOnCompletion"),
        read_in_full=fields.flag("readInFull"),
        tags=fields.texts("tags"),
        delivery=parse_delivery(fields, defaults),
        paths=read_paths(fields),
        guards=parse_guards(fields),
        fields=fields,
        body=body,
        roles=roles,
        when_code=parse_code_patterns(fields, WHEN_CODE, report),
        violated_by=parse_code_patterns(fields, VIOLATED_BY, report),
        has_aliases=fields.has_aliases(),
    )


def _checked_id(rule_id: str, at: Position) -> str:
    if len(rule_id.encode()) > limits.ID_BYTES or _NOT_IN_AN_ID.search(rule_id):
        hint = f'Use at most {limits.ID_BYTES} bytes, and none of <>:"|?*,'
        raise failure("bad-id", at, f"`{rule_id}` cannot be a rule's id", hint)
    return rule_id


def _targets(skill: str, fields: Fields, key: str) -> tuple[RuleRef, ...]:
    return tuple(dict.fromkeys(RuleRef.written_in(skill, target) for target in fields.texts(key)))


def _take_title(document: Document, stated: str, examples: Examples) -> tuple[str, Document]:
    """The title and the body. Every page opens with the title, so a heading that is the title leaves the body."""
    index = 0 if stated else len(preamble(document))
    if index >= len(document.blocks) or not _is_the_title(document.blocks[index], document, stated, examples):
        return stated, document
    heading = document.blocks[index]
    return stated or without_clutter(heading.text), _without_block(document, heading)


def _is_the_title(block: Block, document: Document, stated: str, examples: Examples) -> bool:
    if block.kind != "heading" or block.nested:
        return False
    heading = without_clutter(block.text)
    if stated:
        return stated in (heading, one_line(block.text))
    if heading.lower() in _FIELD_HEADINGS or vocabulary(examples).label(block):
        return False
    if names_the_condition(heading, is_opening=False):
        return False
    links = [link for link in document.links if block.start <= link.line < block.end]
    return not any(link.destination in heading for link in links)  # a title cannot hold a link


def _without_block(document: Document, block: Block) -> Document:
    """The document with a block blanked out, so that every other line keeps its number."""
    return replace(
        document,
        lines=document.lines[: block.start] + ("",) * (block.end - block.start) + document.lines[block.end :],
        blocks=tuple(other for other in document.blocks if other is not block),
        links=tuple(link for link in document.links if not block.start <= link.line < block.end),
    )


def _title_from_id(rule_id: str) -> str:
    return re.sub("[-_]+", " ", rule_id).capitalize()


def _impact_in_fields(fields: Fields) -> Impact | None:
    written = fields.text("impact")
    if not written:
        return None
    impact = read_impact(written)
    if not impact:
        message = f"`{written}` is not an impact; use one of {', '.join(LEVELS)}"
        raise failure("unknown-impact", fields.position("impact"), message)
    return impact


def _impact_in_body(body: Document) -> Impact | None:
    """The impact from a line such as `**Impact: HIGH**`, or from under a heading."""
    for block in body.blocks:
        line = _IMPACT_LINE.search(block.text) if block.kind == "paragraph" else None
        if line:
            return read_impact(line["level"])
    return read_impact(_under_heading(body, "severity") or _under_heading(body, "impact"))


def _under_heading(document: Document, name: str) -> str:
    """The value of a field that is written as a heading."""
    for heading, value in pairwise(document.blocks):
        if heading.kind == "heading" and heading.text.lower() == name and value.kind == "paragraph":
            return one_line(value.text)
    return ""
