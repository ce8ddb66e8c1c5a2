"""Statements that nothing in the new text stands for: which of them matter, and what to call their loss."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from rulefold.base.diagnostics import Position
from rulefold.reports.audit.clauses import Clause, Reading
from rulefold.reports.audit.cues import Cues
from rulefold.reports.audit.findings import Finding, finding, passage_at, passage_of
from rulefold.reports.audit.losses import LOST_SENTENCE, Loss, name_the_loss
from rulefold.reports.audit.statements import Statement

# A heading with a negation and no more terms than this, such as "When not to use", gives its list its sense.
_MOST_TERMS_OF_SIGNPOST = 1
# A sentence that ends in a colon and has no more terms than this, such as "For instance:", only announces the next.
_MOST_TERMS_OF_CAPTION = 2


@dataclass(frozen=True)
class Whereabouts:
    """The old statements, and where each of them went."""

    statements: Sequence[Statement]
    survivors: Collection[Statement]
    """Those that something in the new text stands for."""
    previous: Mapping[Statement, Statement]
    """The statement before each, in the same file."""
    places: Mapping[Statement, Position]
    """Where each stands in the new text. One that is gone would stand with the last survivor before it."""

    @classmethod
    def trace(
        cls,
        statements: Sequence[Statement],
        successors: Mapping[Statement, Statement],
        top_of_new_file: Callable[[str], Position],
    ) -> "Whereabouts":
        previous = {second: first for first, second in pairwise(statements) if first.path == second.path}
        places: dict[Statement, Position] = {}
        for statement in statements:
            if statement in successors:
                places[statement] = successors[statement].at
            elif statement in previous:
                places[statement] = places[previous[statement]]
            else:
                places[statement] = top_of_new_file(statement.path)
        return cls(statements, successors.keys(), previous, places)

    def grouped_by(self, key: Callable[[Statement], Hashable]) -> list[list[Statement]]:
        groups = defaultdict(list)
        for statement in self.statements:
            groups[key(statement)].append(statement)
        return list(groups.values())


def removal_findings(
    gone: Sequence[Reading], old: Whereabouts, new_paths: Collection[str], cues: Cues
) -> Iterator[Finding]:
    """A finding for each file or section that went as a whole, then one for each other statement that is missed."""
    unreported = {reading.statement: reading for reading in gone if _is_missed(reading)}

    files = old.grouped_by(attrgetter("path"))
    sections = old.grouped_by(attrgetter("path", "topic"))
    deleted_files = [file for file in files if _is_deleted(file, unreported, old, new_paths)]
    whole_files = [file for file in files if _is_wiped_out(file, old)]
    whole_sections = [section for section in sections if _is_wiped_out(section, old)]
    for rule in (*deleted_files, *whole_files, *whole_sections):
        lost = [statement for statement in rule if statement in unreported]
        if lost:
            yield _lost_rule(rule[0], lost, old)
        for statement in lost:
            del unreported[statement]

    for statement, reading in unreported.items():
        loss = _name_the_removal(reading, _surviving_clauses_before(statement, old, cues))
        yield finding(loss.kind, loss.message, passage_of([statement]), passage_at(old.places[statement]))


def _is_missed(old: Reading) -> bool:
    """Whether it matters that a statement went. An example may go, and so may a plain heading or a caption."""
    if old.statement.kind == "example":
        return False
    denies_or_excepts = bool(old.cues("negation") or old.cues("exception"))
    if old.statement.kind == "heading":
        return denies_or_excepts and len(old.terms) <= _MOST_TERMS_OF_SIGNPOST
    is_caption = old.statement.text.rstrip("*_").endswith(":") and len(old.terms) <= _MOST_TERMS_OF_CAPTION
    return denies_or_excepts or (bool(old.terms) and not is_caption)


def _is_deleted(
    file: Sequence[Statement], missed: Collection[Statement], old: Whereabouts, new_paths: Collection[str]
) -> bool:
    """Whether a file is gone, and more of it was lost than has moved to other files."""
    if file[0].path in new_paths:
        return False
    lost = [statement for statement in file if statement in missed]
    moved = [statement for statement in file if statement in old.survivors]
    return len(lost) > len(moved)


def _is_wiped_out(statements: Sequence[Statement], old: Whereabouts) -> bool:
    """Whether these are a heading and its text, of which nothing is left."""
    return statements[0].kind == "heading" and not any(statement in old.survivors for statement in statements)


def _lost_rule(opening: Statement, lost: Sequence[Statement], old: Whereabouts) -> Finding:
    """One finding for all that a file or a section lost, named by its first statement."""
    text = " ".join(statement.text for statement in lost)
    if opening not in lost:
        text = f"{opening.text}: {text}"
    return finding("lost-rule", "a whole rule is gone", passage_at(opening.at, text), passage_at(old.places[opening]))


def _surviving_clauses_before(statement: Statement, old: Whereabouts, cues: Cues) -> list[Clause]:
    """The clauses of the sentence just before, if that is still there."""
    previous = old.previous.get(statement)
    if previous and previous.kind == "sentence" and previous in old.survivors:
        return Reading(previous, cues).clauses
    return []


def _name_the_removal(old: Reading, clauses_before: Sequence[Clause]) -> Loss:
    """Say what a statement did for the sentence before it, if anything.

    It may have been its other half, as in "Cache the result. But clear it on sign-out.", or its way out, as in
    "Do not log tokens. Log the session id."
    """
    if old.statement.kind == "code":
        return Loss("changed-code", "code that is part of the rule is gone")
    loss = name_the_loss(old, lost=old.clauses, kept=clauses_before)
    if loss.kind in ("lost-exception", "lost-alternative"):
        return loss
    opening = old.clauses[0]
    if clauses_before and (old.cues_in(opening, "contrast") or old.cues_in(opening, "alternative")):
        return loss
    return LOST_SENTENCE
