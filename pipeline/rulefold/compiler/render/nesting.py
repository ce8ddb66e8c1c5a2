"""Divide an index that is past its budget into sections, and those into parts, until every file fits."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from rulefold.base import limits
from rulefold.base.diagnostics import Report
from rulefold.base.memo import remembered
from rulefold.base.settings import Settings
from rulefold.base.tokens import count_tokens
from rulefold.base.words import STOP_WORDS
from rulefold.compiler.render.index import flat_index, index_line, part_line, top_index
from rulefold.compiler.render.links import Linker
from rulefold.model.catalog import Catalog, Entry, IndexPart
from rulefold.model.skill import Skill

_KEYWORDS = 12
_HEADING_TOKENS, _HEADING_BYTES = 60, 400
_TITLE_CHARS = 100


def with_nested_indexes(skills: Sequence[Skill], catalog: Catalog, settings: Settings) -> Catalog:
    # Links are resolved again, and reported, when the pages are rendered.
    linker = Linker({skill.name: skill for skill in skills}, settings.handbook_name, Report())
    routed = []
    for skill in filter(lambda skill: skill.rules, skills):
        routing = catalog.skills[skill.name]
        flat = flat_index(skill, catalog, linker).removesuffix(f"{routing.digest}\n")
        # The digest changes with every edit, and the division only with the lines.
        key = (flat, tuple(e.section for e in routing.rules), repr(skill.sections))
        parts, is_at_top = remembered(key, _Nester(skill, catalog, settings).divide, flat)
        routed.append(replace(routing, parts=parts, completion_at_top=is_at_top))
    return Catalog(routed)


class _Nester:
    def __init__(self, skill: Skill, catalog: Catalog, settings: Settings) -> None:
        self.skill, self.catalog, self.settings = skill, catalog, settings
        # The dearest digest there is, so that the division does not depend on the real one.
        self.routing = replace(catalog.skills[skill.name], digest="sha256:" + "a1" * 32)
        self.frequency: Counter[str] = Counter()

    def fits(self, page: str, share: float = 1) -> bool:
        size, budget = len(page.encode()), self.settings.index_tokens * share
        # A token is at least a byte, so a short page needs no tokenizer.
        return size <= limits.READ_BYTES * share and (size <= budget or self._tokens([page])[0] <= budget)

    def divide(self, flat: str) -> tuple[tuple[IndexPart, ...], bool]:
        """The parts, and whether the completion rules stand in the top index."""
        if self.fits(f"{flat}{self.routing.digest}\n"):
            return (), False
        self.frequency.update(word for entry in self.routing.rules for word in _words(entry))
        always = [index_line(entry, self.catalog) for entry in self.routing.rules if entry.required_on_completion]
        is_at_top = self.fits("\n".join(always), share=0.25)
        parts = list(self._leaves(is_at_top))
        while len(parts) > 1:
            lines = [part_line(part, "index/") for part in parts]
            if self.fits(top_index(self.skill, self.routing, lines, always * is_at_top)):
                break
            parts = [self._group(parts[run.start : run.stop]) for run in self._runs(lines, at_least=2)]
        return tuple(parts), is_at_top

    def _leaves(self, is_at_top: bool) -> Iterator[IndexPart]:
        described = {section.title: section.description for section in self.skill.sections}
        listed = (entry for entry in self.routing.rules if not (is_at_top and entry.required_on_completion))
        for title, group in groupby(listed, lambda entry: entry.section):
            entries = list(group)
            runs = self._runs([index_line(entry, self.catalog) for entry in entries])
            name = title[:_TITLE_CHARS] or "Rules"
            parts = [
                IndexPart(
                    entries[run.start].code,
                    entries[run.stop - 1].code,
                    name if len(runs) == 1 else f"{name}, part {number}",
                    (len(runs) == 1 and described[title]) or self._about(entries[run.start : run.stop]),
                )
                for number, run in enumerate(runs, 1)
            ]
            if len(parts) > 1 and described[title] and self.fits("\n".join(map(part_line, parts)), share=0.9):
                yield IndexPart(parts[0].first, parts[-1].last, name, described[title], tuple(parts))
            else:
                yield from parts

    def _group(self, parts: Sequence[IndexPart]) -> IndexPart:
        if len(parts) == 1:
            return parts[0]
        span = IndexPart(parts[0].first, parts[-1].last, f"{len(parts)} sections", "", tuple(parts))
        titles = "; ".join(part.title for part in parts)
        is_telling = self.fits(titles, share=0.1) and not titles.startswith("Rules, part")
        return replace(span, condition=titles if is_telling else self._about(self.routing.rules_in(span)))

    def _about(self, entries: Sequence[Entry]) -> str:
        """For a part that its author did not describe: the words that set its rules apart from the others."""
        own = Counter(word for entry in entries for word in _words(entry))
        telling = sorted(own, key=lambda word: (-(own[word] ** 2) / self.frequency[word], -own[word], word))
        is_marked = any(entry.required_on_completion for entry in entries)
        return "about " + ", ".join(telling[:_KEYWORDS]) + " (holds `*` rules: always open it)" * is_marked

    def _runs(self, lines: Sequence[str], at_least: int = 1) -> list[range]:
        """Consecutive lines that fit one file."""
        if self.fits("\n".join(lines), share=0.5):
            return [range(len(lines))]
        runs, start, tokens, size = [], 0, _HEADING_TOKENS, _HEADING_BYTES
        for number, (line, cost) in enumerate(zip(lines, self._tokens([f"{line}\n" for line in lines]), strict=True)):
            length = len(line.encode()) + 1
            is_full = tokens + cost > self.settings.index_tokens or size + length > limits.READ_BYTES
            if is_full and number - start >= at_least:
                runs.append(range(start, number))
                start, tokens, size = number, _HEADING_TOKENS, _HEADING_BYTES
            tokens, size = tokens + cost, size + length
        return [*runs, range(start, len(lines))]

    def _tokens(self, texts: Sequence[str]) -> list[int]:
        return count_tokens(texts, self.settings.tokenizer)


def _words(entry: Entry) -> set[str]:
    return set(re.findall(r"[^\W\d_]{2,30}", f"{entry.id} {entry.applies_when}".lower())) - STOP_WORDS
