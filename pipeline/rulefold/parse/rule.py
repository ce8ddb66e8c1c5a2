"""One rule file."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from rulefold import limits
from rulefold.diagnostics import Position, Report, failure
from rulefold.impact import LEVELS, Impact, read_impact
from rulefold.model import Delivery, Document, Fields, Rule, Section
from rulefold.parse import delivery
from rulefold.parse.examples import classify
from rulefold.parse.frontmatter import flag_field, list_field, split_frontmatter, text_field, with_usual_keys
from rulefold.parse.guards import parse_guards
from rulefold.parse.labels import vocabulary
from rulefold.parse.markdown import parse_document, warn_of_unclosed_fences
from rulefold.parse.sections import section_of
from rulefold.settings import Examples
from rulefold.text import one_line

_KEYS = (
    *("title", "impact", "impactDescription", "tags", "section", "description", "appliesWhen"),
    *("requiresSelected", "reviewWith", "requiredOnCompletion"),
    *("readInFull", "guard", "retired", "lintIgnore", "importedFrom"),
)
SPELLINGS = {key: key for key in _KEYS} | delivery.SPELLINGS
_ORDER_NUMBER = re.compile(r"^(?:\d{1,3}[-_. ]+)+(?=.)")
_IMPACT_LINE = re.compile(r"(?im)^\*\*(?:impact|severity|影响)(?:\*\*)?[:：](?:\*\*)? *(.+)")
_FIELD_HEADINGS = ("id", "severity", "impact", "title", "summary", "when_not")


def rule_id_of(path: str) -> str:
    return _ORDER_NUMBER.sub("", posixpath.splitext(posixpath.basename(path))[0])


def parse_rule(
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
    fields = with_usual_keys(written, SPELLINGS, report)
    document = parse_document(body_text, path, body_at)
    title, document = _take_title(document, text_field(fields, "title"), examples)
    title = title or _under_heading(document, "title") or re.sub("[-_]+", " ", rule_id).capitalize()
    body, roles = classify(document, examples)
    warn_of_unclosed_fences(body, report)

    subfolder = "/".join(path.split("/")[1:-1])
    section = section_of(rule_id, subfolder, text_field(fields, "section"), sections)
    return Rule(
        id=rule_id,
        title=title,
        impact=_impact(fields, body) or section.impact or Impact.MEDIUM,
        section=section.title,
        applies_when=text_field(fields, "appliesWhen"),
        requires_selected=list_field(fields, "requiresSelected"),
        review_with=list_field(fields, "reviewWith"),
        required_on_completion=flag_field(fields, "requiredOnCompletion"),
        read_in_full=flag_field(fields, "readInFull"),
        tags=list_field(fields, "tags"),
        paths=list_field(fields, "paths"),
        delivery=delivery.parse_delivery(fields, defaults),
        guards=parse_guards(fields),
        fields=fields,
        body=body,
        roles=roles,
    )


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
    if written := text_field(fields, "impact"):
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
