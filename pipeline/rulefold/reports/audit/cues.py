"""The small words that carry a rule's force. Each kind is a list of patterns; settings add plain words."""

import re
from collections.abc import Mapping, Sequence

from rulefold.base.diagnostics import Position, did_you_mean, failure
from rulefold.base.settings import FILE_NAME
from rulefold.base.words import UNSPACED

# For each kind: English, matched as whole words, and Korean, matched anywhere since endings join their word.
_BUILT_IN = {
    "negation": (
        r"not(?! (?:only|just))|never|no(?! (?:more|less|fewer|matter))|none|nothing|nobody|neither|cannot"
        r"|\w+n't(?! (?:only|just))|avoid(?:s|ed|ing)?|without|instead of|rather than|in place of"
        r"|as opposed to|refrain from"
        r"|(?:stay away|steer clear) (?:from|of)|forbid(?:s|den)?|prohibit(?:s|ed)?|ban(?:s|ned)?"
        r"|disallow(?:s|ed)?|discouraged?|off[- ]limits",
        r"않|지 ?[마말맙]|금지|안 ?[되된됩돼]|못 ?[하한합]|없|아[니닌님닙]"
        r"|말고|대신|(?<!\S)피[하한합해]|지양|불가(?!피)",
    ),
    "strong": (
        r"must(?:n't)?|shall|always|never|required|mandatory|(?:has|have|needs?) to",
        r"반드시|항상|절대|필수|무조건|[어아여해돼와워려켜쳐]야(?= ?[하한합함된됩])|(?<!\S)꼭",
    ),
    "advice": (r"should(?:n't)?|ought to|recommended|preferabl[ey]", r"권장|것이 좋|게 좋|바람직"),
    "weak": (
        r"may|might|could|can(?!')|consider|optional(?:ly)?|try(?:ing)? (?:not )?to|ideally|usually|generally|typically"
        r"|sometimes|often|perhaps|maybe|probably|feel free|(?:if|when|where|whenever|wherever) (?:possible|practical"
        r"|convenient|feasible|you (?:like|want|can))|nice to have|need not|needn't",
        r"수(?:도|는)? 있|[도두] (?:[되된됩돼좋]|괜찮)|가능하면|가급적|되도록|고려|선택 ?사항|가끔|웬만하면",
    ),
    "condition": (
        r"if|when(?:ever)?|wherever|until|provided|(?:as|so) long as|in case|once|while|before|after|prior to|during",
        r"(?<![화측단표전반평지])면(?![가-힣])|경우|때(?!문)|동안|전에|후에",
    ),
    "exception": (
        r"unless|except(?: for)?|exceptions?(?= *:)|(?:one|only|an) exception|other than|apart from|outside of"
        r"|excluding|exempt",
        r"예외|(?<!\S)단,|다만|제외|않는 한|없는 한",
    ),
    "limit": (r"(?<!not )(?<!-)(?:only|solely|exclusively)", r"(?<=[가-힣])(?<!지)(?<!다)만(?![가-힣])|오직|한해"),
    "contrast": (r"but|however|though|although|yet|whereas|even so", r"지만|하되|[두쓰]되|그러나|반면|반대로"),
    "alternative": (r"instead(?! of)|otherwise|prefer", r"대신|말고"),
    "approximate": (
        r"(?:about|around|nearly|almost|some|close to)(?= [$~]?\d)|approx(?:imately)?|roughly|or so|on the order of",
        r"~(?= ?\d)(?<!\d~)|≈|(?<!\S)약 ?(?=\d)|대략|정도|가량",
    ),
    "at-most": (
        r"up to|at most|no more than|or (?:less|fewer)|max(?:imum)?|(?:(?:less|fewer) than|under|below|within)(?= \d)",
        r"[<≤]=? ?(?=\d)|최대|이하|미만|이내",
    ),
    "at-least": (
        r"at least|or more|no (?:less|fewer) than|min(?:imum)|(?:(?<!no )more than|over|above|exceed(?:s|ing)?)(?= \d)",
        r"[>≥]=? ?(?=\d)|최소|이상|초과|넘",
    ),
    "method": (r"median|average|mean(?= of)|p\d\d|percentile|(?:best|worst)[- ]case|peak", r"평균|중앙값|최악"),
    "computed": (
        r"computed|calculated|estimated?s?|projected|extrapolated|predicted|modell?ed|simulated|theoretical(?:ly)?"
        r"|in theory|on paper|derived",
        r"계산|추정|추산|예상|이론|환산",
    ),
    "measured": (r"measured|observed|benchmark(?:ed|s)?|timed|recorded|measurements?", r"측정|실측|관측"),
}
KINDS = tuple(_BUILT_IN)


class Cues:
    def __init__(self, extra: Mapping[str, Sequence[str]] | None = None) -> None:
        extra = extra or {}
        for kind in extra:
            if kind not in _BUILT_IN:
                message = f"`{kind}` is no kind of cue{did_you_mean(kind, KINDS)}"
                raise failure("bad-value", Position(FILE_NAME), message, f"The kinds: {', '.join(KINDS)}.")
        self._patterns = {
            kind: re.compile("|".join([rf"\b(?:{english})\b", korean, *map(_word, filter(None, extra.get(kind, ())))]))
            for kind, (english, korean) in _BUILT_IN.items()
        }
        self._with_endings = {kind: re.compile(f"(?:{cue.pattern})[가-힣]*") for kind, cue in self._patterns.items()}

    def find(self, kind: str, text: str) -> list[str]:
        """The cues of one kind in lower-case text."""
        return self._patterns[kind].findall(text)

    def remove(self, text: str, kinds: Sequence[str]) -> str:
        for kind in kinds:
            text = self._with_endings[kind].sub(" ", text)
        return text


def _word(word: str) -> str:
    escaped = re.escape(word.lower())
    return escaped if re.search(f"[{UNSPACED}]", word) else rf"(?<!\w){escaped}(?!\w)"
