"""A sentence as clauses, each with its terms and whether it is negated.

A term is the stem of a word that carries content. "Never delete large files" has the terms of "remove", "large" and
"file": the cue is left out, and a synonym is replaced.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from rulefold.base.words import stem, terms
from rulefold.reports.audit.cues import CueKind, Cues
from rulefold.reports.audit.quantities import Quantity, quantities
from rulefold.reports.audit.statements import Statement

_INLINE_CODE = re.compile(r"`[^`]*+`")
_CLAUSE_OPENERS = (
    r"but|unless|except|because|since|so|although|though|whereas|otherwise|while|if|when(?:ever)?|until|before"
    r"|after|prior to|outside of|without|instead of|rather than|in place of|as opposed to|other than|as long as"
    r"|provided|which|and|to (?:avoid|prevent)"
)
_AFTER_KOREAN_CONNECTIVE = (
    r"(?<=지만)|(?<=[하두쓰]되)|(?<=[가-힣][고며면])(?<!화면)|(?<=대신)|(?<=없이)|(?<=때)|(?<=때[는만])"
    r"|(?<=경우)|(?<=경우[에는만])|(?<=경우에[는만])|(?<=므로)|(?<=아니라)"
)
_CLAUSE_BOUNDARY = re.compile(
    rf"(?P<code>{_INLINE_CODE.pattern})"  # no boundary: it is matched so that nothing inside it is
    r"|[;()—，；]|(?<=:) |,(?!\d{3})| -+ |→"  # punctuation, but not the comma of 1,000
    rf"| (?=(?:{_CLAUSE_OPENERS})\b)"  # the space before an English conjunction
    rf"|(?:{_AFTER_KOREAN_CONNECTIVE}) "  # the space after a Korean one
)
# "Prefer A over B" is read as "prefer A instead of B", which makes B a negated clause.
_PREFERENCE = re.compile(
    r"\b(?P<preferred>(?:prefer|favou?r|choose|prioriti[sz]e)\w* .{1,200}?) (?:over|to(?= \w+ing\b)) "
)
# The first two syllables stand for a Korean word. A particle that hangs on a Latin word or on code has no stem.
_KOREAN_WORD = re.compile(r"(?<![가-힣\w`])(?P<stem>[가-힣]{1,2})[가-힣]*|[가-힣]+")

_CUES_WITHOUT_CONTENT: tuple[CueKind, ...] = (
    "negation", "weak", "strong", "advice", "exception", "condition", "contrast", "approximate",
)  # fmt: skip
# Words that a summary drops or adds without changing a rule.
_FILLER = (
    "use using utilize employ ensure make sure please note remember just simply really very all any each every example"
    " instance following below above order because since thus therefore instead prefer favor choose one own both"
    " 합니 한다 하는 있습 있다 있는 있으 됩니 된다 것 것을 것이 것은 수 등 및 또는 그 이"
    " 습니 니다 사용 씁니 쓴다 따라 그리"
)
# Semicolons part the groups. The first word of each stands for the others.
_SYNONYMS = (
    "remove delete drop eliminate; large big huge; small tiny; fast quick rapid; create build construct generate;"
    " short brief concise; keep retain maintain preserve; put place; start begin; check verify validate confirm;"
    " need require; show display; change modify alter; error failure; allow permit let; give provide supply;"
    " call invoke; run execute; get obtain retrieve fetch; many multiple several; stay remain; cause lead;"
    " reduce lower decrease cut; improve enhance; unnecessary needless; help assist; store save persist; hard difficult"
)
_FILLER_TERMS = frozenset(terms(_FILLER))
_USUAL_TERM = {stem(word): stem(group.split()[0]) for group in _SYNONYMS.split(";") for word in group.split()}


@dataclass(frozen=True)
class Clause:
    """A part of a sentence that can be lost or negated by itself."""

    text: str
    terms: frozenset[str]
    negated: bool


class Reading:
    """What is compared of one statement. Each part is worked out when it is first asked for."""

    def __init__(self, statement: Statement, cues: Cues) -> None:
        self.statement = statement
        self.text = statement.key
        self._cues = cues

    def cues(self, kind: CueKind) -> list[str]:
        """The cues of one kind in the whole statement."""
        return self._cues_outside_code(kind, self.text)

    def cues_in(self, clause: Clause, kind: CueKind) -> list[str]:
        return self._cues_outside_code(kind, clause.text)

    @cached_property
    def clauses(self) -> list[Clause]:
        """The clauses in order. A block of code is a single one."""
        if self.statement.is_code_block:
            return [Clause(self.text, frozenset(terms(self.text)), negated=False)]
        found: list[Clause] = []
        for text in _cut_into_clauses(self.text):
            negations = len(self._cues_outside_code("negation", text))
            clause = Clause(text, self._content_terms(text), negated=negations % 2 == 1)
            if found and _leads_in(found[-1], negations):
                lead_in = found.pop()
                clause = Clause(f"{lead_in.text} {text}", clause.terms, lead_in.negated or clause.negated)
            found.append(clause)
        return found

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(term for clause in self.clauses for term in clause.terms)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return quantities(self.text)

    def _cues_outside_code(self, kind: CueKind, text: str) -> list[str]:
        return self._cues.find(kind, _INLINE_CODE.sub("code", text))

    def _content_terms(self, text: str) -> frozenset[str]:
        content = self._cues.remove(text, _CUES_WITHOUT_CONTENT)
        content = _KOREAN_WORD.sub(r" \g<stem> ", content)
        return frozenset(_USUAL_TERM.get(term, term) for term in terms(content)) - _FILLER_TERMS


def likeness(old: Reading, new: Reading) -> float:
    """The share of their terms that two statements have in common, from 0 to 1. One of them must have a term."""
    return 2 * len(old.terms & new.terms) / (len(old.terms) + len(new.terms))


def _cut_into_clauses(text: str) -> list[str]:
    text = _PREFERENCE.sub(r"\g<preferred> instead of ", text)
    one_on_each_line = _CLAUSE_BOUNDARY.sub(lambda match: match["code"] or "\n", text)
    return [line.strip() for line in one_on_each_line.split("\n") if line.strip()]


def _leads_in(clause: Clause, negations_after: int) -> bool:
    """Whether a clause only opens the next one, as "Don't:" does in "Don't: log tokens".

    The two stay apart when they hold two negations, which would cancel out in one clause.
    """
    if clause.terms:
        return False
    return negations_after == 0 if clause.negated else negations_after <= 1
