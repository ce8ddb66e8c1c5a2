"""One rule file."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rulefold.base import limits
from rulefold.base.diagnostics import Position, Report, failure
from rulefold.base.impact import LEVELS, Impact, read_impact
from rulefold.base.settings import Examples
from rulefold.base.text import one_line
from rulefold.compiler.parse import delivery
from rulefold.compiler.parse.guards import parse_guards
from rulefold.compiler.parse.sections import section_of
from rulefold.markdown.blocks import parse_document, warn_of_unclosed_fences
from rulefold.markdown.examples import classify
from rulefold.markdown.frontmatter import split_frontmatter, with_usual_keys
from rulefold.markdown.labels import vocabulary
from rulefold.model.delivery import Delivery
from rulefold.model.document import Document
from rulefold.model.fields import Fields
from rulefold.model.keys import RULE_SPELLINGS
from rulefold.model.layout import rule_id_of
from rulefold.model.ref import RuleRef
from rulefold.model.rule import Rule
from rulefold.model.skill import Section

_IMPACT_LINE = re.compile(r"(?im)^\*\*(?:impact|severity|影响)(?:\*\*)?[:：](?:\*\*)? *(.+)")
_FIELD_HEADINGS = ("id", "severity", "impact", "title", "summary", "when_not")


def parse_rule(
    skill: str,
    text: str,
    path: str,
    at: Position,
    sections: Sequence[Section],
    examples: Examples,
    report: Report,
    defaults: Delivery = delivery.THROUGH_THE_SKILL,
) -> Rule:
    rule_id = rule_id_of(path)
    if len(text.encode()) > limits.RULE_BYTES:
        raise failure("too-large", at, f"the rule passes the limit of {limits.RULE_BYTES:,} bytes")
    if len(rule_id.encode()) > limits.ID_BYTES or re.search(r'[<>:"|?*,]|^\.', rule_id):
        hint = f'Use at most {limits.ID_BYTES} bytes, and none of <>:"|?*,'
        raise failure("bad-id", at, f"`{rule_id}` cannot be a rule's id", hint)

    written, body_text, body_at = split_frontmatter(text, at)
    fields = with_usual_keys(written, RULE_SPELLINGS, report)
    document = parse_document(body_text, path, body_at)
    title, document = _take_title(document, fields.text("title"), examples)
    title = title or _under_heading(document, "title") or re.sub("[-_]+", " ", rule_id).capitalize()
    body, roles = classify(document, examples)
    warn_of_unclosed_fences(body, report)

    subfolder = "/".join(path.split("/")[1:-1])
    section = section_of(rule_id, subfolder, fields.text("section"), sections)
    return Rule(
        ref=RuleRef.of(skill, rule_id),
        title=title,
        impact=_impact(fields, body) or section.impact or Impact.MEDIUM,
        section=section.title,
        applies_when=fields.text("appliesWhen"),
        requires_selected=_targets(skill, fields, "requiresSelected"),
        review_with=_targets(skill, fields, "reviewWith"),
        required_on_completion=fields.flag("requiredOnCompletion"),
        read_in_full=fields.flag("readInFull"),
        tags=fields.texts("tags"),
        paths=fields.texts("paths"),
        delivery=delivery.parse_delivery(fields, defaults),
        guards=parse_guards(fields),
        fields=fields,
        body=body,
        roles=roles,
    )


def _targets(skill: str, fields: Fields, key: str) -> tuple[RuleRef, ...]:
    return tuple(dict.fromkeys(RuleRef.written_in(skill, target) for target in fields.texts(key)))


def _take_title(document: Document, title: str, examples: Examples) -> tuple[str, Document]:
    """Every page opens with the title, so an opening heading that is the title leaves the body."""
    first = document.blocks[0] if document.blocks else None
    if not first or first.kind != "heading" or first.nested:
        return title, document
    heading = one_line(first.text)
    names_a_part = heading.lower() in _FIELD_HEADINGS or vocabulary(examples).label(first)
    has_link = any(link.line < first.end for link in document.links)
    if heading != title and (title or names_a_part or has_link):
        return title, document
    lines = ("",) * first.end + document.lines[first.end :]
    links = tuple(link for link in document.links if link.line >= first.end)
    return heading, replace(document, lines=lines, blocks=document.blocks[1:], links=links)


def _impact(fields: Fields, body: Document) -> Impact | None:
    if written := fields.text("impact"):
        if impact := read_impact(written):
            return impact
        message = f"`{written}` is not an impact; use one of {', '.join(LEVELS)}"
        raise failure("unknown-impact", fields.position("impact"), message)
    lines = (_IMPACT_LINE.search(block.text) for block in body.blocks if block.kind == "paragraph")
    stated = next((line[1] for line in lines if line), "")
    return read_impact(stated or _under_heading(body, "severity") or _under_heading(body, "impact"))


def _under_heading(document: Document, name: str) -> str:
    """The value in the dialect that writes fields as headings."""
    for heading, value in zip(document.blocks, document.blocks[1:], strict=False):
        if heading.kind == "heading" and heading.text.lower() == name and value.kind == "paragraph":
            return one_line(value.text)
    return ""
