"""Corrections that say the same in several conversations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rulefold.history.archive import ArchivedConversation
from rulefold.history.queries import QueryWord
from rulefold.history.signals.exchanges import Exchange
from rulefold.history.wording import subject_words

_LEAST_SHARED = 2
_LEAST_SHARE = 0.3  # of the words of the shorter one
_MOST_GROUPS_FOR_A_WORD = 200  # a word that is in more tells nothing


class UnmatchedCorrection(NamedTuple):
    """A correction that fits no rule."""

    conversation: ArchivedConversation
    work: Exchange
    reply: Exchange

    @property
    def words(self) -> dict[QueryWord, str]:
        return subject_words(self.reply.said.text)


class CorrectionGroup(NamedTuple):
    """Corrections that are alike, with the words that most of them have."""

    corrections: list[UnmatchedCorrection]
    words: list[str]

    @property
    def conversations(self) -> int:
        return len({correction.conversation.id for correction in self.corrections})


def recurring(corrections: Sequence[UnmatchedCorrection]) -> list[CorrectionGroup]:
    """Each correction joins the earlier one that it is most like, or starts a group. The largest groups come first."""
    groups: list[list[UnmatchedCorrection]] = []
    sizes: list[int] = []
    groups_by_word: dict[QueryWord, list[int]] = defaultdict(list)
    for correction in corrections:
        words = correction.words
        telling = [groups_by_word[word] for word in words if len(groups_by_word[word]) <= _MOST_GROUPS_FOR_A_WORD]
        for index, shared in Counter(index for indexes in telling for index in indexes).most_common():
            shorter = min(len(words), sizes[index])
            if shared >= max(min(_LEAST_SHARED, max(len(words), sizes[index])), _LEAST_SHARE * shorter):
                groups[index].append(correction)
                break
        else:
            for word in words:
                groups_by_word[word].append(len(groups))
            groups.append([correction])
            sizes.append(len(words))

    found = [CorrectionGroup(group, _shared_words(group)) for group in groups]
    return sorted((group for group in found if group.conversations > 1), key=lambda group: -group.conversations)


def _shared_words(group: Sequence[UnmatchedCorrection]) -> list[str]:
    counts = Counter(word for correction in group for word in correction.words)
    spellings = group[0].words
    return [spellings[word] for word, count in counts.most_common() if word in spellings and count > 1][:6]
