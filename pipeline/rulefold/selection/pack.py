"""Selected rules, and all that they require, in one read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rulefold.base.diagnostics import failure
from rulefold.base.settings import Tokenizer
from rulefold.base.text import slug
from rulefold.base.tokens import count_tokens
from rulefold.compiler.render.rule_page import authors_text
from rulefold.markdown.templates import render
from rulefold.model import layout
from rulefold.model.catalog import Entry
from rulefold.model.closure import closure
from rulefold.model.graph import RuleGraph, Selection
from rulefold.selection.library import ARGUMENTS, Library


@dataclass(frozen=True)
class Packed:
    entry: Entry
    why: str
    path: str
    text: str | None
    """None when the budget leaves room for a pointer only."""

    @property
    def name(self) -> str:
        """The ref, and the title unless the id already spells it."""
        is_spelled = f"-{self.entry.id}".endswith(f"-{slug(self.entry.title, 200)}")
        return self.entry.ref if is_spelled else f"{self.entry.ref} {self.entry.title}"


@dataclass(frozen=True)
class Pack:
    selection: Selection
    rules: list[Packed]
    review: list[Entry]
    unscanned: list[str]
    """Skills that only a required rule brought in, whose index the agent has yet to scan."""

    def text(self, command: str = "rulefold ") -> str:
        return render(__package__, "pack", pack=self, active=self.selection.skills, command=command)


def pack(library: Library, names: Sequence[str], skills: Sequence[str] = (), full: bool = False) -> Pack:
    catalog, graph = library.catalog, RuleGraph(library.catalog)
    asked = library.resolve_all(names)
    named = {*(library.skill(name).name for name in skills), *(entry.skill for entry in asked)}
    selection = graph.select((entry.ref for entry in asked), named)

    def packed(entry: Entry) -> Packed:
        why = graph.reason(selection.causes.get(entry.ref))
        path = entry.page(layout.RULES if full else None)
        return Packed(entry, why, path, authors_text(library.page(path), entry))

    required = {
        name: [c.skill for c in skill.companions if c.mode == "required"] for name, skill in catalog.skills.items()
    }
    scanned = closure(named, lambda name: required.get(name, ()))
    return Pack(
        selection,
        [packed(catalog.rules[ref]) for ref in selection.rules],
        [catalog.rules[ref] for ref in selection.review],
        [name for name in selection.skills if name not in scanned],
    )


def within(whole: Pack, budget: int, tokenizer: Tokenizer) -> Pack:
    """Whole rules, those of highest impact first, while they fit; pointers to the rest."""

    def keeping(kept: Sequence[Packed]) -> Pack:
        refs = {rule.entry.ref for rule in kept}
        return replace(whole, rules=[r if r.entry.ref in refs else replace(r, text=None) for r in whole.rules])

    def cost(kept: Sequence[Packed]) -> int:
        return count_tokens([keeping(kept).text()], tokenizer)[0]

    if cost(whole.rules) <= budget:
        return whole
    if (room := budget - cost([])) < 0:
        message = f"even pointers to these {len(whole.rules)} rules cost {budget - room:,} tokens"
        raise failure("over-budget", ARGUMENTS, message, "Raise --budget.")
    ranked = sorted(whole.rules, key=lambda rule: rule.entry.impact.rank)
    kept = []
    for rule, tokens in zip(
        ranked, count_tokens([f"{r.entry.title} {r.text}" for r in ranked], tokenizer), strict=True
    ):
        if tokens <= room:
            kept.append(rule)
            room -= tokens
    while cost(kept) > budget:  # the sum of the parts is near the whole, not equal to it
        kept.pop()
    return keeping(kept)
