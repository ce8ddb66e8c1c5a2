"""The smallest index that keeps accuracy: a code and a condition for each rule."""

from collections.abc import Sequence

from rulefold.base.diagnostics import failure
from rulefold.base.formats import Record
from rulefold.base.globs import matches
from rulefold.markdown.templates import render
from rulefold.model.catalog import Entry, IndexPart, SkillRouting
from rulefold.model.graph import RuleGraph
from rulefold.selection.library import ARGUMENTS, Library


class Listing(Record, frozen=True):
    skill: SkillRouting
    rules: list[Entry]
    sections: list[IndexPart]
    left_out: int
    """Rules whose `paths` match none of the files."""


def listings(
    library: Library, skills: Sequence[str], files: Sequence[str] = (), sections: Sequence[str] = ()
) -> list[Listing]:
    """The named skills, then their required companions. With `sections`, those parts of nested indexes alone."""
    named = [library.skill(name).name for name in skills] or list(library.catalog.skills)
    active = [
        library.catalog.skills[name]
        for name in dict.fromkeys([*named, *RuleGraph(library.catalog).select((), named).skills])
    ]
    if not sections:
        return [_listing(skill, skill.rules_at_top(), skill.parts, files) for skill in active]
    parts = {part.codes: (skill, part) for skill in active for part in skill.all_parts()}
    if unknown := [name for name in sections if name.upper() not in parts]:
        raise failure(
            "unknown-target", ARGUMENTS, f"there is no section `{unknown[0]}`", "Use the codes that `index` lists."
        )
    chosen = (parts[name] for name in dict.fromkeys(map(str.upper, sections)))
    return [_listing(skill, [] if part.parts else skill.rules_in(part), part.parts, files) for skill, part in chosen]


def _listing(skill: SkillRouting, rules: Sequence[Entry], parts: Sequence[IndexPart], files: Sequence[str]) -> Listing:
    def may_apply(entry: Entry) -> bool:
        return (
            not files or not entry.paths or entry.required_on_completion or any(matches(entry.paths, f) for f in files)
        )

    kept = [entry for entry in rules if may_apply(entry)]
    sections = [part for part in parts if any(map(may_apply, skill.rules_in(part)))]
    hidden = sum(len(skill.rules_in(part)) for part in parts if part not in sections)
    return Listing(skill, kept, sections, len(rules) - len(kept) + hidden)


def index_text(found: Sequence[Listing], command: str = "rulefold ") -> str:
    """`command` is what comes before the name of the next step: nothing, for an MCP tool."""
    shown = {listing.skill.name: listing.skill for listing in found}
    return render(__package__, "short_index", listings=found, shown=shown, command=command)
