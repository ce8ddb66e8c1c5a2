"""A mark: a call, tag, keyword or phrase in an example that other code may have too."""

import re
from typing import NamedTuple


class CodeMark(NamedTuple):
    """A short stretch of an example, and the regular expression that finds its like."""

    regex: str
    start: int
    end: int
    weight: float
    """How much the rule is about it."""
    is_telling: bool
    """Whether it means something by itself. A plain word that the rule never mentions does only beside another."""
    name: str = ""
    """How a condition names it. It is empty for one that a reader would make nothing of."""
    may_be_the_fault: bool = False
    """Whether it means something by itself after all, if only the Incorrect code has it."""


def literal(text: str) -> str:
    """Like `re.escape`, but with no more backslashes than a person would write."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)
