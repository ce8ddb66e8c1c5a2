"""The words of a prompt or a correction that say what it is about."""

import functools
import re

from rulefold.base.words import terms
from rulefold.history.queries import QueryWord, query_words, without_its_ending
from rulefold.history.steps import REDACTED

_READ_CHARS = 1_500

# Any of them may have these, whatever its subject.
_EVERYDAY = """
about actually add after again agreed all already always any anything back because before better both but can cannot
change code could d didn do doesn don dont else even ever every file fine first fix get give go going good got if im
instead isn just keep know leave let like ll look m made make many may me mean more most much must my need never new no
nope not now off ok okay once one only other our out over own please pls put re really right rule said same say see
should shouldn since some something sorry still stop sure take tell thank thing think time told too try two under
understood until up use ve very want way well when where while why without won work wrong yes yet
그거 그건 그냥 그럼 그리고 근데 내가 다른 다시 말고 바로 사용 수정 아니 여기 왜 우리 우린 이거 이건 이제 있는 있습니다
저희 제가 좀 죄송 주세요 지금 코드 파일 하지 합니다 해줘 해주세요 했잖아 마 안 또 거 것 수 더 때 다 등 써 쓰지 마세요
아니요 아뇨 쓰세요 써줘 대신
"""
EVERYDAY_WORDS = frozenset(query_words(_EVERYDAY))


def subject_words(text: str) -> dict[QueryWord, str]:
    """Each with the spelling in which it first stands there."""
    words: dict[QueryWord, str] = {}
    for typed in re.findall(r"[^\W_]+", text[:_READ_CHARS].replace(REDACTED, "")):
        for word, spelling in _telling_words(typed):
            words.setdefault(word, spelling)
    return words


@functools.lru_cache(maxsize=1 << 15)
def _telling_words(typed: str) -> list[tuple[QueryWord, str]]:
    telling = [word for word in query_words(typed) if word not in EVERYDAY_WORDS and not word[0].isdigit()]
    return [(word, without_its_ending(typed)) for word in telling]


def code_words(code: str) -> set[QueryWord]:
    return {(term,) for term in terms(code, split_identifiers=True)}
