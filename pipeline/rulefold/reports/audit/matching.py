"""The search for the new statements that stand for a changed one, by the terms that they share."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rulefold.reports.audit.clauses import Reading, likeness
from rulefold.reports.audit.statements import Statement

# A term in more statements than this tells none apart, and would make the search quadratic.
_MOST_HOLDERS = 64
_MOST_CANDIDATES = 64

# How well a new statement must fit an old one. The farther away it stands, the likelier a shared word is chance.
_FIT_IN_PLACE = 0.2
_FIT_IN_SAME_FILE = 0.4
_FIT_ELSEWHERE = 0.7
# What it adds to a candidate's likeness to stand in the same gap, under the same heading, or to be of the same kind.
_BONUS = 0.1

# A sentence may have been split into this many pieces, which stand within so many changed statements of the best one.
_MOST_PIECES = 4
_FARTHEST_PIECE = 2 * _MOST_PIECES
# The share of a piece's terms that must come from the old sentence: next to the best piece, and farther off.
_SHARE_OF_ADJACENT_PIECE = 0.3
_SHARE_OF_DISTANT_PIECE = 0.6


class Gap(NamedTuple):
    """A place that both texts have: between two unchanged new statements. At a file's edge, its path stands in."""

    before: Statement | str
    after: Statement | str


@dataclass(frozen=True)
class SuccessorSearch:
    """An index of the new statements that have no equal in the old text."""

    _gaps: Mapping[Statement, Gap]
    """Of the statements of both texts."""
    _new_paths: Collection[str]
    _order: Mapping[Reading, int]
    _holders: Mapping[tuple[Hashable, str], Sequence[Reading]]
    """For a neighbourhood and a term, the statements there that hold the term."""

    @classmethod
    def among(
        cls, fresh: Sequence[Reading], gaps: Mapping[Statement, Gap], new_paths: Collection[str]
    ) -> "SuccessorSearch":
        holders = defaultdict(list)
        for reading in fresh:
            for neighbourhood in _neighbourhoods(reading.statement, gaps):
                for term in reading.terms:
                    holders[neighbourhood, term].append(reading)
        order = {reading: number for number, reading in enumerate(fresh)}
        return cls(gaps, new_paths, order, holders)

    def successors(self, old: Reading) -> list[Reading]:
        """The new statements that stand for an old one, best first. There are none when it is gone."""
        candidates = self._candidates(old)
        fitting = [new for new in candidates if _fit(old, new) >= self._fit_needed(old, new)]
        if not fitting:
            return []
        best = max(fitting, key=lambda new: self._rank(old, new))
        pieces = [new for new in candidates if self._could_be_piece(old, new, best)]
        return _completed(old, best, pieces)

    def _candidates(self, old: Reading) -> list[Reading]:
        """The statements that share most terms with it. A term counts again in each neighbourhood that they share."""
        hits: Counter[Reading] = Counter()
        for neighbourhood in _neighbourhoods(old.statement, self._gaps):
            for term in old.terms:
                holders = self._holders.get((neighbourhood, term), ())
                if len(holders) <= _MOST_HOLDERS:
                    hits.update(holders)
        comparable = [new for new in hits if new.statement.is_code_block == old.statement.is_code_block]
        comparable.sort(key=lambda new: (-hits[new], self._order[new]))
        return comparable[:_MOST_CANDIDATES]

    def _is_in_place(self, old: Reading, new: Reading) -> bool:
        return self._gaps[new.statement] == self._gaps[old.statement]

    def _fit_needed(self, old: Reading, new: Reading) -> float:
        if self._is_in_place(old, new):
            return _FIT_IN_PLACE
        may_be_renamed = old.statement.path not in self._new_paths
        if new.statement.path == old.statement.path or may_be_renamed:
            return _FIT_IN_SAME_FILE
        return _FIT_ELSEWHERE

    def _rank(self, old: Reading, new: Reading) -> float:
        bonus_for_place = 0.0
        if self._is_in_place(old, new):
            bonus_for_place += _BONUS
        if new.statement.topic == old.statement.topic:
            bonus_for_place += _BONUS
        bonus_for_kind = _BONUS if new.statement.kind == old.statement.kind else 0.0
        return likeness(old, new) + bonus_for_place + bonus_for_kind

    def _could_be_piece(self, old: Reading, new: Reading, best: Reading) -> bool:
        """Whether a statement stands near the best successor, and is made of the old one's words."""
        distance = abs(self._order[new] - self._order[best])
        if new.statement.path != best.statement.path or distance > _FARTHEST_PIECE:
            return False
        share = _SHARE_OF_ADJACENT_PIECE if distance == 1 else _SHARE_OF_DISTANT_PIECE
        return len(new.terms & old.terms) >= share * len(new.terms)


def _neighbourhoods(statement: Statement, gaps: Mapping[Statement, Gap]) -> list[Hashable]:
    """The whole text, the file, the section and the gap. A term that is common in one may be rare in the next."""
    return [None, statement.path, (statement.path, statement.topic), gaps[statement]]


def _fit(old: Reading, new: Reading) -> float:
    """How much of the old statement the new one holds or, if it may be a remnant, how much of it comes from the old.

    "Reports stay in context" holds little of the long sentence that it was cut from, but all of it comes from there.
    A single shared term among others makes no remnant.
    """
    shared = len(old.terms & new.terms)
    share_of_old = shared / len(old.terms)
    if shared > 1 or new.terms <= old.terms:
        return max(share_of_old, shared / len(new.terms))
    return share_of_old


def _completed(old: Reading, best: Reading, pieces: Sequence[Reading]) -> list[Reading]:
    """The best successor, then the pieces that bring back most of the terms that are still missing."""
    chosen = [best]
    missing = old.terms - best.terms
    while missing and pieces and len(chosen) < _MOST_PIECES:
        piece = max(pieces, key=lambda new: len(new.terms & missing))
        if piece.terms.isdisjoint(missing):
            break
        chosen.append(piece)
        missing -= piece.terms
    return chosen
