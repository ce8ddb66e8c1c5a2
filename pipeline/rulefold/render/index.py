"""The index: one line for each rule, with its condition unshortened."""

from collections.abc import Iterator

from rulefold import layout
from rulefold.catalog import Catalog, Entry
from rulefold.model import Section, Skill
from rulefold.render.links import Linker
from rulefold.render.pages import render
from rulefold.settings import Settings
from rulefold.text import one_line

_INLINE_NOTE_CHARS = 300


def render_index(skill: Skill, catalog: Catalog, linker: Linker, settings: Settings) -> Iterator[tuple[str, str]]:
    routing = catalog.skills[skill.name]
    lines: dict[str, list[str]] = {section.title: [] for section in skill.sections}
    for entry in routing.rules:
        lines[entry.section].append(index_line(entry, catalog))
    notes = {section.title: _short_note(skill, section, linker) for section in skill.sections}
    if all(rule.applies_when for rule in skill.rules) and not any(notes.values()):
        # A title may need its section to make sense. A condition stands alone, so the headings would only cost.
        lines, notes = {"": [line for held in lines.values() for line in held]}, {"": ""}
    yield layout.INDEX, render("index", skill=routing, sections=lines, notes=notes, has_notes=bool(skill.background))


def index_line(entry: Entry, catalog: Catalog) -> str:
    marks = "!" * entry.read_in_full + "*" * entry.required_on_completion
    targets = " ".join(catalog.rules[ref].code for ref in entry.review_with)
    return f"- {entry.code}{marks} {entry.id}: {entry.applies_when}" + (f" → {targets}" if targets else "")


def _short_note(skill: Skill, section: Section, linker: Linker) -> str:
    """A sentence under a section's heading often limits all its rules, so it is shown with them."""
    if not section.notes or [block.kind for block in section.notes.blocks] != ["paragraph"]:
        return ""
    note = one_line(" ".join(linker.lines(skill.name, section.notes, layout.INDEX)))
    return note if len(note) <= _INLINE_NOTE_CHARS else ""
