"""The tests for a statement that was edited: what changed in meaning between it and those that stand for it."""

from collections.abc import Iterator

from rulefold.reports.audit.align import Pairing
from rulefold.reports.audit.compare.flips import flips
from rulefold.reports.audit.compare.numbers import number_losses
from rulefold.reports.audit.compare.omissions import omissions
from rulefold.reports.audit.compare.weakening import weakening
from rulefold.reports.audit.losses import Loss


def edit_losses(pairing: Pairing) -> Iterator[Loss]:
    """What a statement lost on the way to its successors, of which it has at least one."""
    kind = pairing.old.statement.kind
    if kind == "example":  # it only illustrates the rule, and may change freely
        return
    if kind == "code":
        yield from _code_changes(pairing)
        return
    yield from flips(pairing)
    yield from weakening(pairing)
    if kind != "heading":  # a title is a name, and names get shortened
        yield from omissions(pairing)
    yield from number_losses(pairing)


def _code_changes(pairing: Pairing) -> Iterator[Loss]:
    """Code that is part of the rule may be laid out anew, or added to at either end. Any other edit is reported."""
    best = pairing.after.readings[0]
    if _without_spaces(pairing.old.text) not in _without_spaces(best.text):
        yield Loss("changed-code", "code that is part of the rule changed")


def _without_spaces(code: str) -> str:
    return "".join(code.split())
