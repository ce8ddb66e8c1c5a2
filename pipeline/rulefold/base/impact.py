"""How much a rule matters, and the ways handbooks spell it."""

import re
from enum import StrEnum


# From the highest to the lowest. A docstring here would become part of the published schemas.
class Impact(StrEnum):
    CRITICAL = "CRITICAL"
    HIGH = "HIGH"
    MEDIUM_HIGH = "MEDIUM-HIGH"
    MEDIUM = "MEDIUM"
    LOW_MEDIUM = "LOW-MEDIUM"
    LOW = "LOW"

    @property
    def rank(self) -> int:
        """The level's place in the order, where 0 is the highest."""
        return LEVELS.index(self)

    def at_least(self, level: "Impact") -> bool:
        return self.rank <= level.rank

    @classmethod
    def _missing_(cls, value: object) -> "Impact | None":
        return read_impact(str(value))


LEVELS = tuple(Impact)
_OTHER_SPELLINGS = {
    Impact.CRITICAL: "blocker 关键 關鍵 严重 嚴重 极高 最高 致命的 치명적",
    Impact.HIGH: "major 高 重要 높음",
    Impact.MEDIUM_HIGH: "high-medium 中高 中-高 较高 中等偏高",
    Impact.MEDIUM: "moderate 中 中等 보통 중간",
    Impact.LOW_MEDIUM: "medium-low 中低 低中 低-中 中-低 较低 中等偏低",
    Impact.LOW: "minor reference info 低 낮음",
}
_BY_WORD = {word: level for level, words in _OTHER_SPELLINGS.items() for word in (level.lower(), *words.split())}


def read_impact(text: str) -> Impact | None:
    """The level that `text` opens with. A note may follow, as in `High (2x faster)`."""
    without_note = re.split(r"[(（]| [-–—] ", text.lower())[0]
    words = re.findall(r"[^\W_]+", without_note)
    if not words:
        return None
    return _BY_WORD.get("-".join(words[:2])) or _BY_WORD.get(words[0])
