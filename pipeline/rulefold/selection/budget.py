"""Fit a pack into a number of tokens. A rule is given whole or as a pointer, and is never cut short."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rulefold.base.diagnostics import failure
from rulefold.base.settings import Tokenizer
from rulefold.base.tokens import count_tokens
from rulefold.selection.library import ARGUMENTS
from rulefold.selection.pack import Pack, Packed


@dataclass(frozen=True)
class PackBudget:
    """The most that a pack may cost."""

    tokens: int
    tokenizer: Tokenizer
    exempt_bytes: int = 0
    """A pack of at most this size is given whole, whatever it costs."""


def within(whole: Pack, budget: PackBudget) -> Pack:
    """The pack with whole rules while they fit, those of highest impact first, and with pointers to the rest."""

    def cost_of_keeping(kept: Sequence[Packed]) -> int:
        [tokens] = count_tokens([_keeping(whole, kept).text()], budget.tokenizer)
        return tokens

    if len(whole.text().encode()) <= budget.exempt_bytes or cost_of_keeping(whole.rules) <= budget.tokens:
        return whole
    cost_of_pointers = cost_of_keeping([])
    if cost_of_pointers > budget.tokens:
        message = f"even pointers to these {len(whole.rules)} rules cost {cost_of_pointers:,} tokens"
        raise failure("over-budget", ARGUMENTS, message, "Raise --budget.")

    ranked = sorted(whole.rules, key=lambda rule: rule.entry.impact.rank)
    costs = count_tokens([f"{rule.entry.title} {rule.text}" for rule in ranked], budget.tokenizer)
    room = budget.tokens - cost_of_pointers
    kept = []
    for rule, cost in zip(ranked, costs, strict=True):
        if cost <= room:
            kept.append(rule)
            room -= cost
    while cost_of_keeping(kept) > budget.tokens:  # the sum of the parts is near the whole, not equal to it
        kept.pop()
    return _keeping(whole, kept)


def _keeping(whole: Pack, kept: Sequence[Packed]) -> Pack:
    """The pack in which only these rules have their text."""
    refs = {rule.entry.ref for rule in kept}
    rules = [rule if rule.entry.ref in refs else replace(rule, text=None) for rule in whole.rules]
    return replace(whole, rules=rules)
