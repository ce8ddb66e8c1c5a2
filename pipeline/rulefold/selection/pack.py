"""Selected rules, and all that they require, in one read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rulefold.base.text import page_of, slug
from rulefold.compiler.render.rule_page import authors_text
from rulefold.model import layout
from rulefold.model.catalog import Entry
from rulefold.model.graph import RuleGraph, Selection
from rulefold.selection.library import Library

_LONGEST_SLUG = 200  # characters: enough that no real title is cut short


@dataclass(frozen=True)
class Packed:
    """One rule of a pack."""

    entry: Entry
    why: str
    path: str
    """Of its page in the build."""
    text: str | None
    """What its author wrote. None when the budget leaves room for a pointer only."""

    @property
    def name(self) -> str:
        """The ref, and the title unless the id already ends with the title's words."""
        title_as_id = slug(self.entry.title, _LONGEST_SLUG)
        if self.entry.id == title_as_id or self.entry.id.endswith(f"-{title_as_id}"):
            return self.entry.ref
        return f"{self.entry.ref} {self.entry.title}"


@dataclass(frozen=True)
class Pack:
    """All that an agent needs once it has chosen from the index."""

    selection: Selection
    rules: list[Packed]
    review: list[Entry]
    """Unselected rules that the agent should judge again."""
    unscanned: list[str]
    """Skills that only a required rule brought in, whose index the agent has yet to scan."""
    doubtful: Sequence[Entry] = ()
    """Unselected rules whose conditions the agent asked for."""

    def text(self, command: str = "rulefold ") -> str:
        """The pack as an agent reads it. `command` comes before the name of a next step; an MCP tool has none."""
        return page_of([*self._rule_lines(), *self._next_steps(command)])

    def _rule_lines(self) -> Iterator[str]:
        whole_rules = [rule for rule in self.rules if rule.text is not None]
        if whole_rules:
            yield "Selected, unless noted.\n"
        for rule in whole_rules:
            note = "" if rule.why == "selected" else f" ({rule.why})"
            yield f"# {rule.entry.code} {rule.name}{note}\n{rule.text}\n"

        pointers = [rule for rule in self.rules if rule.text is None]
        if pointers:
            yield "Over the budget; read these next:"
            yield from (f"- {rule.entry.code} {rule.path} ({rule.why})" for rule in pointers)

    def _next_steps(self, command: str) -> Iterator[str]:
        if self.doubtful:
            yield "In doubt; `pack` each whose condition fits:"
            yield from (f"{entry.code} {entry.applies_when}" for entry in self.doubtful)

        # The agent has scanned the active skills, so a code is enough there. Elsewhere it needs the condition too.
        review = [entry for entry in self.review if entry not in self.doubtful]
        if codes := [entry.code for entry in review if entry.skill in self.selection.skills]:
            yield f"Judge again: {' '.join(codes)}"
        for skill in sorted({entry.skill for entry in review}.difference(self.selection.skills)):
            yield f"Judge again, in {skill}:"
            yield from (f"{entry.code} {entry.applies_when}" for entry in review if entry.skill == skill)

        if self.unscanned:
            yield f"Now active too: run `{command}index {' '.join(self.unscanned)}`."
        if not self.rules:
            yield "No rule is selected."


def pack(
    library: Library, names: Sequence[str], skills: Sequence[str] = (), full: bool = False, maybe: Sequence[str] = ()
) -> Pack:
    """The named rules with all that they bring in. `skills` are active even if none of their rules is named.

    With `full`, every rule comes with its examples. The rules under `maybe` come only as their conditions.
    """
    catalog = library.catalog
    graph = RuleGraph(catalog)
    asked = library.resolve_all(names)
    named_skills = {library.skill(name).name for name in skills} | {entry.skill for entry in asked}
    selection = graph.select((entry.ref for entry in asked), named_skills)

    rules = []
    for ref in selection.rules:
        entry = catalog.rules[ref]
        why = graph.reason(selection.causes.get(ref))
        path = entry.page(layout.RULES) if full else entry.page()
        rules.append(Packed(entry, why, path, authors_text(library.page(path), entry)))

    scanned = graph.select(skills=named_skills).skills  # those that `index` has listed for the agent
    in_doubt = {entry.ref for entry in library.resolve_all(maybe)}.difference(selection.rules)
    return Pack(
        selection,
        rules,
        review=[catalog.rules[ref] for ref in selection.review],
        unscanned=[name for name in selection.skills if name not in scanned],
        doubtful=[entry for entry in catalog if entry.ref in in_doubt],
    )
