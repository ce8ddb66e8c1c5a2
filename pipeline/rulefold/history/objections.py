"""Whether a person objects to what the agent has just done, judged by the words of both, in English and Korean."""

import re
from enum import IntEnum

_READ_CHARS = 600  # an objection comes first, and what follows is often pasted


class Objection(IntEnum):
    """How sure it is."""

    NONE = 0
    """Thanks, a further request, a change of mind, or a fault that is not the agent's."""
    POSSIBLE = 1
    """Nothing speaks for it or against it. A bare report of what goes wrong is like that."""
    PLAIN = 2


def _any_of(english: str, korean: str) -> re.Pattern[str]:
    """Both are verbose patterns in which `_` stands for any space, or none. The English words must stand whole."""
    pattern = rf"(?<![a-z])(?:{english})(?![a-z])|{korean}"
    return re.compile(pattern.replace("_", r"\s*"), re.VERBOSE)


_REBUKE = _any_of(
    r"""
    ^(?:no|nope|wrong|wait|hold_on|ugh|uh|stop)(?:[,.!:]|_[-—])(?!_(?:that'?s_fine|thanks|thank_you|leave))
    | ^(?:no_no|not|don'?t|do_not|never|stop|always|again) | that(?:'?s|_is)_(?:wrong|not) | (?:is|was)_wrong
    | (?:don'?t|do_not|never|stop)_(?:ever_)?(?:use|using|add|adding|put|do|write|commit|push|run|bring|call|make|edit)
    | we_(?:don'?t|do_not|never|always|only_do|use|prefer|can_not|can'?t) | (?:should|must)(?:n'?t|_not|_never|_have)
    | i_(?:already_)?(?:told|said|asked|only_meant|didn'?t_ask|never_asked) | i'?d_rather_you | (?:pls|please)_don'?t
    | you_(?:forgot|missed|broke|keep|left|used|removed|only|just|still|didn'?t|did_not|haven'?t|could'?ve|should)
    | why_(?:did|didn'?t|do|are|would)_you | why_is_there | ^no\s+use | (?:since|after|before)_you
    | not_what_i | how_many_times | use\s[^.!?]{1,60}(?:instead|\snot) | put_(?:\w+\s){0,3}back | revert | undo | nit
    | your_(?:change|version) | incorrect | you_must | not_allowed | against_our | \w+\?\?
    """,
    r"""
    ^(?:아니[\s,.야지](?!.{0,30}(?:그대로_둬|냅둬|놔둬))|아니요,|아뇨,|아니에요|안_돼|잠깐|헐|하\.\.) | 그게_아니
    | 지_(?:마|말) | 면_(?:안_(?:돼|되|됩|될|됨)|어떡) | 안_(?:써|씁|쓴|쓰) | 야[지죠]
    | (?:말고|대신).{0,30}(?:써|쓰세요|사용)
    | 라고_(?:했|말했) | [라다]니까 | 잖아 | 왜.{0,25}(?:했|썼|넣|놨|바꿨|생긴|만들었)
    | 누가.{0,10}[래랬] | 적_없 | 또\s.{0,20}네 | [쓰하]라고 | 몇_번을
    | 틀렸 | 잘못_(?:했|됐|하셨|넣|썼) | 빠졌 | 빠뜨 | 빼먹 | 원복 | 되돌려 | 굳이 | 필요가_있 | 아님\? | 맘대로 | 금지
    | (?:우린|우리는|저희는?)\s | 방금_(?:넣|한|바꾼|만든) | 넣고_나서 | ㄴㄴ | \?\?
    """,
)
_CONCESSION = _any_of(
    r"""
    you(?:'re|_are)_(?:absolutely_)?right | good_catch | my_(?:mistake|bad|fault|apolog\w+) | i_apologi[sz]e | ^sorry
    | ^(?:fair|agreed|right,|confirmed) | ^(?:that_(?:is|was)_)?my | revert(?:ed|ing)
    | i_(?:missed|forgot|overlooked|never|should(?:n'?t)?_have|was_wrong|introduced|didn'?t)
    """,
    r"""
    죄송 | 제_실수 | 제가.{0,20}(?:놓|빠뜨|잘못) | 놓쳤 | 빠뜨렸
    | 않았네요 | 있었네요 | 말씀이_맞 | 지적 | 원복 | 되돌리
    """,
)
_NO_FAULT_OF_THE_AGENTS = _any_of(
    r"""
    my_(?:bad|mistake|fault) | i_forgot | changed_my_mind | on_second_thought | now_that_i_see | actually,?_let'?s
    | never_mind | unrelated | (?:different|another)_thing | has_always | last_year | pre-?existing
    | just_(?:curious|wondering|making_sure|heard) | out_of_curiosity | that'?s_all | nothing_else | can_stay
    | don'?t_(?:bother|worry) | not_(?:bad|now) | yet[.!]?$ | it'?s_fine
    """,
    r"""
    제가.{0,12}(?:잘못|빼먹|깜빡|안\s) | 내_실수 | 기획.{0,4}바뀌 | 막상 | 딴_얘기 | 다른_얘기
    | 별개 | 원래부터 | 전부터 | 작년부터 | 궁금 | 괜찮아요 | 괜찮습니다 | 됐어요
    """,
)
_MOVES_ON = _any_of(
    r"""
    ^(?:great|perfect|thanks|thank_you|thx|ty|nice|cool|good|better|ok|okay|k|yes|yep|yeah|works|lgtm|\w+s_good)
    | ^(?:now|next|also|and)?,?_(?:please_)?(?:add|create|write|build|make|show|run|commit|implement|explain)
    | ^(?:can|could|would|will|do|does|is|are|what|where|which|how|when|should)\s[^.!]*$ | can_you_(?:also_)?add
    | btw | sorry | legacy
    """,
    r"""
    ^(?:네[\s,.!]|넵|응|ㅇㅇ|ㅇㅋ|오케이|굿|좋[아네습]|고마|감사|그래|수고|됐|이제|확인했|이해했)
    | 죄송 | 미안 | 도\s.{0,20}(?:줘|주세요|주실) | 추가해 | 만들어_(?:줘|주세요)
    | 혹시 | [야래돼와지요려]\?$
    """,
)


def objection(said: str, answer: str) -> Objection:
    """`answer` is the first thing that the agent said in reply."""
    said, answer = _as_typed(said), _as_typed(answer)
    if _NO_FAULT_OF_THE_AGENTS.search(said) or not said:
        return Objection.NONE
    if _REBUKE.search(said) or _CONCESSION.search(answer):
        return Objection.PLAIN
    return Objection.NONE if _MOVES_ON.search(said) else Objection.POSSIBLE


def is_a_rebuke(said: str) -> bool:
    """Whether the person's words alone show it. An agent also apologises for "the tests still fail"."""
    return objection(said, answer="") == Objection.PLAIN


def _as_typed(text: str) -> str:
    return text[:_READ_CHARS].strip().lower().replace("’", "'")
