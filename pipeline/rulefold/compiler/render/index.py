"""The index: one line for each rule, with its condition unshortened. A large one lists sections instead."""

from collections.abc import Collection, Iterator

from rulefold.base.diagnostics import Report
from rulefold.base.text import one_line
from rulefold.compiler.render.links import Linker
from rulefold.markdown.templates import render
from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.model.catalog import Catalog, Entry, IndexPart, SkillRouting
from rulefold.model.ref import RuleRef
from rulefold.model.skill import Section, Skill

_INLINE_NOTE_CHARS = 300


def render_index(
    skill: Skill, catalog: Catalog, linker: Linker, hidden: Collection[RuleRef] = ()
) -> Iterator[tuple[str, str]]:
    routing = catalog.skills[skill.name]
    if not routing.parts:
        yield layout.INDEX, flat_index(skill, catalog, linker, hidden)
        return
    lines = [part_line(part, f"{layout.INDEXES}/") for part in routing.parts]
    yield (
        layout.INDEX,
        top_index(
            skill, routing, lines, [index_line(e, catalog) for e in routing.rules_at_top() if e.ref not in hidden]
        ),
    )
    for part in routing.all_parts():
        lines = [part_line(child) for child in part.parts] or [
            index_line(e, catalog) for e in routing.rules_in(part) if e.ref not in hidden
        ]
        yield part.file, render(__package__, "index_part", skill=routing, part=part, lines=lines)


def flat_index(skill: Skill, catalog: Catalog, linker: Linker, hidden: Collection[RuleRef] = ()) -> str:
    routing = catalog.skills[skill.name]
    lines: dict[str, list[str]] = {section.title: [] for section in skill.sections}
    for entry in routing.rules:
        if entry.ref not in hidden:
            lines[entry.section].append(index_line(entry, catalog))
    notes = {section.title: _short_note(skill, section, linker) for section in skill.sections}
    if all(rule.applies_when for rule in skill.rules) and not any(notes.values()):
        # A title may need its section to make sense. A condition stands alone, so the headings would only cost.
        lines, notes = {"": [line for held in lines.values() for line in held]}, {"": ""}
    return render(__package__, "index", skill=routing, sections=lines, notes=notes, has_notes=bool(skill.background))


def top_index(skill: Skill, routing: SkillRouting, parts: list[str], always: list[str]) -> str:
    sections = {"Sections": parts} | ({"Always selected": always} if always else {})
    notes = dict.fromkeys(sections, "") | {"Sections": "Open and scan each section that fits, or might."}
    return render(__package__, "index", skill=routing, sections=sections, notes=notes, has_notes=bool(skill.background))


def index_line(entry: Entry, catalog: Catalog) -> str:
    marks = "!" * entry.read_in_full + "*" * entry.required_on_completion
    targets = " ".join(catalog.rules[ref].code for ref in entry.review_with)
    return f"- {entry.code}{marks} {entry.id}: {entry.applies_when}" + (f" → {targets}" if targets else "")


def part_line(part: IndexPart, folder: str = "") -> str:
    return f"- [{part.codes}]({folder}{part.codes}.md) {part.title}: {part.condition}"


def indexes_without(build: Build, refs: Collection[RuleRef]) -> dict[str, bytes]:
    """The index files of these rules' skills, by their paths in the build, rendered without the rules.

    They are for agents that the rules are not meant for. The other rules keep their codes.
    """
    if not refs:
        return {}
    skills = {skill.name: skill for skill in build.skills}
    files = {}
    for name in sorted({ref.skill for ref in refs}):
        # The build has reported broken links already.
        linker = Linker(skills, build.catalog.skills[name].handbook, Report())
        for path, page in render_index(skills[name], build.catalog, linker, refs):
            files[layout.in_skill(name, path)] = page.encode()
    return files


def _short_note(skill: Skill, section: Section, linker: Linker) -> str:
    """A sentence under a section's heading often limits all its rules, so it is shown with them."""
    if not section.notes or [block.kind for block in section.notes.blocks] != ["paragraph"]:
        return ""
    note = one_line(" ".join(linker.lines(skill.name, section.notes, layout.INDEX)))
    return note if len(note) <= _INLINE_NOTE_CHARS else ""
