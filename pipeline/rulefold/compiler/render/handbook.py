"""The handbook: all of a skill on one page, in a form that `split` reads back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from rulefold.base.diagnostics import Diagnostic, Report
from rulefold.base.memo import remembered
from rulefold.base.text import page_of
from rulefold.compiler.parse.code_patterns import VIOLATED_BY, WHEN_CODE
from rulefold.compiler.render.links import Linker
from rulefold.compiler.split.generated import (
    GENERATOR,
    HEADING_LEVEL_KEY,
    RULE_LEVEL,
    UNNAMED_SECTION,
    USUAL_HEADING_LEVEL,
)
from rulefold.markdown.embedding import embedded, top_heading_level
from rulefold.markdown.frontmatter import dump_fields
from rulefold.markdown.lossless import check_page
from rulefold.model.document import Document
from rulefold.model.keys import DELIVERY_KEYS
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill

_KEYS_ON_ONE_LINE = ("tags", "requiresSelected", "reviewWith")
_KEYS_SHOWN_BY_HEADINGS = ("title", "section")


class _CheckedText(NamedTuple):
    """One rule's text for the handbook, and an error for each block that it lacks."""

    text: str
    losses: tuple[Diagnostic, ...]


def render_handbook(skill: Skill, linker: Linker, report: Report) -> str:
    """A skill's handbook. Any source block that did not reach it is reported."""
    name = linker.handbook_name
    rules_by_section: dict[str, list[Rule]] = {section.title: [] for section in skill.sections}
    rule_texts: dict[Rule, str] = {}
    for rule in skill.rules:
        rules_by_section[rule.section].append(rule)
        lines = linker.lines(skill.name, rule.body, name)
        aliases = dump_fields(rule.fields.values) if rule.has_aliases else None
        depends_on = (rule.fingerprint, lines if rule.body.links else None, aliases, name)
        rule_texts[rule], losses = remembered(_CheckedText, depends_on, _rule_in_handbook, rule, lines, name)
        report.extend(losses)

    def embed(document: Document, top_level: int) -> str:
        return embedded(document, linker.lines(skill.name, document, name), top_level) + "\n"

    parts = [f"---\n{dump_fields(_skill_fields(skill))}---\n", f"# {skill.title}\n"]
    if skill.introduction:
        parts.append(embed(skill.introduction, top_level=2))
    for section in skill.sections:
        parts.append(f"## {section.title or UNNAMED_SECTION}\n")
        if section.description:
            parts.append(f"**Description:** {section.description}\n")
        if section.notes:
            parts.append(embed(section.notes, top_level=4))
        parts += [rule_texts[rule] for rule in rules_by_section[section.title]]
    if skill.closing:
        parts.append(embed(skill.closing, top_level=2))
    page = page_of(parts)

    position = 0
    for source in _in_page_order(skill, rules_by_section):
        if isinstance(source, Document):
            position = check_page(source, source.blocks, page, name, report, position)
            continue
        # A rule's text was checked against its blocks when it was made, so finding that text is enough.
        start = page.find(rule_texts[source], position)
        if start >= 0:
            position = start + len(rule_texts[source])
        else:
            position = check_page(source.body, source.body.blocks, page, name, report, position)
    return page


def _in_page_order(skill: Skill, rules_by_section: Mapping[str, Sequence[Rule]]) -> Iterator[Document | Rule]:
    if skill.introduction:
        yield skill.introduction
    for section in skill.sections:
        if section.notes:
            yield section.notes
        yield from rules_by_section[section.title]
    if skill.closing:
        yield skill.closing


def _skill_fields(skill: Skill) -> dict[str, Any]:
    """The handbook's frontmatter: what `split` needs to write the skill's metadata again."""
    values = {
        "generator": GENERATOR,
        "description": skill.description,
        "scope": skill.scope,
        **{key: value for key, value in skill.metadata.values.items() if key in (*DELIVERY_KEYS, "retired")},
        "companions": msgspec.to_builtins(list(skill.companions)),
    }
    return {key: value for key, value in values.items() if value or value is False}


def _rule_in_handbook(rule: Rule, lines: Sequence[str], handbook_name: str) -> _CheckedText:
    body = embedded(rule.body, lines, RULE_LEVEL + 1)
    fields = dump_fields(_rule_fields(rule))
    text = page_of([f'### {rule.title} <a id="{rule.id}"></a>', "", "```yaml rule", f"{fields}```", "", body])
    report = Report()
    check_page(rule.body, rule.body.blocks, text, handbook_name, report)
    return _CheckedText(text, report.diagnostics)


def _rule_fields(rule: Rule) -> dict[str, Any]:
    """The rule's frontmatter, less what its place in the handbook says, and less its patterns on code."""
    values = {key: value for key, value in rule.fields.values.items() if key not in _KEYS_SHOWN_BY_HEADINGS}
    for key, patterns in ((WHEN_CODE, rule.when_code), (VIOLATED_BY, rule.violated_by)):
        if patterns:
            del values[key]
    values["impact"] = str(rule.impact)
    for key in _KEYS_ON_ONE_LINE:
        if isinstance(values.get(key), list):
            values[key] = ", ".join(str(item) for item in values[key] if item)
    level = top_heading_level(rule.body)
    if level not in (None, USUAL_HEADING_LEVEL):
        values[HEADING_LEVEL_KEY] = level
    return values
