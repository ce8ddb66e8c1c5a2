"""The opt-in handbook: everything, in a form that `split` reads back."""

from typing import Any

import msgspec

from rulefold.check.lossless import check_page
from rulefold.diagnostics import Report
from rulefold.model import Document, Rule, Skill
from rulefold.parse import delivery
from rulefold.parse.frontmatter import dump_fields
from rulefold.render.bodies import embedded, top_heading_level
from rulefold.render.links import Linker
from rulefold.render.pages import render
from rulefold.split.shape import GENERATOR, HEADING_LEVEL_KEY, UNNAMED_SECTION, USUAL_HEADING_LEVEL


def render_handbook(skill: Skill, linker: Linker, report: Report) -> str:
    def embed(document: Document | None, level: int) -> str:
        return embedded(document, linker.lines(skill.name, document, linker.handbook_name), level) if document else ""

    rules: dict[str, list[Rule]] = {section.title: [] for section in skill.sections}
    for rule in skill.rules:
        rules[rule.section].append(rule)
    about = {
        "generator": GENERATOR,
        "description": skill.description,
        "scope": skill.scope,
        **{key: value for key, value in skill.metadata.values.items() if key in (*delivery.KEYS, "retired")},
        "companions": msgspec.to_builtins(list(skill.companions)),
    }
    page = render(
        "handbook",
        skill=skill,
        header=dump_fields({key: value for key, value in about.items() if value or value is False}),
        rules=rules,
        unnamed=UNNAMED_SECTION,
        embed=embed,
        fields=lambda rule: dump_fields(_fields(rule)),
    )

    in_order = [skill.introduction]
    for section in skill.sections:
        in_order += [section.notes, *(rule.body for rule in rules[section.title])]
    position = 0
    for document in filter(None, [*in_order, skill.closing]):
        position = check_page(document, document.blocks, page, linker.handbook_name, report, position)
    return page


def _fields(rule: Rule) -> dict[str, Any]:
    """The rule's frontmatter, less what its place in the handbook says."""
    values = {**rule.fields.values, "impact": str(rule.impact)}
    for key in ("tags", "requiresSelected", "reviewWith"):
        if isinstance(values.get(key), list):
            values[key] = ", ".join(map(str, filter(None, values[key])))
    if (level := top_heading_level(rule.body)) not in (None, USUAL_HEADING_LEVEL):
        values[HEADING_LEVEL_KEY] = level
    return {key: value for key, value in values.items() if key not in ("title", "section")}
