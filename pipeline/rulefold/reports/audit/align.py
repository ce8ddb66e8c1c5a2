"""Which new statements stand for each old one. Equal ones pair off first, so the work grows with the change."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rulefold.reports.audit.clauses import Reading
from rulefold.reports.audit.cues import Cues
from rulefold.reports.audit.statements import Statement

_POSTINGS = 64  # a term in more statements than this tells none apart, and would make the search quadratic
_PIECES = 4  # a sentence may have been split into this many
_ENOUGH = 0.4
_ENOUGH_IN_PLACE = 0.2
_ENOUGH_ELSEWHERE = 0.7


@dataclass(frozen=True)
class Pairing:
    old: Reading
    new: list[Reading]
    """Best first; empty when the statement is gone."""
    merged: list[Reading]
    """Every old statement that those new ones stand for, this one included."""


@dataclass(frozen=True, eq=False)
class Stretch:
    """The sentences that changed between two unchanged ones, as they were and as they are."""

    old: list[Reading]
    new: list[Reading]


@dataclass(frozen=True)
class Alignment:
    same: dict[Statement, Statement]
    changed: list[Pairing]
    stretches: list[Stretch]


def align(old: Sequence[Statement], new: Sequence[Statement], cues: Cues) -> Alignment:
    same = _pair_equal(old, new)
    taken = set(same.values())
    fresh = [Reading(statement, cues) for statement in new if statement not in taken]
    finder = _Matcher(fresh, _gaps(new, {twin: twin for twin in taken}), {statement.path for statement in new})
    gaps = _gaps(old, same)
    changed = [Reading(statement, cues) for statement in old if statement not in same]
    covers = {reading: finder.cover(reading, gaps[reading.statement]) for reading in changed}
    covers = _without_borrowed(covers)

    users: dict[Reading, list[Reading]] = defaultdict(list)
    for reading, cover in covers.items():
        for piece in cover:
            users[piece].append(reading)
    stretches: dict[Gap, Stretch] = defaultdict(lambda: Stretch([], []))
    for reading in changed:
        stretches[gaps[reading.statement]].old.extend([reading] * (reading.statement.kind == "sentence"))
    for reading in fresh:
        stretches[finder.gaps[reading.statement]].new.extend([reading] * (reading.statement.kind == "sentence"))
    return Alignment(
        same,
        [
            Pairing(reading, cover, [*dict.fromkeys(user for piece in cover for user in users[piece][:_POSTINGS])])
            for reading, cover in covers.items()
        ],
        [stretch for stretch in stretches.values() if stretch.old and stretch.new],
    )


def _pair_equal(old: Sequence[Statement], new: Sequence[Statement]) -> dict[Statement, Statement]:
    """Under the same heading first, then in the same file, then anywhere."""
    same: dict[Statement, Statement] = {}
    for width in (4, 3, 2, 1):
        taken = set(same.values())
        free: dict[tuple[str, ...], list[Statement]] = defaultdict(list)
        for statement in reversed(new):
            if statement not in taken:
                free[_place(statement)[:width]].append(statement)
        for statement in old:
            if statement not in same and (twins := free.get(_place(statement)[:width])):
                same[statement] = twins.pop()
    # Saying a thing once where it was said twice loses nothing.
    kept = {_place(statement)[:3]: statement for statement in new}
    return {s: kept[_place(s)[:3]] for s in old if _place(s)[:3] in kept} | same


def _place(statement: Statement) -> tuple[str, ...]:
    return statement.key, statement.path, statement.topic, statement.verdict


Gap = tuple[Statement | str, Statement | str]


def _gaps(statements: Sequence[Statement], anchors: dict[Statement, Statement]) -> dict[Statement, Gap]:
    """For each statement, the unchanged new statements before and after it; at a file's edge, the file."""

    def nearest(ordered: Iterable[Statement]) -> dict[Statement, Statement | str]:
        last: dict[str, Statement] = {}
        found: dict[Statement, Statement | str] = {}
        for statement in ordered:
            found[statement] = last.get(statement.path, statement.path)
            if statement in anchors:
                last[statement.path] = anchors[statement]
        return found

    before, after = nearest(statements), nearest(reversed(statements))
    return {statement: (before[statement], after[statement]) for statement in statements}


