"""The words that mark code as an example: labels above it, and verdicts in its comments."""

import functools
import re
from typing import Literal, NamedTuple

from rulefold.base.settings import Examples
from rulefold.model.document import Block

_BAD = (
    "incorrect|bad|wrong|problematic|anti-?pattern|non-?compliant|worse|错误|錯誤|反例|不推荐|悪い例|良くない例|NG例"
    "|나쁜 ?예시?|잘못된 ?예시?|ruim|errado|incorrecto|incorreto|malo?|mauvais|schlecht|falsch|плохо|неправильно"
)
_GOOD = (
    "correct|good|better|compliant|正确|正確|正例|推荐|良い例|OK例"
    "|좋은 ?예시?|올바른 ?예시?|bom|certo|correcto|correto|bien|bueno|bon|gut|richtig|хорошо|правильно"
)
# These open ordinary orders too ("Avoid: global state"), so they are labels only with nothing but a reason.
_BARE_BAD = "before|avoid|don['’]t|do not"
_BARE_GOOD = "after|do|prefer(?:red)?|recommended|right"
_CROSS, _TICK = "❌✗✘🚫⛔👎", "✅✓✔👍"
_ADVERB = "(?:(?:also|even|still|very|much) )?"
_NOUN = r"(?: (?:code|examples?|practices?|patterns?|approach|usage|way)|示例|做法|写法|寫法|範例|用法)?(?: #?\d+)?"
_PARENTHESIS = r"(?: ?[(（].*[)）])?"
_REASON = r"(?:(?: ?[:：]| [-–—]) ?(?P<reason>.*))?"
_COMMENT = r"(?://+|#+|--|/\*+|<!--|;+|%+)"
_MAY_HOLD_A_VERDICT = re.compile(r"//|/\*|#|--|%|Yes:|No:|[\s{];|^;")  # far quicker than the real test
_EXAMPLE_CAPTION = re.compile(r"(?i)(?:best|(?:another |more )?examples?)(?: ?[(:,].*)?|示例[:：]?|예시:?")
_POINTS_BACK = re.compile(
    r"(?i)(?:this(?! rule| guideline| applies| does(?: not|n['’]t) apply)|these|here|now|both"
    r"|the (?:above|first|second|former|latter))\b|这样|这种|這樣|這種|上述|上面|これ|この|上記|이렇게"
)

LabelVerdict = Literal["bad", "good", "neutral"]


class Label(NamedTuple):
    verdict: LabelVerdict
    is_bare: bool
    """False when the line also says something of its own, and so must stay."""


def points_back(block: Block) -> bool:
    """Whether a paragraph opens by speaking of the code above it, as in "This is faster"."""
    return block.kind == "paragraph" and bool(_POINTS_BACK.match(block.text))


class Vocabulary:
    def __init__(self, examples: Examples) -> None:
        bad = "|".join([_BAD, *map(re.escape, filter(None, examples.bad))])
        good = "|".join([_GOOD, *map(re.escape, filter(None, examples.good))])
        verdict = rf"(?:examples?[,:] )?{_ADVERB}(?:(?P<bad>{bad})|{good})"
        self._verdict_word = re.compile(rf"(?i){verdict}\b")
        self._full = re.compile(rf"(?i){verdict}{_NOUN}{_PARENTHESIS}{_REASON}")
        self._bare = re.compile(rf"(?i)(?:(?P<bad>{_BARE_BAD})|{_BARE_GOOD})(?: this)?{_PARENTHESIS}:?")
        self._in_code = re.compile(
            rf"(?im)(?:^|[ \t{{]){_COMMENT}[ \t]*+(?:[{_CROSS}{_TICK}]"
            rf"|{_ADVERB}(?:{bad}|{good}|best){_NOUN}[ \t]*+(?:$|[:：(（,.!–—*]|-[ -]))"
            r"|^[ \t]*+(?-i:Yes|No):(?:$|[ \t])"
        )
        self._column = re.compile(rf"(?i)<t[hd][^>]*>[^\w<]*(?:<\w+>)?(?:{bad}|{good})[^\w<]*</")
        self._cached_label = functools.lru_cache(maxsize=256)(self._label)  # the same few labels fill a handbook

    def label(self, block: Block) -> Label | None:
        """What a heading or paragraph says of the code below it, if anything."""
        if block.kind not in ("heading", "paragraph"):
            return None
        return self._cached_label(block.text.strip(), block.kind == "heading", block.nested)

    def _label(self, text: str, is_heading: bool, is_nested: bool) -> Label | None:
        signed = re.match(rf"[*_ ]*([{_CROSS}{_TICK}])", text)
        text = re.sub(rf"[{_CROSS}{_TICK}\ufe0f] ?", "", text).strip()
        bold = re.match(r"(\*\*|__)(.+?)\1", text, re.DOTALL)
        caption = " ".join((bold[2] if bold else text).strip("*_ ").split())
        after = text[bold.end() :].strip() if bold else ""
        stands_alone = bool(re.fullmatch(r"(?s)[:：]? ?(?:[(（].*[)）])?[:：]?", after))
        is_set_off = bool(bold) or is_heading

        if match := self._full.fullmatch(caption) or self._bare.fullmatch(caption):
            reason = match.groupdict().get("reason") or ""
            is_sentence = bool(re.search(r"[.。!](?: |$)", reason)) or bool(reason and not is_set_off)
            if stands_alone or match.re is self._full:
                return Label("bad" if match["bad"] else "good", stands_alone and not is_sentence)
        if signed and (is_set_off or not is_nested):
            return Label("bad" if signed[1] in _CROSS else "good", False)
        if bold and stands_alone and (match := self._verdict_word.match(caption)):
            return Label("bad" if match["bad"] else "good", False)
        if stands_alone and _EXAMPLE_CAPTION.fullmatch(caption):
            return Label("neutral", False)
        return None

    def has_verdict(self, code: Block) -> bool:
        return bool(_MAY_HOLD_A_VERDICT.search(code.text) and self._in_code.search(code.text))

    def opens_example_table(self, html: str) -> bool:
        return bool(self._column.search(html))


vocabulary = functools.cache(Vocabulary)
