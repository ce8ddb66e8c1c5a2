"""The index: one line for each rule, with its condition unshortened.

A flat index is one file. A nested one has a top file that lists parts, and a file for each part. `nesting` decides
which of the two a skill gets.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from rulefold.base.diagnostics import Report
from rulefold.base.text import one_line, page_of
from rulefold.compiler.render.links import Linker
from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.model.catalog import Catalog, Entry, IndexPart, SkillRouting
from rulefold.model.ref import RuleRef
from rulefold.model.skill import Section, Skill

_INLINE_NOTE_CHARS = 300
_HOW_TO_OPEN = "Open and scan each section that fits, or might."


class _LineGroup(NamedTuple):
    """Lines of an index, under one heading."""

    lines: Sequence[str]
    heading: str = ""
    note: str = ""


def render_index(skill: Skill, catalog: Catalog, linker: Linker, hidden: Collection[RuleRef] = ()) -> dict[str, str]:
    """The files of a skill's index, by path. They have no line for the `hidden` rules."""
    routing = catalog.skills[skill.name]
    if not routing.parts:
        return {layout.INDEX: flat_index(skill, routing, catalog, linker, hidden)}

    lines_at_top = _rule_lines(routing.rules_at_top(), catalog, hidden)
    files = {layout.INDEX: top_index(skill, routing, routing.parts, lines_at_top)}
    for part in routing.all_parts():
        if part.parts:
            lines = [_HOW_TO_OPEN, *map(part_line, part.parts)]
        else:
            lines = _rule_lines(routing.rules_in(part), catalog, hidden)
        files[part.file] = page_of([f"# {routing.name}: {part.title}", "", *lines])
    return files


def indexes_without(build: Build, refs: Collection[RuleRef]) -> dict[str, bytes]:
    """The index files of these rules' skills, by their paths in the build, rendered without the rules.

    They are for agents that the rules are not meant for. The other rules keep their codes, and lose their arrows to
    these, so the skills of such arrows are among the files.
    """
    skills = {skill.name: skill for skill in build.skills}
    files = {}
    with_arrows = {entry.skill for entry in build.catalog if any(ref in refs for ref in entry.review_with)}
    for name in sorted({ref.skill for ref in refs} | with_arrows):
        # The build has reported broken links already.
        linker = Linker(skills, build.catalog.skills[name].handbook, Report())
        for path, page in render_index(skills[name], build.catalog, linker, hidden=refs).items():
            files[layout.in_skill(name, path)] = page.encode()
    return files


def flat_index(
    skill: Skill, routing: SkillRouting, catalog: Catalog, linker: Linker, hidden: Collection[RuleRef] = ()
) -> str:
    """An index that lists all of a skill's rules in one file."""
    entries: dict[str, list[Entry]] = {section.title: [] for section in skill.sections}
    for entry in routing.rules:
        entries[entry.section].append(entry)
    groups = []
    for section in skill.sections:
        lines = _rule_lines(entries[section.title], catalog, hidden)
        has_lost_its_rules = bool(entries[section.title]) and not lines
        if not has_lost_its_rules:
            groups.append(_LineGroup(lines, section.title, _short_note(skill, section, linker)))

    # A title may need its section to make sense. A condition stands alone, so the headings would only cost.
    if all(rule.applies_when for rule in skill.rules) and not any(group.note for group in groups):
        groups = [_LineGroup([line for group in groups for line in group.lines])]
    return _index_page(skill, routing, groups)


def top_index(skill: Skill, routing: SkillRouting, parts: Iterable[IndexPart], rule_lines: Sequence[str]) -> str:
    """The top file of a nested index: its parts, and the lines of the rules that are always selected."""
    part_lines = [part_line_at_top(part) for part in parts]
    groups = [_LineGroup(part_lines, "Sections", note=_HOW_TO_OPEN)]
    if rule_lines:
        groups.append(_LineGroup(rule_lines, "Always selected"))
    return _index_page(skill, routing, groups)


def index_line(entry: Entry, catalog: Catalog, hidden: Collection[RuleRef] = ()) -> str:
    """A rule's line, such as `- R12!* its-id: Its condition. → R4 T9`."""
    code = entry.code
    if entry.read_in_full:
        code += "!"
    if entry.required_on_completion:
        code += "*"
    line = f"- {code} {entry.id}: {entry.applies_when}"
    if targets := [catalog.rules[ref].code for ref in entry.review_with if ref not in hidden]:
        line += " → " + " ".join(targets)
    return line


def part_line(part: IndexPart) -> str:
    """A part's line in the file of the part above it, which is in the same folder."""
    return _line_leading_to(part, f"{part.codes}.md")


def part_line_at_top(part: IndexPart) -> str:
    return _line_leading_to(part, part.file)


def _line_leading_to(part: IndexPart, address: str) -> str:
    return f"- [{part.codes}]({address}) {part.title}: {part.condition}"


def _rule_lines(entries: Iterable[Entry], catalog: Catalog, hidden: Collection[RuleRef]) -> list[str]:
    return [index_line(entry, catalog, hidden) for entry in entries if not entry.disabled and entry.ref not in hidden]


def _index_page(skill: Skill, routing: SkillRouting, groups: Sequence[_LineGroup]) -> str:
    lines = [f"# {routing.title}", "", *_opening_lines(skill, routing)]
    for number, group in enumerate(groups):
        lines.append("")
        if group.heading or number > 0:
            lines.append(f"## {group.heading or 'Other'}")
        if group.note:
            lines.append(group.note)
        lines += group.lines
    return page_of([*lines, "", f"Digest: {routing.digest}"])


def _opening_lines(skill: Skill, routing: SkillRouting) -> Iterator[str]:
    if routing.scope:
        yield f"Scope: {routing.scope}"
    for companion in routing.companions:
        condition = f"when: {companion.applies_when}" if companion.applies_when else "required."
        yield f"Companion [{companion.skill}](../{companion.skill}/{layout.INDEX}), {condition}"
    if skill.background:
        yield f"Background outside the rules: [{layout.NOTES}]({layout.NOTES})"


def _short_note(skill: Skill, section: Section, linker: Linker) -> str:
    """A sentence under a section's heading often limits all its rules, so it is shown with them."""
    if not section.notes or [block.kind for block in section.notes.blocks] != ["paragraph"]:
        return ""
    note = one_line(" ".join(linker.lines(skill.name, section.notes, layout.INDEX)))
    return note if len(note) <= _INLINE_NOTE_CHARS else ""
