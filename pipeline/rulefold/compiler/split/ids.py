"""Ids and file names for the rules that a handbook is split into."""

import re

from rulefold.base.text import slug

_ID_CHARS = 50
_SECTION_CHARS = 12
_ORDER_NUMBER = re.compile(r"\d{1,3}[-_. ]")


def rule_file_name(rule_id: str, number: int, total: int) -> str:
    """A name that keeps `total` rule files in order. An id starts after groups of at most three digits."""
    if total < 1000:
        return f"{number:03}-{rule_id}.md"
    thousands, rest = divmod(number, 1000)
    return f"{thousands:02}-{rest:03}-{rule_id}.md"


class Ids:
    """Gives each rule of one skill an id of its own.

    Ids come from titles, never positions, so that adding a rule renames no other.
    """

    def __init__(self) -> None:
        self._last_suffix: dict[str, int] = {}
        """For each id that is taken, in lower case, the highest number that was tried behind it."""

    def take(self, name: str, section: str = "", is_exact: bool = False) -> str:
        """A free id for a title or, with `is_exact`, for a name that is an id already.

        A name that is taken gets its section in front, and then a number behind.
        """
        base = name if is_exact else (slug(name, _ID_CHARS) or "rule")
        if _ORDER_NUMBER.match(base):  # that start would not be read as part of the id
            base = f"rule-{base}"
        if section and self._is_taken(base):
            base = f"{slug(section, _SECTION_CHARS)}-{base}".strip("-")
        rule_id = base
        while self._is_taken(rule_id):
            self._last_suffix[base.casefold()] += 1
            rule_id = f"{base}-{self._last_suffix[base.casefold()]}"
        self._last_suffix[rule_id.casefold()] = 1
        return rule_id

    def _is_taken(self, rule_id: str) -> bool:
        return rule_id.casefold() in self._last_suffix
