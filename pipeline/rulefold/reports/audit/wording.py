"""Several statements read as one text."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from rulefold.base.words import stem
from rulefold.reports.audit.clauses import Reading
from rulefold.reports.audit.cues import CueKind
from rulefold.reports.audit.quantities import Quantity
from rulefold.reports.audit.statements import Statement


class Wording:
    """One side of a comparison. It is several statements where sentences were split or joined.

    When a long list became one sentence, each of its items is compared with the help of the same wording. So every
    answer is kept, and none may be worked out again for each item.
    """

    def __init__(self, readings: Sequence[Reading]) -> None:
        self.readings = readings
        self._cues: dict[CueKind, list[str]] = {}

    def __len__(self) -> int:
        return len(self.readings)

    @property
    def statements(self) -> list[Statement]:
        return [reading.statement for reading in self.readings]

    def cues(self, kind: CueKind) -> list[str]:
        if kind not in self._cues:
            self._cues[kind] = [cue for reading in self.readings for cue in reading.cues(kind)]
        return self._cues[kind]

    def count(self, *kinds: CueKind) -> int:
        """How many cues of these kinds it holds."""
        return sum(len(self.cues(kind)) for kind in kinds)

    @cached_property
    def text(self) -> str:
        """The statements, one on each line."""
        return "\n".join(reading.text for reading in self.readings)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(term for reading in self.readings for term in reading.terms)

    @cached_property
    def holders(self) -> Counter[str]:
        """How many of the statements hold each term."""
        return Counter(term for reading in self.readings for term in reading.terms)

    @cached_property
    def stems(self) -> frozenset[str]:
        """The stem of every word. Unlike `terms`, this keeps cues such as "before" and "without"."""
        return frozenset(stem(word) for word in re.findall(r"\w+", self.text))

    @cached_property
    def signs(self) -> dict[str, set[bool]]:
        """For each term, whether the clauses that hold it are negated: some may be, and others not."""
        signs = defaultdict(set)
        for reading in self.readings:
            for clause in reading.clauses:
                for term in clause.terms:
                    signs[term].add(clause.negated)
        return dict(signs)

    @cached_property
    def negated_terms(self) -> frozenset[str]:
        """The terms that stand in negated clauses only."""
        return frozenset(term for term, signs in self.signs.items() if signs == {True})

    @cached_property
    def quantities(self) -> list[Quantity]:
        return [quantity for reading in self.readings for quantity in reading.quantities]

    @cached_property
    def times_given(self) -> Counter[str]:
        """How often each number is given, by its value."""
        return Counter(quantity.value for quantity in self.quantities)

    @cached_property
    def times_given_in_unit(self) -> Counter[tuple[str, str]]:
        """The same, by value and unit."""
        return Counter((quantity.value, quantity.unit) for quantity in self.quantities)
