"""`_sections.md`: the order, prefixes, default impact and description of a skill's sections."""

import re
from collections.abc import Iterator, Sequence

from rulefold.base.diagnostics import Report
from rulefold.base.impact import read_impact
from rulefold.base.text import one_line
from rulefold.markdown.blocks import parse_document
from rulefold.markdown.titles import without_number
from rulefold.model.document import Document
from rulefold.model.skill import Section

_PREFIXES = re.compile(r"\s*[(（]((?:`?[a-z0-9][a-z0-9_./-]*+`?(?:, *)?)++)[)）]")
_FIELD = re.compile(r"(?:- )?\*\*([^*:：]+)(?:[:：]\*\*|\*\*[:：]|[:：]([^*]+)\*\*)(.*)")
_FIELD_NAMES = {
    "impact": ("impact", "impact level", "priority", "影响", "影响等级", "影响级别", "影响程度", "영향도"),
    "prefix": ("prefix", "prefixes", "前缀"),
    "description": ("description", "applies when", "描述", "说明", "설명"),
}
_FIELD_BY_NAME = {name: field for field, names in _FIELD_NAMES.items() for name in names}


def parse_sections(document: Document, report: Report) -> Iterator[Section]:
    headings = [block for block in document.blocks if block.kind == "heading" and block.level == 2]
    ends = [heading.start for heading in headings[1:]] + [len(document.lines)]
    for heading, end in zip(headings, ends, strict=False):
        values, rest = _read_fields(document.lines[heading.end : end])
        title = without_number(one_line(heading.text))
        named = None if "prefix" in values else _PREFIXES.search(title)
        prefixes = re.findall(r"[\w./-]+", named[1] if named else values.get("prefix", ""))
        impact = read_impact(values.get("impact", ""))
        if "impact" in values and not impact:
            message = f"the section's impact `{values['impact']}` is not a known level; MEDIUM serves"
            report.warning("unknown-impact", document.position(heading.start), message)
        notes = re.sub(r"(?:\n|^)---+\s*\Z", "", "\n".join(rest))
        yield Section(
            title=title.replace(named[0], "") if named else title,
            prefixes=tuple(prefix.strip("-") for prefix in prefixes),
            impact=impact,
            description=values.get("description", ""),
            notes=parse_document(notes, document.path, document.position(heading.end)) if notes.strip() else None,
        )


def _read_fields(lines: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The `**Name:** value` lines, and all other lines in their places."""
    values: dict[str, str] = {}
    rest, current = [], None
    for line in lines:
        match = _FIELD.match(line)
        if match and (name := _FIELD_BY_NAME.get(match[1].strip().lower())) and name not in values:
            current, values[name] = name, one_line(f"{match[2] or ''} {match[3]}")
        elif current == "description" and line.strip() and not match and not line.startswith("---"):
            values[current] = one_line(f"{values[current]} {line}")
        else:
            current = None
        rest.append("" if current else line)
    return values, rest


def section_of(rule_id: str, subfolder: str, named: str, sections: Sequence[Section]) -> Section:
    """By the rule's `section` key, else the longest prefix of its id, else its subfolder."""
    if named:
        return next((s for s in sections if named == s.title or named in s.prefixes), Section(named))
    by_prefix = [
        (len(prefix), section)
        for section in sections
        for prefix in section.prefixes
        if f"{rule_id.lower()}-".startswith((f"{prefix}-", f"{prefix}_"))
    ]
    if by_prefix:
        return max(by_prefix, key=lambda found: found[0])[1]
    return next((s for s in sections if {subfolder, f"{subfolder}/"} & {*s.prefixes}), Section(subfolder))
