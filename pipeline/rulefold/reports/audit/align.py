"""Which new statements stand for each old one. Equal ones pair off first, so the work grows with the change."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from rulefold.reports.audit.clauses import Reading, likeness
from rulefold.reports.audit.cues import CueKind, Cues
from rulefold.reports.audit.matching import Gap, SuccessorSearch
from rulefold.reports.audit.statements import Statement
from rulefold.reports.audit.wording import Wording

_text_in_section = attrgetter("key", "path", "topic")
# What a statement shares with its twin, nearest twin first: a text that is there twice pairs with the one in its place.
_TWINS_SHARE: tuple[Callable[[Statement], Hashable], ...] = (
    attrgetter("key", "path", "topic", "verdict"),
    _text_in_section,
    attrgetter("key", "path"),
    attrgetter("key"),
)

# When an old statement may share a successor with a likelier one: the successor holds this much of it,
_SHARE_HELD = 0.7
# or holds this much of it that the likelier one does not account for.
_SHARE_OF_ITS_OWN = 0.2


@dataclass(frozen=True)
class Pairing:
    """A changed statement and what became of it."""

    old: Reading
    before: Wording
    """Every old statement that `after` stands for: this one, and any that were joined with it."""
    after: Wording
    """The new statements that stand for it, best first. Empty when it is gone."""

    def has_fewer(self, *kinds: CueKind) -> bool:
        """Whether the new text has fewer cues of these kinds than the old."""
        return self.after.count(*kinds) < self.before.count(*kinds)

    def has_more(self, *kinds: CueKind) -> bool:
        return self.after.count(*kinds) > self.before.count(*kinds)

    @property
    def new_terms(self) -> frozenset[str]:
        """The terms that came in with the change."""
        return self.after.terms - self.before.terms


@dataclass(frozen=True, eq=False)
class Stretch:
    """The sentences that changed between two unchanged statements, as they were and as they are."""

    before: Wording
    after: Wording


@dataclass(frozen=True)
class Alignment:
    """How an old text maps to a new one. Each old statement is either in `twins` or in `changed`."""

    twins: dict[Statement, Statement]
    """For each unchanged statement, its equal in the new text."""
    changed: list[Pairing]
    stretches: list[Stretch]
    """The changed sentences once more, grouped by their place rather than by their words."""


def align(old: Sequence[Statement], new: Sequence[Statement], cues: Cues) -> Alignment:
    """Find out what became of each old statement."""
    twins = _find_twins(old, new)
    unchanged = {twin: twin for twin in twins.values()}
    gaps = _gaps(old, twins) | _gaps(new, unchanged)
    changed = [Reading(statement, cues) for statement in old if statement not in twins]
    fresh = [Reading(statement, cues) for statement in new if statement not in unchanged]

    search = SuccessorSearch.among(fresh, gaps, new_paths={statement.path for statement in new})
    successors = _without_borrowed({reading: search.successors(reading) for reading in changed})
    return Alignment(twins, _pairings(successors), _stretches(changed, fresh, gaps))


def _find_twins(old: Sequence[Statement], new: Sequence[Statement]) -> dict[Statement, Statement]:
    """Pair equal statements: under the same heading first, then in the same file, then anywhere."""
    twins: dict[Statement, Statement] = {}
    for shared in _TWINS_SHARE:
        taken = set(twins.values())
        free = defaultdict(list)
        for statement in reversed(new):  # so that `pop` gives the first
            if statement not in taken:
                free[shared(statement)].append(statement)
        for statement in old:
            if statement not in twins and free.get(shared(statement)):
                twins[statement] = free[shared(statement)].pop()

    # Saying a thing once where its section said it twice loses nothing.
    still_said = {_text_in_section(statement): statement for statement in new}
    for statement in old:
        if statement not in twins and _text_in_section(statement) in still_said:
            twins[statement] = still_said[_text_in_section(statement)]
    return twins


def _gaps(statements: Sequence[Statement], anchors: Mapping[Statement, Statement]) -> dict[Statement, Gap]:
    """The gap in which each statement stands. `anchors` gives the new statement for each that is unchanged."""

    def last_anchor_seen(ordered: Iterable[Statement]) -> dict[Statement, Statement | str]:
        last_in_file: dict[str, Statement] = {}
        found: dict[Statement, Statement | str] = {}
        for statement in ordered:
            found[statement] = last_in_file.get(statement.path, statement.path)
            if statement in anchors:
                last_in_file[statement.path] = anchors[statement]
        return found

    before = last_anchor_seen(statements)
    after = last_anchor_seen(reversed(statements))
    return {statement: Gap(before[statement], after[statement]) for statement in statements}


def _without_borrowed(successors: Mapping[Reading, list[Reading]]) -> dict[Reading, list[Reading]]:
    """Keep a deleted sentence from hiding behind a reworded neighbour that merely shares its subject.

    Of "Cache the result. Log the result.", only "Cache each result" may be left. That belongs to the first sentence,
    which it is most like, so the second is gone.
    """
    owners: dict[Reading, Reading] = {}
    for old, found in successors.items():
        for new in found:
            if new not in owners or likeness(old, new) > likeness(owners[new], new):
                owners[new] = old
    return {old: [new for new in found if _has_a_claim(old, new, owners[new])] for old, found in successors.items()}


def _has_a_claim(old: Reading, new: Reading, owner: Reading) -> bool:
    """Whether a new statement stands for this old one, given the `owner` that it is most like."""
    shared = old.terms & new.terms
    if old is owner or len(shared) >= _SHARE_HELD * len(old.terms):
        return True
    return len(shared - owner.terms) >= max(_SHARE_OF_ITS_OWN * len(old.terms), 1)


def _pairings(successors: Mapping[Reading, list[Reading]]) -> list[Pairing]:
    """A pairing for each changed statement. Those with the same successors share their two wordings."""
    predecessors = defaultdict(list)
    for old, found in successors.items():
        for new in found:
            predecessors[new].append(old)

    wordings: dict[tuple[Reading, ...], tuple[Wording, Wording]] = {}
    pairings = []
    for old, found in successors.items():
        key = tuple(found)
        if key not in wordings:
            joined = dict.fromkeys(other for new in found for other in predecessors[new])
            wordings[key] = Wording(list(joined)), Wording(found)
        before, after = wordings[key]
        pairings.append(Pairing(old, before, after))
    return pairings


def _stretches(changed: Sequence[Reading], fresh: Sequence[Reading], gaps: Mapping[Statement, Gap]) -> list[Stretch]:
    """A stretch for each gap in which sentences went and others came."""

    def sentences_by_gap(readings: Sequence[Reading]) -> dict[Gap, list[Reading]]:
        groups = defaultdict(list)
        for reading in readings:
            if reading.statement.kind == "sentence":
                groups[gaps[reading.statement]].append(reading)
        return groups

    went = sentences_by_gap(changed)
    came = sentences_by_gap(fresh)
    return [Stretch(Wording(went[gap]), Wording(came[gap])) for gap in went if gap in came]
