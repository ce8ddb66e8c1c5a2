"""`_sections.md`: the order, prefixes, default impact and description of a skill's sections."""

import re
from collections.abc import Iterator, Sequence

from rulefold.base.diagnostics import Report
from rulefold.base.impact import read_impact
from rulefold.base.text import one_line
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.titles import without_number
from rulefold.model.document import Block, Document
from rulefold.model.rule import Rule
from rulefold.model.skill import Section

_SECTION_LEVEL = 2
# As in "## 1. Handles (io, `net-`)".
_PREFIXES_IN_TITLE = re.compile(r"\s*[(（](?P<prefixes>(?:`?[a-z0-9][a-z0-9_./-]*+`?(?:, *)?)++)[)）]")
_PREFIX = re.compile(r"[\w./-]+")
_FIELD = re.compile(
    r"""
    (?:-\ )? \*\* (?P<name>[^*:：]+)
    (?: [:：]\*\*                               # **Name:** value
      | \*\*[:：]                               # **Name**: value
      | [:：] (?P<bold_value>[^*]+) \*\*        # **Name: value**
    )
    (?P<value>.*)
    """,
    re.VERBOSE,
)
_FIELD_NAMES = {
    "impact": ("impact", "impact level", "priority", "影响", "影响等级", "影响级别", "影响程度", "영향도"),
    "prefix": ("prefix", "prefixes", "前缀"),
    "description": ("description", "applies when", "描述", "说明", "설명"),
}
_FIELD_BY_NAME = {name: field for field, names in _FIELD_NAMES.items() for name in names}
_CLOSING_RULE = re.compile(r"(?:\n|^)---+\s*\Z")


def parse_sections(document: Document, report: Report) -> Iterator[Section]:
    """One section for each `##` heading."""
    headings = [block for block in document.blocks if block.kind == "heading" and block.level == _SECTION_LEVEL]
    ends = [*(heading.start for heading in headings[1:]), len(document.lines)]
    for heading, end in zip(headings, ends, strict=False):
        yield _section(document, heading, end, report)


def section_of(rule_id: str, subfolder: str, named: str, sections: Sequence[Section]) -> Section:
    """A rule's section: the one that its `section` key names, else by the longest prefix of its id, else its folder."""
    if named:
        for section in sections:
            if named == section.title or named in section.prefixes:
                return section
        return Section(named)

    if by_prefix := _with_longest_prefix(rule_id, sections):
        return by_prefix
    for section in sections:
        if subfolder in section.prefixes or f"{subfolder}/" in section.prefixes:
            return section
    return Section(subfolder)


def in_section_order(listed: Sequence[Section], rules: Sequence[Rule]) -> tuple[tuple[Section, ...], tuple[Rule, ...]]:
    """The sections that hold rules, and the rules sorted by them.

    Those in `_sections.md` come first, and the section without a name comes last.
    """
    used = dict.fromkeys(rule.section for rule in rules)
    sections = {section.title: section for section in listed if section.title in used}
    for title in used:
        if title:
            sections.setdefault(title, Section(title))
    if "" in used:
        sections.setdefault("", Section(""))
    rank = {title: index for index, title in enumerate(sections)}
    return tuple(sections.values()), tuple(sorted(rules, key=lambda rule: rank[rule.section]))


def _section(document: Document, heading: Block, end: int, report: Report) -> Section:
    values, other_lines = _read_fields(document.lines[heading.end : end])

    title = without_number(one_line(heading.text))
    prefixes = values.get("prefix", "")
    in_title = _PREFIXES_IN_TITLE.search(title)
    if in_title and "prefix" not in values:
        title, prefixes = title.replace(in_title[0], ""), in_title["prefixes"]

    impact = read_impact(values.get("impact", ""))
    if "impact" in values and not impact:
        message = f"the section's impact `{values['impact']}` is not a known level; MEDIUM serves"
        report.warning("unknown-impact", document.position(heading.start), message)

    notes = _CLOSING_RULE.sub("", "\n".join(other_lines))
    return Section(
        title=title,
        prefixes=tuple(prefix.strip("-") for prefix in _PREFIX.findall(prefixes)),
        impact=impact,
        description=values.get("description", ""),
        notes=parse_document(notes, document.path, document.position(heading.end)) if notes.strip() else None,
    )


def _read_fields(lines: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The values of the `**Name:** value` lines, and all the lines with those blanked out."""
    values: dict[str, str] = {}
    other_lines: list[str] = []
    current = None  # the field that the line belongs to
    for line in lines:
        match = _FIELD.match(line)
        name = _FIELD_BY_NAME.get(match["name"].strip().lower()) if match else None
        is_plain_text = not match and bool(line.strip()) and not line.startswith("---")
        if match and name and name not in values:
            current = name
            values[name] = one_line(f"{match['bold_value'] or ''} {match['value']}")
        elif current == "description" and is_plain_text:
            values[current] = one_line(f"{values[current]} {line}")
        else:
            current = None
        other_lines.append("" if current else line)
    return values, other_lines


def _with_longest_prefix(rule_id: str, sections: Sequence[Section]) -> Section | None:
    """The section whose prefix covers most of the id. A prefix must end where a word of the id does."""
    words = f"{rule_id.lower()}-"
    best, best_length = None, -1
    for section in sections:
        for prefix in section.prefixes:
            if len(prefix) > best_length and words.startswith((f"{prefix}-", f"{prefix}_")):
                best, best_length = section, len(prefix)
    return best
