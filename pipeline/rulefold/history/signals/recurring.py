"""Corrections that say the same in several conversations."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rulefold.history.archive import ArchivedConversation
from rulefold.history.queries import QueryWord
from rulefold.history.signals.exchanges import Exchange
from rulefold.history.steps import ArchivedStep
from rulefold.history.wording import subject_words

_LEAST_WEIGHT = 2  # two words, or one that the agent took up both times
_LEAST_SHARE = 0.15  # of the weight of the shorter one
_MOST_GROUPS_FOR_A_WORD = 200  # a word that is in more tells nothing
_NAMED_WORDS = 6


class UnmatchedCorrection(NamedTuple):
    """A correction that fits no rule."""

    conversation: ArchivedConversation
    said: ArchivedStep
    work: Exchange
    """What it corrects."""
    weights: Counter[QueryWord]
    """For each of its words: 2 if the agent's answer, or the command that it corrects, has it too, and else 1."""

    @classmethod
    def of(cls, conversation: ArchivedConversation, work: Exchange, reply: Exchange) -> "UnmatchedCorrection":
        taken_up = subject_words(" ".join([*reply.answers[:1], *work.commands[-1:]]))
        weights = Counter({word: 2 if word in taken_up else 1 for word in subject_words(reply.said.text)})
        return cls(conversation, reply.in_brief().said, work.in_brief(), weights)


class CorrectionGroup(NamedTuple):
    """Corrections that are alike, with the words that several of them have."""

    corrections: list[UnmatchedCorrection]
    words: list[str]

    @property
    def conversations(self) -> int:
        return len({correction.conversation.id for correction in self.corrections})


def recurring(corrections: Sequence[UnmatchedCorrection]) -> list[CorrectionGroup]:
    """Each correction joins the group whose first it is most like, or starts one. The largest groups come first."""
    groups: list[list[UnmatchedCorrection]] = []
    groups_by_word: dict[QueryWord, list[int]] = defaultdict(list)
    for correction in corrections:
        shared: Counter[int] = Counter()
        for word, weight in correction.weights.items():
            if len(groups_by_word[word]) <= _MOST_GROUPS_FOR_A_WORD:
                shared.update({index: min(weight, groups[index][0].weights[word]) for index in groups_by_word[word]})
        alike = (
            groups[index] for index, weight in shared.most_common() if _is_enough(weight, correction, groups[index])
        )
        if group := next(alike, None):
            group.append(correction)
            continue
        for word in correction.weights:
            groups_by_word[word].append(len(groups))
        groups.append([correction])

    found = [CorrectionGroup(group, _shared_words(group)) for group in groups if len(group) > 1]
    return sorted((group for group in found if group.conversations > 1), key=lambda group: -group.conversations)


def _is_enough(shared: int, correction: UnmatchedCorrection, group: Sequence[UnmatchedCorrection]) -> bool:
    shorter, longer = sorted([correction.weights.total(), group[0].weights.total()])
    return shared >= max(min(_LEAST_WEIGHT, longer), _LEAST_SHARE * shorter)


def _shared_words(group: Sequence[UnmatchedCorrection]) -> list[str]:
    counts = Counter(word for correction in group for word in correction.weights)
    spellings = subject_words(group[0].said.text)
    return [spellings[word] for word, count in counts.most_common() if word in spellings and count > 1][:_NAMED_WORDS]
