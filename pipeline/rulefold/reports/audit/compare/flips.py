"""A sentence that now says the opposite: "Do not commit generated files" became "Commit generated files"."""

import re
from collections.abc import Iterator

from rulefold.base.words import stem, terms
from rulefold.reports.audit.align import Pairing
from rulefold.reports.audit.clauses import Clause
from rulefold.reports.audit.losses import Loss

SOFT_NEGATIONS = frozenset(
    terms("prevent stop remove skip lack fail free omit leave miss block refuse reject ignore unnecessary absent off")
)
"""Terms that can stand in for a negation: "Do not run the tests" says what "Skip the tests" says."""

_OPPOSITES = (
    ("before", "after"), ("enable", "disable"), ("include", "exclude"), ("inside", "outside"),
    ("true", "false"), ("first", "last"), ("more", "less"), ("more", "fewer"),
    ("faster", "slower"), ("increase", "reduce"), ("above", "below"), ("sync", "async"),
    ("public", "private"), ("allow", "deny"), ("safe", "unsafe"), ("add", "remove"),
)  # fmt: skip
_PREFERS = re.compile(r"\b(?:prefer|favou?r|choose)")
# One term with a new sign may just have moved to another clause. A clause that has only one term needs only that.
_FEWEST_TURNED_TERMS = 2


def flips(pairing: Pairing) -> Iterator[Loss]:
    """The first sign, if there is one, that a sentence was turned around."""
    swap = _swap_for_opposite(pairing)
    if swap:
        word, opposite = swap
        if _is_only_change(pairing):
            yield Loss("flipped", f"`{word}` became `{opposite}`")
        return
    if _may_say_the_same_with_other_signs(pairing):
        return

    turned = next((clause for clause in pairing.old.clauses if _is_turned(clause, pairing)), None)
    if turned and _negations_changed(pairing):
        change = "dropped" if turned.negated else "added"
        yield Loss("flipped", f'the negation of "{turned.text}" was {change}')
    elif _differs_only_by_a_negation(pairing):
        yield Loss("flipped", "a negation was added or dropped")


def _swap_for_opposite(pairing: Pairing) -> tuple[str, str] | None:
    """A word that went while its opposite came: "Validate before you store" became "Validate after you store"."""
    before, after = pairing.before.stems, pairing.after.stems
    for one, other in _OPPOSITES:
        for word, opposite in ((one, other), (other, one)):
            word_went = stem(word) in before and stem(word) not in after
            opposite_came = stem(opposite) in after and stem(opposite) not in before
            if word_went and opposite_came:
                return word, opposite
    return None


def _is_only_change(pairing: Pairing) -> bool:
    """Whether nothing makes up for an opposite, as the negation does when "Disable it" becomes "Do not enable it"."""
    return len(pairing.new_terms) <= 1 and _negations_dropped(pairing) == 0


def _may_say_the_same_with_other_signs(pairing: Pairing) -> bool:
    """Whether the edit looks like one of the rewordings that change negations and keep the meaning."""
    before, after = pairing.before, pairing.after

    # "Do not memoise unless it is slow" and "Memoise only if it is slow".
    limit_came_or_went = bool(before.count("limit")) != bool(after.count("limit"))
    if limit_came_or_went and before.count("exception") != after.count("exception"):
        return True

    # "Never merge without a review" and "Always merge with a review".
    without_came_or_went = ("without" in before.stems) != ("without" in after.stems)
    if without_came_or_went and abs(_negations_dropped(pairing)) == 2:
        return True

    # "Do not run the tests" and "Skip the tests".
    return before.terms & SOFT_NEGATIONS != after.terms & SOFT_NEGATIONS


def _is_turned(clause: Clause, pairing: Pairing) -> bool:
    """Whether most terms of a negated clause now stand in plain clauses, or the other way round.

    A term tells nothing if it is gone, or if it had both signs, as "log" has in "Log the id, but never log the key".
    """
    was, now = pairing.before.signs, pairing.after.signs
    telling = [term for term in clause.terms if len(was[term]) == 1 and term in now]
    turned = [term for term in telling if clause.negated not in now[term]]
    is_majority = len(turned) > len(telling) / 2
    return is_majority and len(turned) >= min(_FEWEST_TURNED_TERMS, len(clause.terms))


def _negations_changed(pairing: Pairing) -> bool:
    """Whether their number changed, or they now deny wholly different things: "A, not B" became "B, not A".

    Moving the edge of a clause gives terms another sign too, and that alone is no flip.
    """
    return _negations_dropped(pairing) != 0 or pairing.before.negated_terms.isdisjoint(pairing.after.negated_terms)


def _differs_only_by_a_negation(pairing: Pairing) -> bool:
    """Whether the same terms, in as many sentences, have an odd number of negations more or fewer.

    A preference is left out, since "Prefer A over B" says without a negation what "Use A, not B" says with one.
    """
    before, after = pairing.before, pairing.after
    if len(before) != len(after) or before.terms != after.terms or _negations_dropped(pairing) % 2 == 0:
        return False
    return not _PREFERS.search(before.text) and not _PREFERS.search(after.text)


def _negations_dropped(pairing: Pairing) -> int:
    """Below zero when some were added."""
    return pairing.before.count("negation") - pairing.after.count("negation")
