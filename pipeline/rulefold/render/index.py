"""The index: one line for each rule, with its condition unshortened. A large one lists sections instead."""

import re
from collections.abc import Collection, Iterator

from rulefold import layout
from rulefold.catalog import Catalog, Entry, IndexPart, SkillRouting
from rulefold.model import Section, Skill
from rulefold.render.links import Linker
from rulefold.render.pages import render
from rulefold.text import one_line

_INLINE_NOTE_CHARS = 300


def render_index(skill: Skill, catalog: Catalog, linker: Linker) -> Iterator[tuple[str, str]]:
    routing = catalog.skills[skill.name]
    if not routing.parts:
        yield layout.INDEX, flat_index(skill, catalog, linker)
        return
    lines = [part_line(part, f"{layout.INDEXES}/") for part in routing.parts]
    yield layout.INDEX, top_index(skill, routing, lines, [index_line(e, catalog) for e in routing.rules_at_top()])
    for part in routing.all_parts():
        lines = [part_line(child) for child in part.parts] or [index_line(e, catalog) for e in routing.rules_in(part)]
        yield part.file, render("index_part", skill=routing, part=part, lines=lines)


def flat_index(skill: Skill, catalog: Catalog, linker: Linker) -> str:
    routing = catalog.skills[skill.name]
    lines: dict[str, list[str]] = {section.title: [] for section in skill.sections}
    for entry in routing.rules:
        lines[entry.section].append(index_line(entry, catalog))
    notes = {section.title: _short_note(skill, section, linker) for section in skill.sections}
    if all(rule.applies_when for rule in skill.rules) and not any(notes.values()):
        # A title may need its section to make sense. A condition stands alone, so the headings would only cost.
        lines, notes = {"": [line for held in lines.values() for line in held]}, {"": ""}
    return render("index", skill=routing, sections=lines, notes=notes, has_notes=bool(skill.background))


def top_index(skill: Skill, routing: SkillRouting, parts: list[str], always: list[str]) -> str:
    sections = {"Sections": parts} | ({"Always selected": always} if always else {})
    notes = dict.fromkeys(sections, "") | {"Sections": "Open and scan each section that fits, or might."}
    return render("index", skill=routing, sections=sections, notes=notes, has_notes=bool(skill.background))


def index_line(entry: Entry, catalog: Catalog) -> str:
    marks = "!" * entry.read_in_full + "*" * entry.required_on_completion
    targets = " ".join(catalog.rules[ref].code for ref in entry.review_with)
    return f"- {entry.code}{marks} {entry.id}: {entry.applies_when}" + (f" → {targets}" if targets else "")


def part_line(part: IndexPart, folder: str = "") -> str:
    return f"- [{part.codes}]({folder}{part.codes}.md) {part.title}: {part.condition}"


def without_rules(index: bytes, codes: Collection[str]) -> bytes:
    """An index for agents that some of its rules are not meant for. The other rules keep their codes."""
    if not codes:
        return index
    return re.sub(rb"(?m)^- ([A-Z]+\d+)[!*]* .*\n", lambda line: line[0] * (line[1].decode() not in codes), index)


def _short_note(skill: Skill, section: Section, linker: Linker) -> str:
    """A sentence under a section's heading often limits all its rules, so it is shown with them."""
    if not section.notes or [block.kind for block in section.notes.blocks] != ["paragraph"]:
        return ""
    note = one_line(" ".join(linker.lines(skill.name, section.notes, layout.INDEX)))
    return note if len(note) <= _INLINE_NOTE_CHARS else ""
