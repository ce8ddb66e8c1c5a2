"""A number that changed, or that lost its unit or the words that say how far to trust it."""

from collections.abc import Iterator

from rulefold.reports.audit.align import Pairing
from rulefold.reports.audit.cues import CueKind
from rulefold.reports.audit.losses import Loss
from rulefold.reports.audit.quantities import Quantity

_CAVEATS: tuple[CueKind, ...] = ("approximate", "at-most", "at-least", "method")


def number_losses(pairing: Pairing) -> Iterator[Loss]:
    """What happened to each number of a statement, and to the caveats of those that stay."""
    for quantity in pairing.old.quantities:
        yield from _changes_to(quantity, pairing)
    if _keeps_a_figure(pairing):
        yield from _estimate_given_as_fact(pairing)
        yield from _lost_caveats(pairing)


def _changes_to(quantity: Quantity, pairing: Pairing) -> Iterator[Loss]:
    replacement = _replacement(quantity, pairing)
    if replacement:
        yield Loss("changed-number", f"{quantity.text} became {replacement.text}")
    elif quantity.value not in pairing.after.times_given:
        # A number in words or in a title often counts only what follows, as in "There are two ways".
        if not quantity.is_spelled and pairing.old.statement.kind != "heading":
            yield Loss("changed-number", f"the number {quantity.text} is gone")
    else:
        in_other_unit = _in_other_unit(quantity, pairing)
        if in_other_unit:
            yield Loss("lost-unit", f"{quantity.text} became {in_other_unit.text}")


def _replacement(quantity: Quantity, pairing: Pairing) -> Quantity | None:
    """The number that came as this one went: "after 30 seconds" became "after 60 seconds"."""
    was, now = pairing.before.times_given, pairing.after.times_given
    if now[quantity.value] >= was[quantity.value]:
        return None
    arrived = next((new for new in pairing.after.quantities if now[new.value] > was[new.value]), None)
    if arrived and quantity.is_spelled and "1" in (quantity.value, arrived.value):
        return None  # "one" comes and goes as a pronoun: "the one that fails"
    return arrived


def _in_other_unit(quantity: Quantity, pairing: Pairing) -> Quantity | None:
    """The same number with another unit or none: "200 ms" became "200 s" or "200"."""
    key = quantity.value, quantity.unit
    if not quantity.unit or pairing.after.times_given_in_unit[key] >= pairing.before.times_given_in_unit[key]:
        return None
    return next(
        (new for new in pairing.after.quantities if new.value == quantity.value and new.unit != quantity.unit), None
    )


def _keeps_a_figure(pairing: Pairing) -> bool:
    """Whether one of the statement's numbers is still given in digits. If none is, a caveat has nothing to qualify."""
    values = {quantity.value for quantity in pairing.old.quantities}
    return any(new.value in values and not new.is_spelled for new in pairing.after.quantities)


def _estimate_given_as_fact(pairing: Pairing) -> Iterator[Loss]:
    """Guards against "saves an estimated 30%" becoming "saves 30%". "Saves about 30%" still warns the reader."""
    marks = pairing.old.cues("computed")
    if not marks or not pairing.has_fewer("computed"):
        return
    if pairing.has_more("measured") or not pairing.after.count("computed", "approximate"):
        yield Loss("computed-as-measured", f'the figure is no longer marked as "{marks[0]}"')


def _lost_caveats(pairing: Pairing) -> Iterator[Loss]:
    """Guards against "up to 10x faster" becoming "10x faster"."""
    for kind in _CAVEATS:
        cues = pairing.old.cues(kind)
        if not cues or pairing.after.count(kind):
            continue
        if cues == ["within"]:  # "within 5 s" and "in 5 s" set the same deadline
            continue
        if kind == "approximate" and pairing.has_more("computed"):  # "about 30%" became "an estimated 30%"
            continue
        yield Loss("lost-caveat", f'a number lost its "{cues[0].strip()}"')
