"""Passages that were said again in other words.

Sentence by sentence, a free paraphrase looks like a dozen losses. So it is compared as a whole, on what survives
paraphrase, and whatever is left is handed to a reader.
"""

import re
from collections.abc import Iterator

from rulefold.reports.audit.align import Alignment, Pairing, Stretch
from rulefold.reports.audit.clauses import Reading, likeness
from rulefold.reports.audit.compare.flips import SOFT_NEGATIONS
from rulefold.reports.audit.compare.numbers import number_losses
from rulefold.reports.audit.compare.weakening import weakening
from rulefold.reports.audit.losses import LOST_SENTENCE, Loss, name_the_loss
from rulefold.reports.audit.wording import Wording

# In a longer stretch, a loss could hide among the words of the other sentences.
_MOST_OLD_SENTENCES = 12
_MOST_NEW_SENTENCES = 2 * _MOST_OLD_SENTENCES
# With fewer changes than these, it is an edit or an addition.
_FEWEST_TERMS_GONE = 2
_FEWEST_TERMS_NEW = 3
# A sentence kept its words if its successor is this much like it, or is so many of its own terms and no others.
_NEAR_VERBATIM = 0.8
_FEWEST_TERMS_OF_REMNANT = 3
# A paraphrase may replace every term of a sentence that has fewer.
_FEWEST_TERMS_TO_LEAVE_A_TRACE = 3

# Words such as "unsafe", "nonblocking" and "out of", and the Korean prefixes that do the same.
_NEGATING_PREFIX = re.compile(r"\b(?:un|non|dis)\w{4}|\bout of\b|(?<!\S)[비미불무][가-힣]")


def paraphrased_sentences(alignment: Alignment) -> dict[Reading, Stretch]:
    """The old sentences that were said in other words, each with the stretch that it is part of."""
    stretch_of = {
        reading: stretch
        for stretch in alignment.stretches
        if _is_paraphrase(stretch)
        for reading in stretch.before.readings
    }
    return {
        pairing.old: stretch_of[pairing.old]
        for pairing in alignment.changed
        if pairing.old in stretch_of and not _kept_its_words(pairing)
    }


def paraphrase_losses(old: Reading, stretch: Stretch) -> Iterator[Loss]:
    """What one sentence lost that even a paraphrase keeps: numbers, force, some word, exceptions and negations."""
    after = stretch.after
    whole = Pairing(old, stretch.before, after)
    yield from number_losses(whole)
    yield from weakening(whole)
    if len(old.terms) >= _FEWEST_TERMS_TO_LEAVE_A_TRACE and old.terms.isdisjoint(after.terms):
        yield LOST_SENTENCE
        return
    for clause in old.clauses:
        is_kept = len(clause.terms & after.terms) > len(clause.terms) / 2
        if not is_kept and old.cues_in(clause, "exception") and not _may_make_an_exception(after):
            yield name_the_loss(old, lost=[clause], kept=[])
        if is_kept and clause.negated and not _may_deny(after):
            yield Loss("flipped", f'the negation of "{clause.text}" was dropped')


def _is_paraphrase(stretch: Stretch) -> bool:
    """Whether a stretch is short, and new words came for at least half of those that went."""
    before, after = stretch.before, stretch.after
    if len(before) > _MOST_OLD_SENTENCES or len(after) > _MOST_NEW_SENTENCES:
        return False
    gone = len(before.terms - after.terms)
    new = len(after.terms - before.terms)
    return gone >= _FEWEST_TERMS_GONE and new >= _FEWEST_TERMS_NEW and new >= gone / 2


def _kept_its_words(pairing: Pairing) -> bool:
    """Whether one sentence was only edited, so that it can be compared closely though its neighbours cannot."""
    if len(pairing.before) != 1 or len(pairing.after) != 1:
        return False
    [new] = pairing.after.readings
    is_remnant = new.terms <= pairing.old.terms and len(new.terms) >= _FEWEST_TERMS_OF_REMNANT
    return is_remnant or likeness(pairing.old, new) >= _NEAR_VERBATIM


def _may_make_an_exception(wording: Wording) -> bool:
    """Whether it has an "unless", or a "but" or "only" that may do the same job."""
    return wording.count("exception", "contrast", "limit") > 0


def _may_deny(wording: Wording) -> bool:
    """Whether anything in it could carry a negation, as "out of" does in "Keep secrets out of logs"."""
    if wording.count("negation", "limit") or wording.terms & SOFT_NEGATIONS:
        return True
    return bool(_NEGATING_PREFIX.search(wording.text))
