"""The index as a command prints it: for each rule a code, and its condition or only its name."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from rulefold.base.diagnostics import failure
from rulefold.base.globs import matches
from rulefold.base.text import page_of, slug
from rulefold.model.catalog import Entry, IndexPart, SkillRouting
from rulefold.model.graph import RuleGraph
from rulefold.selection.library import ARGUMENTS, Library, short_digest

_HOW_TO_SCAN = "Scan to the end. Select each rule that fits your change, or might. Rescan if the scope grows."
_HOW_TO_SCAN_NAMES = (
    "Scan to the end. Select each rule that fits your change; name each that might under `maybe`, to see its "
    "condition. Rescan if the scope grows."
)
_NO_SECTION = "Other"
_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True)
class Listing:
    """What the index shows of one skill, or of one section of a large skill."""

    skill: SkillRouting
    rules: list[Entry]
    sections: list[IndexPart]
    """Those that the agent can open next."""
    left_out: int
    """How many rules are not shown, because their `paths` match none of the files."""

    def rules_with_headings(self) -> Iterator[tuple[str, Entry]]:
        """Each rule, with the heading to print above it. Most have none.

        A condition stands alone. A rule that is listed by its title may need its section to make sense.
        """
        current_section = None
        for position, entry in enumerate(self.rules):
            heading = ""
            if entry.applies_when == entry.title and entry.section != current_section:
                current_section = entry.section
                if entry.section or position > 0:
                    heading = entry.section or _NO_SECTION
            yield heading, entry


def listings(
    library: Library, skills: Sequence[str], files: Sequence[str] = (), sections: Sequence[str] = ()
) -> list[Listing]:
    """The index of the named skills and then of their required companions. Naming none means all that are offered.

    `files` are paths from the project's root. With `sections`, only those parts of nested indexes are listed.
    """
    active = _active_skills(library, skills)
    if sections:
        return _section_listings(active, sections, files)
    return [_listing(skill, skill.rules_at_top(), skill.parts, files) for skill in active]


def index_text(found: Sequence[Listing], command: str = "rulefold ", brief: bool = False) -> str:
    """The index as an agent reads it. `command` comes before the name of each next step; an MCP tool has none."""
    shown = {listing.skill.name: listing.skill for listing in found}
    lines = [_HOW_TO_SCAN_NAMES if brief else _HOW_TO_SCAN]
    for listing in found:
        lines += ["", *_listing_lines(listing, shown, command, brief)]
    lines.append("")

    digests = ",".join(short_digest(skill) if brief else skill.digest for skill in shown.values())
    if not shown:
        lines.append("No rules are on offer.")
    elif brief:
        lines.append(f"Then: {command}pack CODE… --maybe CODE,CODE --digest {digests}")
        lines.append(f"After the change: {command}review")
    else:
        lines.append(f"Then: {command}pack CODE… --digest {digests}")
    return page_of(lines)


def _listing_lines(listing: Listing, shown_skills: Container[str], command: str, brief: bool) -> Iterator[str]:
    skill = listing.skill
    flag = " --brief" if brief else ""
    yield f"# {skill.name}"
    if skill.scope:
        yield skill.scope
    for companion in skill.companions:
        if companion.skill not in shown_skills:
            ending = f" when: {companion.applies_when}" if companion.applies_when else "."
            yield f"Also run `{command}index {companion.skill}{flag}`{ending}"

    if listing.sections:
        yield f"Open each section that fits, or might, with `{command}index {skill.name}{flag} --section CODES`:"
        yield from (f"{part.codes} {part.title}: {part.condition}" for part in listing.sections)
    for heading, entry in listing.rules_with_headings():
        if heading:
            yield f"## {heading}"
        yield f"{entry.code} {name_of(entry) if brief else entry.applies_when}"
    if listing.left_out:
        yield f"({listing.left_out} left out: their paths do not match.)"


def name_of(entry: Entry) -> str:
    """What a brief index calls a rule: its id, and its title too where the id says little, as `sec-014` does."""
    if len(_WORD.findall(entry.id)) > 1 or slug(entry.title) == entry.id.lower():
        return entry.id
    return f"{entry.id} {entry.title}"


def _active_skills(library: Library, names: Sequence[str]) -> list[SkillRouting]:
    catalog = library.catalog
    named = [library.skill(name).name for name in names] or catalog.offered_skills()
    with_companions = RuleGraph(catalog).select(skills=named).skills
    return [catalog.skills[name] for name in dict.fromkeys([*named, *with_companions])]


def _section_listings(skills: Sequence[SkillRouting], sections: Sequence[str], files: Sequence[str]) -> list[Listing]:
    by_codes = {part.codes: (skill, part) for skill in skills for part in skill.all_parts()}
    found: dict[str, Listing] = {}
    for section in sections:
        codes = section.upper()
        if codes not in by_codes:
            hint = "Use the codes that `index` lists."
            raise failure("unknown-target", ARGUMENTS, f"there is no section `{section}`", hint)
        skill, part = by_codes[codes]
        own_rules = [] if part.parts else skill.rules_in(part)
        found[codes] = _listing(skill, own_rules, part.parts, files)
    return list(found.values())


def _listing(skill: SkillRouting, rules: Sequence[Entry], parts: Sequence[IndexPart], files: Sequence[str]) -> Listing:
    """Those of these rules and sections that may apply to the files."""
    shown_rules = [entry for entry in rules if _may_apply(entry, files)]
    left_out = len(rules) - len(shown_rules)
    shown_parts = []
    for part in parts:
        inside = skill.rules_in(part)
        if any(_may_apply(entry, files) for entry in inside):
            shown_parts.append(part)
        else:
            left_out += len(inside)
    return Listing(skill, shown_rules, shown_parts, left_out)


def _may_apply(entry: Entry, files: Sequence[str]) -> bool:
    if not files or not entry.paths or entry.required_on_completion:
        return True
    return any(matches(entry.paths, file) for file in files)
