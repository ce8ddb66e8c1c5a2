"""Finding rules whose conditions are nearly the same, without comparing every pair."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rulefold.base.words import terms
from rulefold.model.rule import Rule

_SIMILAR = 0.85  # the share of all their terms that two conditions have in common
_MOST_RULES_PER_TERM = 200  # keeps the time linear where many conditions use the same few words


def rules_with_similar_conditions(rules: Sequence[Rule]) -> Iterator[tuple[Rule, Rule]]:
    """Pairs of an earlier rule and a later one that is like it. Each later rule is given once."""
    terms_of = {rule: set(terms(rule.applies_when)) for rule in rules}
    earlier_with: dict[str, list[Rule]] = defaultdict(list)
    for rule in rules:
        own = terms_of[rule]
        for earlier in _candidates(own, earlier_with):
            if _are_similar(own, terms_of[earlier]) and not _one_requires_the_other(rule, earlier):
                yield earlier, rule
                break
        for term in own:
            earlier_with[term].append(rule)


def _candidates(own: set[str], earlier_with: dict[str, list[Rule]]) -> Iterator[Rule]:
    """The earlier rules that hold one of a condition's rarest terms.

    A similar condition may lack only so many of its terms. Among one more than that, it must hold at least one.
    """
    may_lack = int(len(own) * (1 - _SIMILAR))
    rarest_first = sorted(own, key=lambda term: (len(earlier_with[term]), term))
    for term in rarest_first[: may_lack + 1]:
        yield from earlier_with[term][:_MOST_RULES_PER_TERM]


def _are_similar(one: set[str], other: set[str]) -> bool:
    return len(one & other) >= _SIMILAR * len(one | other)


def _one_requires_the_other(one: Rule, other: Rule) -> bool:
    return other.ref in one.requires_selected or one.ref in other.requires_selected
