"""Passages that were said again in other words.

Sentence by sentence, a free paraphrase looks like a dozen losses. So it is compared as a whole, on what survives
paraphrase, and whatever is left is handed to a reader.
"""

from collections.abc import Iterator, Sequence

from rulefold.reports.audit.align import Pairing, Stretch, likeness
from rulefold.reports.audit.clauses import Reading
from rulefold.reports.audit.compare import Loss, count, has_soft_negation, name_the_loss, numbers, terms_of, weakening

_NOVEL_TERMS = 3
_NEAR_VERBATIM = 0.8
_LONGEST = 12  # sentences; in a longer stretch, a loss could hide among the others' words


def is_rewrite(stretch: Stretch) -> bool:
    """New words came for at least half of those that went."""
    old, new = terms_of(stretch.old), terms_of(stretch.new)
    is_short = len(stretch.old) <= _LONGEST and len(stretch.new) <= 2 * _LONGEST
    return is_short and len(old - new) > 1 and len(new - old) >= max(_NOVEL_TERMS, len(old - new) / 2)


def is_plain_edit(pairing: Pairing) -> bool:
    """This sentence, at least, kept its words."""
    if len(pairing.new) != 1 or len(pairing.merged) != 1:
        return False
    new = pairing.new[0]
    return likeness(pairing.old, new) >= _NEAR_VERBATIM or (new.terms <= pairing.old.terms and len(new.terms) > 2)


def rewrite_losses(old: Reading, stretch: Stretch) -> Iterator[Loss]:
    whole = Pairing(old, stretch.new, stretch.old)
    yield from numbers(whole)
    yield from weakening(whole)
    present = terms_of(stretch.new)
    if old.terms and not old.terms & present and len(old.terms) >= _NOVEL_TERMS:
        yield Loss("lost-sentence", "a sentence is gone")
        return
    for clause in old.clauses:
        is_kept = len(clause.terms & present) > len(clause.terms) / 2
        if old.cues_in(clause, "exception") and not is_kept and not _qualifies(stretch.new):
            yield name_the_loss(old, [clause], [])
        if clause.negated and is_kept and not count(stretch.new, "negation") and not has_soft_negation(stretch.new):
            yield Loss("flipped", f'the negation of "{clause.text}" was dropped')


def _qualifies(readings: Sequence[Reading]) -> bool:
    return any(count(readings, kind) for kind in ("exception", "contrast", "limit"))
