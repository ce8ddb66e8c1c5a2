"""Which rule a correction is about. A wrong answer sends a team to change the wrong rule, so in doubt there is none.

The weights and bounds were chosen on two sets of conversations. `scripts/score_history.py` scores them on others.
"""

from typing import NamedTuple

from rulefold.history.objections import Objection
from rulefold.history.signals.checking import EditChecker, EditFindings
from rulefold.history.signals.exchanges import Exchange
from rulefold.history.signals.rule_texts import RuleTexts
from rulefold.history.wording import code_words, subject_words
from rulefold.model.ref import RuleRef
from rulefold.selection.glossary import with_translations

# What speaks for a rule. The unit is that of `RuleTexts`: about one word that only this rule has.
_TALK_WEIGHT = 2.0
_CODE_WEIGHT = 0.9
_FOR_A_TRIGGER = 2.5
_FOR_A_VIOLATION = 4.0

# What the best rule needs.
_LEAST_LEAD = 3.0
_CLEAR_FACTOR = 1.5
_SOME_TALK = 1.2
_MUCH_TALK = 2.5
_AGREEING_CODE = 2.0
_SOME_OF_THE_WORDS = 0.3
_MOST_OF_THE_WORDS = 0.5

_CODE_CHARS = 3_000
_LAST_COMMANDS = 2


class RuleFit(NamedTuple):
    """What a correction is about."""

    rule: RuleRef | None
    """None where no rule is clearly meant."""
    is_near_a_rule: bool = False
    """Whether some rule may be meant all the same, so that a new one is not called for."""
    findings: EditFindings = EditFindings(set(), set())


def best_fit(texts: RuleTexts, checker: EditChecker, work: Exchange, reply: Exchange, how_sure: Objection) -> RuleFit:
    """`work` is what the agent did. `reply` starts with what the person said of it."""
    if how_sure < Objection.PLAIN and not work.edits:
        return RuleFit(None)
    own_words = subject_words(reply.said.text)
    words = [*own_words, *subject_words("".join(reply.answers[:1]))]
    translations = [(term,) for term in with_translations([term for word in words for term in word]) if term.isascii()]
    talk = texts.scores({*words, *translations})
    if how_sure < Objection.PLAIN and max(talk.values(), default=0) < _SOME_TALK:
        return RuleFit(None)

    findings = checker.findings(work.edits)
    done = "\n".join([*work.commands[-_LAST_COMMANDS:], *(edit.text for edit in work.edits)])
    code = texts.scores(code_words(done[-_CODE_CHARS:]))
    totals = {
        ref: _TALK_WEIGHT * talk[ref]
        + _CODE_WEIGHT * code[ref]
        + _FOR_A_TRIGGER * (ref in findings.triggered)
        + _FOR_A_VIOLATION * (ref in findings.broken)
        for ref in sorted({*talk, *code, *map(RuleRef, findings.triggered)})
    }
    if not totals:
        return RuleFit(None)
    best, *others = sorted(totals, key=totals.__getitem__, reverse=True)
    next_best = totals[others[0]] if others else 0
    shared = sum(best in texts.weights(word) for word in own_words)
    share = shared / max(len(own_words), 1)
    is_plain = how_sure == Objection.PLAIN

    # "No, use pnpm": most of what the person says is in the rule. A single word needs the agent's work to agree.
    echoes_the_rule = is_plain and share >= _MOST_OF_THE_WORDS
    if echoes_the_rule and (shared > 1 or code[best] > 0) and totals[best] >= _CLEAR_FACTOR * next_best:
        return RuleFit(best, True, findings)

    # Code is like many rules that nobody complained of, so the talk must always speak for the rule too.
    if best in findings.broken:
        is_supported = talk[best] > 0
    elif best in findings.triggered:
        is_supported = talk[best] >= _SOME_TALK
    else:
        words_agree = is_plain and shared > 1 and share >= _SOME_OF_THE_WORDS
        is_supported = talk[best] >= _MUCH_TALK and (words_agree or code[best] >= _AGREEING_CODE)
    is_clear = totals[best] - next_best >= _LEAST_LEAD
    return RuleFit(best if is_supported and is_clear else None, is_supported or echoes_the_rule, findings)
