"""Telling a rule that only forbids from one that also shows a way. In doubt, it is taken to show one."""

import re

from rulefold.base.settings import Examples
from rulefold.markdown.examples import verdicts
from rulefold.model.document import Role
from rulefold.model.fields import Fields
from rulefold.model.rule import Rule
from rulefold.reports.audit.clauses import Reading
from rulefold.reports.audit.cues import Cues
from rulefold.reports.audit.statements import Statement, read_statements

# An English sentence opens with its prohibition, and a Korean one ends with it.
_PROHIBITION = re.compile(r"(?:you )?(?:never|do not|don't|avoid|must not|no )|.*(?:지 않(?:습니다|는다)|지 마|금지)")
# A prohibition that goes on with an instruction: "Never use `eval`; parse JSON."
_GOES_ON_TO_INSTRUCT = re.compile(
    r"(?:[;:—]| -) *(?!it |they |this |that |never|do not|don't)\w"  # a clause that neither explains nor forbids
    r"|, use "
    r"|[고되] "  # a Korean "and" or "but"
)
# A sentence that only says why: "It is unsafe."
_GIVES_A_REASON = re.compile(r"(?:it|they|this|that|these|doing so|because|impact|why)\b")


def bare_prohibition(rule: Rule, cues: Cues, examples: Examples) -> Statement | None:
    """A rule's first prohibition, provided that neither its code nor any of its sentences might be the way out."""
    if _code_may_show_a_way(rule, examples):
        return None
    no_frontmatter = Fields(rule.fields.at)
    statements = read_statements(no_frontmatter, rule.body, examples)
    sentences = [Reading(statement, cues) for statement in statements if statement.kind == "sentence"]
    prohibitions = [sentence for sentence in sentences if _forbids(sentence)]
    if not prohibitions or any(_may_offer_a_way(sentence) for sentence in sentences):
        return None
    return prohibitions[0].statement


def _code_may_show_a_way(rule: Rule, examples: Examples) -> bool:
    """Whether the rule has a good example, code of its own, or examples of which none is labelled bad."""
    labels = set(verdicts(rule.body, rule.roles, examples))
    if "good" in labels or Role.SHORT_CODE in rule.roles or Role.LONG_CODE in rule.roles:
        return True
    return Role.EXAMPLE in rule.roles and "bad" not in labels


def _forbids(sentence: Reading) -> bool:
    return bool(_PROHIBITION.match(sentence.text) and sentence.cues("negation"))


def _may_offer_a_way(sentence: Reading) -> bool:
    if sentence.cues("alternative") or sentence.cues("exception"):
        return True
    if _forbids(sentence):
        return bool(_GOES_ON_TO_INSTRUCT.search(sentence.text))
    return not _GIVES_A_REASON.match(sentence.text)
