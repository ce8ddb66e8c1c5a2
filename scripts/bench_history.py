"""Generated transcripts for the benchmark of the archive."""

import random
from datetime import timedelta
from itertools import accumulate
from pathlib import Path

from transcripts import CLIENTS, START, Conversation, Step, write_transcript

TURNS_IN_A_CONVERSATION = 100
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_HANGUL = "가나다라마바사아자차카타파하고노도로모보소오조초구누두루무부수우주"


class Prose:
    """Made-up words that are as unevenly common as real ones. One in ten is Korean."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.words = [self._word(is_korean=rank % 10 == 9) for rank in range(30_000)]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def _word(self, is_korean: bool) -> str:
        return "".join(self.random.choices(_HANGUL if is_korean else _SYLLABLES, k=self.random.randint(2, 4)))

    def text(self, least: int, most: int) -> str:
        count = self.random.randint(least, most)
        return " ".join(self.random.choices(self.words, cum_weights=self._weights, k=count)) + "."


def write_history(home: Path, project: Path, turns: int) -> Prose:
    """Half of the turns are the person's. Each is followed by a command, a read or an edit, and by the answer."""
    prose = Prose(seed=1)
    for number in range(turns // TURNS_IN_A_CONVERSATION):
        steps: list[Step] = []
        for _ in range(TURNS_IN_A_CONVERSATION // 2):
            file = f"src/part{prose.random.randrange(50)}/{prose.text(1, 1)}ts"
            calls = [
                {"command": f"npm test -- {file}", "output": prose.text(50, 150)},
                {"read": file, "output": prose.text(50, 150)},
                {"edit": file, "old": prose.text(5, 15), "new": prose.text(10, 50)},
            ]
            steps += [{"person": prose.text(5, 45)}, prose.random.choice(calls), {"agent": prose.text(15, 115)}]
        conversation = Conversation(f"talk-{number:06}", project, steps, START + timedelta(hours=number))
        write_transcript(home, CLIENTS[number % len(CLIENTS)], conversation)
    return prose
