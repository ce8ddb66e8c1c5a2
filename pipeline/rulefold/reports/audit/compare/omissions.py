"""A sentence that survives without one of its parts: a clause, a limit, some words or a name."""

import re
from collections import Counter
from collections.abc import Iterator

from rulefold.reports.audit.align import Pairing
from rulefold.reports.audit.clauses import Clause
from rulefold.reports.audit.cues import CueKind
from rulefold.reports.audit.losses import Loss, name_the_loss

# A clause with one of these steers the rest of its sentence.
_STEERING_CUES: tuple[CueKind, ...] = ("exception", "condition", "contrast", "alternative", "negation")
# A clause counts as reworded when so many new terms came for each that it misses. It takes more if its cue went too.
_NEW_TERMS_PER_MISSING = 0.5
_NEW_TERMS_PER_MISSING_WITH_CUE_GONE = 0.75
# Words were cut, rather than replaced, when this many terms went, and so many more for each new one.
_FEWEST_CUT_TERMS = 2
_CUT_TERMS_PER_NEW = 3
# So many statements that became one were a list, whose items may differ in just one word.
_FEWEST_LIST_ITEMS = 5

# A clause that gives a reason or an illustration. Summaries shorten these freely.
_EXPLANATION = re.compile(
    r"(?:because|since|so|which|as|to (?:avoid|prevent)|e\.g|i\.e|such as|like|for example)\b|.*므로$"
)
_NAME_IN_BACKTICKS = re.compile(r"`[^`]+`")


def omissions(pairing: Pairing) -> Iterator[Loss]:
    """The largest part, if there is one, that a sentence lost."""
    old = pairing.old
    lost, spare_terms = _lost_clauses(pairing)
    if lost:
        kept = [clause for clause in old.clauses if clause not in lost]
        loss = name_the_loss(old, lost, kept)
        quoted = " … ".join(clause.text for clause in lost)
        yield Loss(loss.kind, f'{loss.message}: "{quoted}"')
    elif pairing.has_fewer("limit", "exception") and (old.cues("limit") or old.cues("exception")):
        yield from _lost_limit(pairing, spare_terms)
    elif len(old.terms - pairing.after.terms) >= _FEWEST_CUT_TERMS + _CUT_TERMS_PER_NEW * spare_terms:
        # "Skip code review for generated lock files" became "Skip code review".
        yield Loss("lost-detail", "words were cut, and none took their place")
    elif name_losses := list(_lost_name(pairing)):
        yield from name_losses
    elif _is_lost_in_a_summary(pairing):
        yield Loss("lost-detail", "a list became one sentence, which leaves out what set this item apart")


def _is_lost_in_a_summary(pairing: Pairing) -> bool:
    """An item such as "Validate the Host header", with many like it, became "Validate the headers"."""
    if len(pairing.before) < _FEWEST_LIST_ITEMS * len(pairing.after):
        return False
    return any(pairing.before.holders[term] == 1 for term in pairing.old.terms - pairing.after.terms)


def _lost_clauses(pairing: Pairing) -> tuple[list[Clause], int]:
    """The clauses that are gone, and how many new terms are to spare.

    New words in the place of old ones are a rewording. Each reworded clause uses some of them up, so that the same
    few cannot excuse every clause of the sentence.
    """
    lost = []
    spare_terms = len(pairing.new_terms)
    for clause, missing in _mostly_missing_clauses(pairing):
        is_cue_gone = any(pairing.has_fewer(kind) and pairing.old.cues_in(clause, kind) for kind in _STEERING_CUES)
        rate = _NEW_TERMS_PER_MISSING_WITH_CUE_GONE if is_cue_gone else _NEW_TERMS_PER_MISSING
        is_minor = missing == 1 or bool(_EXPLANATION.match(clause.text))
        if spare_terms >= rate * missing:
            spare_terms -= missing // 2
        elif is_cue_gone or spare_terms == 0 or not is_minor:
            lost.append(clause)
    return lost, spare_terms


def _mostly_missing_clauses(pairing: Pairing) -> Iterator[tuple[Clause, int]]:
    """Each clause that lost over half of the terms that set it apart, with the number that it lost.

    In "Cache the result, but clear the result on sign-out", a surviving "result" speaks for neither clause.
    """
    clauses_with = Counter(term for clause in pairing.old.clauses for term in clause.terms)
    for clause in pairing.old.clauses:
        own_terms = frozenset(term for term in clause.terms if clauses_with[term] == 1) or clause.terms
        missing = len(own_terms - pairing.after.terms)
        if missing > len(own_terms) / 2:
            yield clause, missing


def _lost_limit(pairing: Pairing, spare_terms: int) -> Iterator[Loss]:
    """A cue went while its clause stayed: "Use `any` only in tests" became "Use `any` in tests".

    If another limit remains and new words came, the two may have been put into one.
    """
    if pairing.after.count("limit", "exception") and spare_terms:
        return
    limits = pairing.old.cues("limit")
    if limits:
        yield Loss("lost-condition", f'the limit "{limits[0]}" is gone')
    else:
        yield Loss("lost-exception", f'the limit "{pairing.old.cues("exception")[0]}" is gone')


def _lost_name(pairing: Pairing) -> Iterator[Loss]:
    """A name in backticks has no synonym: "Wrap it in `useCallback`" became "Wrap it in `useMemo`"."""
    for name in _NAME_IN_BACKTICKS.findall(pairing.old.text):
        if name.strip("`()<>/ ") not in pairing.after.text:
            yield Loss("lost-detail", f"{name} is no longer named")
            return