class _Matcher:
    def __init__(self, fresh: Sequence[Reading], gaps: dict[Statement, Gap], paths: set[str]) -> None:
        self.gaps, self.paths = gaps, paths
        self.order = {reading: number for number, reading in enumerate(fresh)}
        self.postings: dict[tuple[object, str], list[Reading]] = defaultdict(list)
        for reading in fresh:
            statement = reading.statement
            for scope in (None, statement.path, (statement.path, statement.topic), gaps[statement]):
                for term in reading.terms:
                    self.postings[scope, term].append(reading)

    def cover(self, old: Reading, gap: Gap) -> list[Reading]:
        statement = old.statement
        hits: Counter[Reading] = Counter()
        for scope in (None, statement.path, (statement.path, statement.topic), gap):
            for term in old.terms:
                if len(holders := self.postings.get((scope, term), ())) <= _POSTINGS:
                    hits.update(holders)
        is_code = statement.kind in ("code", "example")
        alike = [new for new in hits if (new.statement.kind in ("code", "example")) == is_code]
        nearest = sorted(alike, key=lambda new: (-hits[new], self.order[new]))[:_POSTINGS]
        fitting = [new for new in nearest if self._fit(old, new) >= self._needed(old, new, gap)]
        if not fitting:
            return []

        def rank(new: Reading) -> float:
            same_place = (self.gaps[new.statement] == gap) + (new.statement.topic == statement.topic)
            return likeness(old, new) + 0.1 * same_place + 0.1 * (new.statement.kind == statement.kind)

        cover = [max(fitting, key=rank)]
        missing = old.terms - cover[0].terms
        beside = [new for new in nearest if self._is_piece(old, new, cover[0])]
        while missing and beside and len(cover) < _PIECES:
            piece = max(beside, key=lambda new: len(new.terms & missing))
            if not piece.terms & missing:
                break
            cover.append(piece)
            missing -= piece.terms
        return cover

    def _is_piece(self, old: Reading, new: Reading, best: Reading) -> bool:
        distance = abs(self.order[new] - self.order[best])
        is_made_of_it = len(new.terms & old.terms) >= len(new.terms) * (0.3 if distance == 1 else 0.6)
        return new.statement.path == best.statement.path and distance <= 2 * _PIECES and is_made_of_it

    def _needed(self, old: Reading, new: Reading, gap: Gap) -> float:
        if self.gaps[new.statement] == gap:
            return _ENOUGH_IN_PLACE
        is_near = new.statement.path == old.statement.path or old.statement.path not in self.paths
        return _ENOUGH if is_near else _ENOUGH_ELSEWHERE

    @staticmethod
    def _fit(old: Reading, new: Reading) -> float:
        """How much of the old the new holds; or how much of the new comes from the old, when it is a remnant."""
        shared = len(old.terms & new.terms)
        return max(shared / len(old.terms), shared / len(new.terms) if shared > 1 or new.terms <= old.terms else 0)


def likeness(old: Reading, new: Reading) -> float:
    return 2 * len(old.terms & new.terms) / (len(old.terms) + len(new.terms))


def _without_borrowed(covers: dict[Reading, list[Reading]]) -> dict[Reading, list[Reading]]:
    """A deleted sentence must not hide behind a reworded neighbour that merely shares its subject."""
    owners: dict[Reading, Reading] = {}
    for old, cover in covers.items():
        for new in cover:
            if new not in owners or likeness(old, new) > likeness(owners[new], new):
                owners[new] = old

    def has_a_claim(old: Reading, new: Reading) -> bool:
        own = old.terms & new.terms - owners[new].terms
        is_held = len(old.terms & new.terms) >= _ENOUGH_ELSEWHERE * len(old.terms)
        return owners[new] is old or is_held or len(own) >= max(_ENOUGH_IN_PLACE * len(old.terms), 1)

    return {old: [new for new in cover if has_a_claim(old, new)] for old, cover in covers.items()}
