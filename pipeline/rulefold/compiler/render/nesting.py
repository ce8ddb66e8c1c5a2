"""Divide an index that is past its budget into sections, and those into parts, until every file fits."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from rulefold.base.diagnostics import Report
from rulefold.base.memo import remembered
from rulefold.base.settings import Settings
from rulefold.compiler.render.budget import IndexBudget
from rulefold.compiler.render.index import flat_index, index_line, part_line, part_line_at_top, top_index
from rulefold.compiler.render.links import Linker
from rulefold.model.catalog import Catalog, Entry, IndexPart, SkillRouting
from rulefold.model.skill import Skill

# No digest costs more tokens. Pages are measured with it, so that the division does not depend on the real one.
_DEAREST_DIGEST = "sha256:" + "a1" * 32
_UNTITLED = "Rules"
_TITLE_CHARS = 100
_KEYWORDS = 12
_WORD = re.compile(r"[^\W\d_]{2,30}")

# The share of one file's budget that each of these may take.
_COMPLETION_RULES_SHARE = 0.25
_PARTS_OF_A_SECTION_SHARE = 0.9
_TITLES_AS_CONDITION_SHARE = 0.1


class _Division(NamedTuple):
    """How one index is divided. The fields are those of `SkillRouting`."""

    parts: tuple[IndexPart, ...]
    completion_at_top: bool


def with_nested_indexes(skills: Sequence[Skill], catalog: Catalog, settings: Settings) -> Catalog:
    """The catalog, with parts for each skill whose index does not fit into one file."""
    # Links are resolved again, and reported, when the pages are rendered.
    linker = Linker({skill.name: skill for skill in skills}, settings.handbook_name, Report())
    budget = IndexBudget(settings.index_tokens, settings.tokenizer)
    routings = []
    for skill in skills:
        if not skill.rules:
            continue
        routing = catalog.skills[skill.name]
        measured = replace(routing, digest=_DEAREST_DIGEST)
        flat_page = flat_index(skill, measured, catalog, linker)
        depends_on = (flat_page, measured, repr(skill.sections), budget)
        division = remembered(_Division, depends_on, _Nester(skill, measured, catalog, budget).divide, flat_page)
        routings.append(replace(routing, parts=division.parts, completion_at_top=division.completion_at_top))
    return Catalog(routings)


@dataclass(frozen=True)
class _Nester:
    """Divides the index of one skill."""

    skill: Skill
    routing: SkillRouting
    catalog: Catalog
    budget: IndexBudget

    def divide(self, flat_page: str) -> _Division:
        """Give each section its parts, and then group the parts until the top file can list them."""
        if self.budget.fits(flat_page):
            return _Division(parts=(), completion_at_top=False)

        rules = self.routing.enabled_rules()
        completion_lines = self._lines([entry for entry in rules if entry.required_on_completion])
        completion_at_top = self.budget.fits("\n".join(completion_lines), share=_COMPLETION_RULES_SHARE)
        if completion_at_top:
            lines_at_top = completion_lines
            parts = self._by_section([entry for entry in rules if not entry.required_on_completion])
        else:
            lines_at_top = []
            parts = self._by_section(rules)

        while len(parts) > 1 and not self.budget.fits(top_index(self.skill, self.routing, parts, lines_at_top)):
            lines = [part_line_at_top(part) for part in parts]
            parts = [self._grouped(parts[held]) for held in self.budget.files_for(lines, fewest_lines=2)]
        return _Division(tuple(parts), completion_at_top)

    def _by_section(self, entries: Sequence[Entry]) -> list[IndexPart]:
        descriptions = {section.title: section.description for section in self.skill.sections}
        parts = []
        for section, held in groupby(entries, lambda entry: entry.section):
            title = section[:_TITLE_CHARS] or _UNTITLED
            parts += self._section_parts(list(held), title, descriptions[section])
        return parts

    def _section_parts(self, entries: Sequence[Entry], title: str, description: str) -> list[IndexPart]:
        """One part for a section that fits into a file, and numbered parts for a larger one."""
        files = self.budget.files_for(self._lines(entries))
        if len(files) == 1:
            return [_part_for(entries, title, description or self._keywords(entries))]

        parts = [
            _part_for(entries[held], f"{title}, part {number}", self._keywords(entries[held]))
            for number, held in enumerate(files, 1)
        ]
        listing = "\n".join(part_line(part) for part in parts)
        if description and self.budget.fits(listing, share=_PARTS_OF_A_SECTION_SHARE):
            # The author's description is the better condition, so it gets a part that holds the others.
            return [_part_above(parts, title, description)]
        return parts

    def _grouped(self, parts: Sequence[IndexPart]) -> IndexPart:
        """One part in the place of several. Their titles are its condition, if they are short and say something."""
        if len(parts) == 1:
            return parts[0]
        titles = "; ".join(part.title for part in parts)
        group = _part_above(parts, f"{len(parts)} sections", titles)
        are_untitled = titles.startswith(f"{_UNTITLED}, part")
        if are_untitled or not self.budget.fits(titles, share=_TITLES_AS_CONDITION_SHARE):
            return replace(group, condition=self._keywords(self.routing.rules_in(group)))
        return group

    def _keywords(self, entries: Sequence[Entry]) -> str:
        """A condition for a part that its author did not describe: the words that set its rules apart."""
        uses_here = _word_uses(entries)

        def rank(word: str) -> tuple[float, int, str]:
            weight = uses_here[word] ** 2 / self._uses_in_skill[word]  # its uses here, times their share of all
            return -weight, -uses_here[word], word

        condition = "about " + ", ".join(sorted(uses_here, key=rank)[:_KEYWORDS])
        if any(entry.required_on_completion for entry in entries):
            condition += " (holds `*` rules: always open it)"
        return condition

    @cached_property
    def _uses_in_skill(self) -> Counter[str]:
        return _word_uses(self.routing.rules)

    def _lines(self, entries: Sequence[Entry]) -> list[str]:
        return [index_line(entry, self.catalog) for entry in entries]


def _part_for(entries: Sequence[Entry], title: str, condition: str) -> IndexPart:
    return IndexPart(entries[0].code, entries[-1].code, title, condition)


def _part_above(parts: Sequence[IndexPart], title: str, condition: str) -> IndexPart:
    return IndexPart(parts[0].first, parts[-1].last, title, condition, tuple(parts))


def _word_uses(entries: Sequence[Entry]) -> Counter[str]:
    """For each word, how many of these rules have it in their id or condition."""
    from rulefold.base.words import STOP_WORDS  # few indexes need keywords, and this loads the stemmer

    uses: Counter[str] = Counter()
    for entry in entries:
        words = _WORD.findall(f"{entry.id} {entry.applies_when}".lower())
        uses.update(set(words) - STOP_WORDS)
    return uses
