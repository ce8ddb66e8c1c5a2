"""What changed in meaning between one old sentence and the new ones that stand for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rulefold.base.words import stem, terms
from rulefold.reports.audit.align import Pairing
from rulefold.reports.audit.clauses import Clause, Reading

# These can stand in for a negation, so their arrival or departure explains a change of sign.
_SOFT_NEGATIONS = frozenset(
    terms("prevent stop remove skip lack fail free omit leave miss block refuse reject ignore unnecessary absent off")
)
_OPPOSITES = (
    "before after; enable disable; include exclude; inside outside; true false; first last; more less; more fewer;"
    " faster slower; increase reduce; above below; sync async; public private; allow deny; safe unsafe; add remove"
)
_OPPOSITE_PAIRS = [pair for words in _OPPOSITES.split(";") for pair in (words.split(), words.split()[::-1])]
_REASON = re.compile(r"(?:because|since|so|which|as|to (?:avoid|prevent)|e\.g|i\.e|such as|like|for example)\b|.*므로$")
_CAVEATS = ("approximate", "at-most", "at-least", "method")


class Loss(NamedTuple):
    kind: str
    message: str


def losses(pairing: Pairing) -> Iterator[Loss]:
    yield from _flips(pairing)
    yield from weakening(pairing)
    if pairing.old.statement.kind != "heading":  # a title is a name, and names get shortened
        yield from _lost_clauses(pairing)
    yield from numbers(pairing)


def name_the_loss(old: Reading, lost: Sequence[Clause], kept: Sequence[Clause]) -> Loss:
    """Say what `lost` did for the text around it, which stays."""

    def cued(kind: str) -> bool:
        return any(old.cues_in(clause, kind) for clause in lost)

    forbids = any(clause.negated for clause in kept)
    if cued("exception"):
        return Loss("lost-exception", "an exception is gone")
    if forbids and not all(clause.negated for clause in lost) and (cued("alternative") or not cued("condition")):
        return Loss("lost-alternative", "a prohibition lost what to do instead")
    if old.cues_in(lost[0], "condition") or cued("limit"):
        return Loss("lost-condition", "a condition is gone")
    if any(re.search(r"\d", clause.text) for clause in kept) and not cued("contrast"):
        return Loss("lost-caveat", "a number lost its method or caveat")
    return Loss("lost-half", "only one half of a pair survives")


def count(readings: Iterable[Reading], kind: str) -> int:
    return sum(len(reading.cues(kind)) for reading in readings)


def terms_of(readings: Iterable[Reading]) -> frozenset[str]:
    return frozenset().union(*(reading.terms for reading in readings))


def has_soft_negation(readings: Sequence[Reading]) -> bool:
    is_prefixed = any(re.search(r"\b(?:un|non|dis)\w{4}|\bout of\b|(?<!\S)[비미불무][가-힣]", r.text) for r in readings)
    return is_prefixed or bool(count(readings, "limit") or terms_of(readings) & _SOFT_NEGATIONS)


def _flips(pairing: Pairing) -> Iterator[Loss]:
    old, new = pairing.old, pairing.new
    old_words, new_words = (
        {stem(word) for reading in side for word in re.findall(r"\w+", reading.text)} for side in (pairing.merged, new)
    )
    for word, opposite in _OPPOSITE_PAIRS:
        if stem(word) in old_words - new_words and stem(opposite) in new_words - old_words:
            is_only_change = len(terms_of(new) - terms_of(pairing.merged)) <= 1
            if is_only_change and count(pairing.merged, "negation") == count(new, "negation"):
                yield Loss("flipped", f"`{word}` became `{opposite}`")
            return

    # "Not unless" and "only if" say the same.
    restricts = [bool(count(side, "limit")) for side in (pairing.merged, new)]
    if restricts[0] != restricts[1] and count(pairing.merged, "exception") != count(new, "exception"):
        return
    # So do "never without" and "always with".
    surplus = count(pairing.merged, "negation") - count(new, "negation")
    if abs(surplus) == 2 and "without" in old_words ^ new_words:
        return
    was, now = _signs(pairing.merged), _signs(new)
    if (terms_of(new) ^ terms_of(pairing.merged)) & _SOFT_NEGATIONS:
        return
    for clause in old.clauses:
        telling = [term for term in clause.terms if len(was[term]) == 1 and term in now]
        turned = [term for term in telling if clause.negated not in now[term]]
        if turned and len(turned) > len(telling) / 2 and len(turned) >= min(2, len(clause.terms)):
            # Moving a clause's edge changes signs too, so the negations themselves must have changed.
            before, after = _negated(pairing.merged), _negated(new)
            if surplus or not before & after:
                yield Loss("flipped", f'the negation of "{clause.text}" was {"dropped" if clause.negated else "added"}')
                return
    if terms_of(new) == terms_of(pairing.merged) and surplus % 2:
        is_preference = re.search(r"\b(?:prefer|favou?r|choose)", " ".join(r.text for r in (*new, *pairing.merged)))
        if not is_preference and len(new) == len(pairing.merged):
            yield Loss("flipped", "a negation was added or dropped")


def _signs(readings: Iterable[Reading]) -> dict[str, set[bool]]:
    signs: dict[str, set[bool]] = {}
    for clause in (clause for reading in readings for clause in reading.clauses):
        for term in clause.terms:
            signs.setdefault(term, set()).add(clause.negated)
    return signs


def _negated(readings: Iterable[Reading]) -> set[str]:
    return {term for term, signs in _signs(readings).items() if signs == {True}}


def weakening(pairing: Pairing) -> Iterator[Loss]:
    old, merged, new = pairing.old, pairing.merged, pairing.new
    lost_force = count(merged, "strong") > count(new, "strong") and old.cues("strong")
    lost_advice = count(merged, "advice") > count(new, "advice") and old.cues("advice")
    gained = {kind: count(new, kind) > count(merged, kind) for kind in ("weak", "advice")}
    hedges = [cue for reading in new for cue in reading.cues("weak") if cue not in old.cues("weak")]
    # "Can" also reports what is possible, so by itself it weakens nothing.
    is_hedged = any(cue not in ("can", "could", "수 있", "often") for cue in hedges)
    if (gained["weak"] and (lost_force or lost_advice or is_hedged)) or (gained["advice"] and lost_force):
        softer = hedges or [cue for reading in new for cue in (*reading.cues("advice"), *reading.cues("weak"))]
        yield Loss("weakened", f'the rule is now softened by "{softer[0]}"')


def _lost_clauses(pairing: Pairing) -> Iterator[Loss]:
    old, merged, new = pairing.old, pairing.merged, pairing.new
    present = terms_of(new)
    novel = len(present - terms_of(merged))
    lost = []
    for clause in old.clauses:
        own = clause.terms - frozenset().union(*(other.terms for other in old.clauses if other is not clause))
        missing = (own or clause.terms) - present
        if not missing or len(missing) <= len(own or clause.terms) / 2:
            continue
        gone_cue = any(
            old.cues_in(clause, kind) and count(new, kind) < count(merged, kind)
            for kind in ("exception", "condition", "contrast", "alternative", "negation")
        )
        # New words in the place of old ones are a rewording.
        is_reworded = novel >= len(missing) * (0.75 if gone_cue else 0.5)
        if is_reworded:
            novel -= len(missing) // 2
        elif gone_cue or not novel or (len(missing) > 1 and not _REASON.match(clause.text)):
            lost.append(clause)
    if lost:
        kind, message = name_the_loss(old, lost, [clause for clause in old.clauses if clause not in lost])
        yield Loss(kind, f'{message}: "{" … ".join(clause.text for clause in lost)}"')
        return

    def restrictions(readings: Sequence[Reading]) -> int:
        return count(readings, "limit") + count(readings, "exception")

    dropped = old.terms - present
    if (cues := old.cues("limit") + old.cues("exception")) and restrictions(new) < restrictions(merged):
        if not restrictions(new) or not novel:
            yield Loss("lost-condition" if old.cues("limit") else "lost-exception", f'the limit "{cues[0]}" is gone')
    elif len(dropped) >= 2 + 3 * novel:
        yield Loss("lost-detail", "words were cut, and none took their place")
    elif names := [name for name in re.findall(r"`[^`]+`", old.text) if not _is_named(name, new)]:
        yield Loss("lost-detail", f"{names[0]} is no longer named")


def _is_named(name: str, readings: Sequence[Reading]) -> bool:
    return any(name.strip("`()<>/ ") in reading.text for reading in readings)


def numbers(pairing: Pairing) -> Iterator[Loss]:
    old, merged, new = pairing.old, pairing.merged, pairing.new
    now = [quantity for reading in new for quantity in reading.quantities]
    was = [quantity for reading in merged for quantity in reading.quantities]
    arrived = [q for q in now if sum(o.value == q.value for o in now) > sum(o.value == q.value for o in was)]
    for quantity in old.quantities:
        same = [other for other in now if other.value == quantity.value]
        others = [other for other in same if other.unit != quantity.unit]
        is_fewer = len(same) < sum(other.value == quantity.value for other in was)
        if arrived and is_fewer and not (quantity.is_spelled and "1" in (quantity.value, arrived[0].value)):
            yield Loss("changed-number", f"{quantity.text} became {arrived[0].text}")
        elif not same and not quantity.is_spelled and old.statement.kind != "heading":
            yield Loss("changed-number", f"the number {quantity.text} is gone")
        elif quantity.unit and others and sum(q[:2] == quantity[:2] for q in was) > len(same) - len(others):
            yield Loss("lost-unit", f"{quantity.text} became {others[0].text}")
    if not any(quantity.value == other.value for quantity in old.quantities for other in now if not other.is_spelled):
        return
    claims_more = count(new, "measured") > count(merged, "measured")
    if (
        old.cues("computed")
        and count(new, "computed") < count(merged, "computed")
        and (claims_more or not count(new, "computed") + count(new, "approximate"))
    ):
        yield Loss("computed-as-measured", f'the figure is no longer marked as "{old.cues("computed")[0]}"')
    for kind in _CAVEATS:
        stands_in = kind == "approximate" and count(new, "computed") > count(merged, "computed")
        if (cues := old.cues(kind)) and cues != ["within"] and not count(new, kind) and not stands_in:
            yield Loss("lost-caveat", f'a number lost its "{cues[0].strip()}"')
