"""The opt-in handbook: everything, in a form that `split` reads back."""

from collections.abc import Sequence
from typing import Any

import msgspec

from rulefold.base.diagnostics import Diagnostic, Report
from rulefold.base.memo import remembered
from rulefold.compiler.render.links import Linker
from rulefold.compiler.split.shape import GENERATOR, HEADING_LEVEL_KEY, UNNAMED_SECTION, USUAL_HEADING_LEVEL
from rulefold.markdown.embedding import embedded, top_heading_level
from rulefold.markdown.frontmatter import dump_fields
from rulefold.markdown.lossless import check_page
from rulefold.markdown.templates import render
from rulefold.model.document import Document
from rulefold.model.keys import DELIVERY_KEYS
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill


def render_handbook(skill: Skill, linker: Linker, report: Report) -> str:
    def embed(document: Document | None, level: int) -> str:
        return embedded(document, linker.lines(skill.name, document, linker.handbook_name), level) if document else ""

    rules: dict[str, list[Rule]] = {section.title: [] for section in skill.sections}
    for rule in skill.rules:
        rules[rule.section].append(rule)
    parts: dict[Rule, str] = {}
    for rule in skill.rules:
        lines = linker.lines(skill.name, rule.body, linker.handbook_name)
        parts[rule], lost = remembered((rule, lines), _rule_part, rule, lines, linker.handbook_name)
        report.extend(lost)
    about = {
        "generator": GENERATOR,
        "description": skill.description,
        "scope": skill.scope,
        **{key: value for key, value in skill.metadata.values.items() if key in (*DELIVERY_KEYS, "retired")},
        "companions": msgspec.to_builtins(list(skill.companions)),
    }
    page = render(
        __package__,
        "handbook",
        skill=skill,
        header=dump_fields({key: value for key, value in about.items() if value or value is False}),
        rules=rules,
        unnamed=UNNAMED_SECTION,
        embed=embed,
        part=parts.__getitem__,
    )

    # Each rule's part was checked against its blocks; here the parts, and the text between them, are looked for.
    in_order: list[Document | Rule | None] = [skill.introduction]
    for section in skill.sections:
        in_order += [section.notes, *rules[section.title]]
    position = 0
    for item in filter(None, [*in_order, skill.closing]):
        if isinstance(item, Document):
            position = check_page(item, item.blocks, page, linker.handbook_name, report, position)
        elif (found := page.find(parts[item], position)) >= 0:
            position = found + len(parts[item])
        else:
            position = check_page(item.body, item.body.blocks, page, linker.handbook_name, report, position)
    return page


def _rule_part(rule: Rule, lines: Sequence[str], name: str) -> tuple[str, tuple[Diagnostic, ...]]:
    part = render(
        __package__, "handbook_rule", rule=rule, fields=dump_fields(_fields(rule)), body=embedded(rule.body, lines, 4)
    )
    check_page(rule.body, rule.body.blocks, part, name, report := Report())
    return part, report.diagnostics


def _fields(rule: Rule) -> dict[str, Any]:
    """The rule's frontmatter, less what its place in the handbook says."""
    values = {**rule.fields.values, "impact": str(rule.impact)}
    for key in ("tags", "requiresSelected", "reviewWith"):
        if isinstance(values.get(key), list):
            values[key] = ", ".join(map(str, filter(None, values[key])))
    if (level := top_heading_level(rule.body)) not in (None, USUAL_HEADING_LEVEL):
        values[HEADING_LEVEL_KEY] = level
    return {key: value for key, value in values.items() if key not in ("title", "section")}
