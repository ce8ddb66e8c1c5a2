"""A sentence as clauses, each with its content terms and whether it is negated."""

import re
from dataclasses import dataclass
from functools import cached_property

from rulefold.base.words import stem, terms
from rulefold.reports.audit.cues import Cues
from rulefold.reports.audit.quantities import Quantity, quantities
from rulefold.reports.audit.statements import Statement

_BOUNDARY = re.compile(
    r"(?P<code>`[^`]*+`)|(?P<cut>[;()—，；]|(?<=:) |,(?!\d{3})| -+ |→)"
    r"| (?=(?:but|unless|except|because|since|so|although|though|whereas|otherwise|while|if|when(?:ever)?|until|before"
    r"|after|prior to|outside of|without|instead of|rather than|in place of|as opposed to|other than|as long as"
    r"|provided|which|and|to (?:avoid|prevent))\b)"
    r"|(?:(?<=지만)|(?<=[하두쓰]되)|(?<=[가-힣][고며면])(?<!화면)|(?<=대신)|(?<=없이)|(?<=때)|(?<=때[는만])|(?<=경우)|(?<=경우[에는만])"
    r"|(?<=경우에[는만])|(?<=므로)|(?<=아니라)) "
)
_PREFERENCE = re.compile(r"\b((?:prefer|favou?r|choose|prioriti[sz]e)\w* .{1,200}?) (?:over|to(?= \w+ing\b)) ")
_HANGUL_WORD = re.compile(r"(?<![가-힣\w`])([가-힣]{1,2})[가-힣]*|[가-힣]+")
_CUES_WITHOUT_CONTENT = ("negation", "weak", "strong", "advice", "exception", "condition", "contrast", "approximate")
_FILLER = (
    "use using utilize employ ensure make sure please note remember just simply really very all any each every example"
    " instance following below above order because since thus therefore instead prefer favor choose one own both"
    " 합니 한다 하는 있습 있다 있는 있으 됩니 된다 것 것을 것이 것은 수 등 및 또는 그 이"
    " 습니 니다 사용 씁니 쓴다 따라 그리"
)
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
    text: str
    terms: frozenset[str]
    negated: bool


class Reading:
    """What is compared of one statement. Worked out only for those that changed."""

    def __init__(self, statement: Statement, cues: Cues) -> None:
        self.statement = statement
        self.text = statement.key
        self._cues = cues

    def cues(self, kind: str) -> list[str]:
        return self._cues.find(kind, self._prose(self.text))

    def cues_in(self, clause: Clause, kind: str) -> list[str]:
        return self._cues.find(kind, self._prose(clause.text))

    @cached_property
    def clauses(self) -> list[Clause]:
        if self.statement.kind in ("code", "example"):
            return [Clause(self.text, frozenset(terms(self.text)), False)]
        marked = _BOUNDARY.sub(lambda cut: cut["code"] or "\n", _PREFERENCE.sub(r"\1 instead of ", self.text))
        found: list[Clause] = []
        for text in filter(None, map(str.strip, marked.split("\n"))):
            negations = len(self._cues.find("negation", self._prose(text)))
            content = _HANGUL_WORD.sub(r" \1 ", self._cues.remove(text, _CUES_WITHOUT_CONTENT))
            own = frozenset(_USUAL_TERM.get(term, term) for term in terms(content)) - _FILLER_TERMS
            if found and not found[-1].terms and negations + found[-1].negated < 2:  # a lead-in, such as "Don't:"
                before = found.pop()
                text, negations = f"{before.text} {text}", negations + before.negated
            found.append(Clause(text, own, negations % 2 == 1))
        return found

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(clause.terms for clause in self.clauses))

    @cached_property
    def quantities(self) -> list[Quantity]:
        return quantities(self.text)

    @staticmethod
    def _prose(text: str) -> str:
        return re.sub(r"`[^`]*+`", "code", text)
