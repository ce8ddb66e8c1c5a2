"""The small words that carry a rule's force, such as "never", "unless" and "up to". Settings can add more."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rulefold.base.diagnostics import Position, did_you_mean, failure
from rulefold.base.settings import FILE_NAME
from rulefold.base.words import UNSPACED

CueKind = Literal[
    "negation",
    "strong",
    "advice",
    "weak",
    "condition",
    "exception",
    "limit",
    "contrast",
    "alternative",
    "approximate",
    "at-most",
    "at-least",
    "method",
    "computed",
    "measured",
]


class _CuePatterns(NamedTuple):
    """The built-in cues of one kind."""

    english: str
    """Matched as whole words."""
    korean: str
    """Matched anywhere, since endings join their word. Signs such as `~` and `≤` stand here too."""


_BUILT_IN: dict[CueKind, _CuePatterns] = {
    # Forbids or denies: "Never log tokens." "Not only" and "no more than" deny nothing.
    "negation": _CuePatterns(
        r"not(?! (?:only|just))|never|no(?! (?:more|less|fewer|matter))|none|nothing|nobody|neither|cannot"
        r"|\w+n't(?! (?:only|just))|avoid(?:s|ed|ing)?|without|instead of|rather than|in place of"
        r"|as opposed to|refrain from"
        r"|(?:stay away|steer clear) (?:from|of)|forbid(?:s|den)?|prohibit(?:s|ed)?|ban(?:s|ned)?"
        r"|disallow(?:s|ed)?|discouraged?|off[- ]limits",
        r"않|지 ?[마말맙]|금지|안 ?[되된됩돼]|못 ?[하한합]|없|아[니닌님닙]"
        r"|말고|대신|(?<!\S)피[하한합해]|지양|불가(?!피)",
    ),
    # Leaves no choice: "Handlers must check the signature."
    "strong": _CuePatterns(
        r"must(?:n't)?|shall|always|never|required|mandatory|(?:has|have|needs?) to",
        r"반드시|항상|절대|필수|무조건|[어아여해돼와워려켜쳐]야(?= ?[하한합함된됩])|(?<!\S)꼭",
    ),
    # Recommends: "Handlers should check the signature."
    "advice": _CuePatterns(r"should(?:n't)?|ought to|recommended|preferabl[ey]", r"권장|것이 좋|게 좋|바람직"),
    # Leaves it to the reader: "Consider checking the signature."
    "weak": _CuePatterns(
        r"may|might|could|can(?!')|consider|optional(?:ly)?|try(?:ing)? (?:not )?to|ideally|usually|generally|typically"
        r"|sometimes|often|perhaps|maybe|probably|feel free|(?:if|when|where|whenever|wherever) (?:possible|practical"
        r"|convenient|feasible|you (?:like|want|can))|nice to have|need not|needn't",
        r"수(?:도|는)? 있|[도두] (?:[되된됩돼좋]|괜찮)|가능하면|가급적|되도록|고려|선택 ?사항|가끔|웬만하면",
    ),
    # Says when the rule holds: "If the branch is yours alone, force-push."
    "condition": _CuePatterns(
        r"if|when(?:ever)?|wherever|until|provided|(?:as|so) long as|in case|once|while|before|after|prior to|during",
        r"(?<![화측단표전반평지])면(?![가-힣])|경우|때(?!문)|동안|전에|후에",
    ),
    # Says when it does not: "Never mutate props, unless the component owns the object."
    "exception": _CuePatterns(
        r"unless|except(?: for)?|exceptions?(?= *:)|(?:one|only|an) exception|other than|apart from|outside of"
        r"|excluding|exempt",
        r"예외|(?<!\S)단,|다만|제외|않는 한|없는 한",
    ),
    # Confines it: "Use `any` only in test helpers."
    "limit": _CuePatterns(
        r"(?<!not )(?<!-)(?:only|solely|exclusively)", r"(?<=[가-힣])(?<!지)(?<!다)만(?![가-힣])|오직|한해"
    ),
    # Opens the second half of a pair: "Cache the result, but clear it on sign-out."
    "contrast": _CuePatterns(
        r"but|however|though|although|yet|whereas|even so", r"지만|하되|[두쓰]되|그러나|반면|반대로"
    ),
    # Says what to do in place of something: "Log the session id instead."
    "alternative": _CuePatterns(r"instead(?! of)|otherwise|prefer", r"대신|말고"),
    # Marks a number as rough: "about 30%".
    "approximate": _CuePatterns(
        r"(?:about|around|nearly|almost|some|close to)(?= [$~]?\d)|approx(?:imately)?|roughly|or so|on the order of",
        r"~(?= ?\d)(?<!\d~)|≈|(?<!\S)약 ?(?=\d)|대략|정도|가량",
    ),
    # Marks a number as an upper bound: "up to 10x faster".
    "at-most": _CuePatterns(
        r"up to|at most|no more than|or (?:less|fewer)|max(?:imum)?|(?:(?:less|fewer) than|under|below|within)(?= \d)",
        r"[<≤]=? ?(?=\d)|최대|이하|미만|이내",
    ),
    # Marks a number as a lower bound: "at least two reviewers".
    "at-least": _CuePatterns(
        r"at least|or more|no (?:less|fewer) than|min(?:imum)|(?:(?<!no )more than|over|above|exceed(?:s|ing)?)(?= \d)",
        r"[>≥]=? ?(?=\d)|최소|이상|초과|넘",
    ),
    # Says which statistic a number is: "a median of 40 ms".
    "method": _CuePatterns(
        r"median|average|mean(?= of)|p\d\d|percentile|(?:best|worst)[- ]case|peak", r"평균|중앙값|최악"
    ),
    # Says that a number was worked out: "an estimated 30%".
    "computed": _CuePatterns(
        r"computed|calculated|estimated?s?|projected|extrapolated|predicted|modell?ed|simulated|theoretical(?:ly)?"
        r"|in theory|on paper|derived",
        r"계산|추정|추산|예상|이론|환산",
    ),
    # Says that a number was seen: "a measured 30%".
    "measured": _CuePatterns(r"measured|observed|benchmark(?:ed|s)?|timed|recorded|measurements?", r"측정|실측|관측"),
}


@dataclass(frozen=True)
class Cues:
    """Finds cues in lower-case text."""

    _patterns: Mapping[CueKind, re.Pattern[str]]
    _with_endings: Mapping[CueKind, re.Pattern[str]]
    """The same, each with the Korean ending that may follow it."""

    @classmethod
    def with_words(cls, extra: Mapping[str, Sequence[str]]) -> "Cues":
        """The built-in cues, and the plain words that the settings add to each kind."""
        _refuse_unknown_kinds(extra)
        patterns = {}
        with_endings = {}
        for kind, built_in in _BUILT_IN.items():
            added = [_word_pattern(word) for word in extra.get(kind, ()) if word]
            pattern = "|".join([rf"\b(?:{built_in.english})\b", built_in.korean, *added])
            patterns[kind] = re.compile(pattern)
            with_endings[kind] = re.compile(f"(?:{pattern})[가-힣]*")
        return cls(patterns, with_endings)

    def find(self, kind: CueKind, text: str) -> list[str]:
        """The cues of one kind, as they are written."""
        return self._patterns[kind].findall(text)

    def remove(self, text: str, kinds: Iterable[CueKind]) -> str:
        """The text without the cues of these kinds."""
        for kind in kinds:
            text = self._with_endings[kind].sub(" ", text)
        return text


def _refuse_unknown_kinds(kinds: Iterable[str]) -> None:
    for kind in kinds:
        if kind not in _BUILT_IN:
            message = f"`{kind}` is no kind of cue{did_you_mean(kind, _BUILT_IN)}"
            raise failure("bad-value", Position(FILE_NAME), message, f"The kinds: {', '.join(_BUILT_IN)}.")


def _word_pattern(word: str) -> str:
    """Matches a whole word or, in a script that does not set words apart, the same characters anywhere."""
    escaped = re.escape(word.lower())
    return escaped if re.search(f"[{UNSPACED}]", word) else rf"(?<!\w){escaped}(?!\w)"
