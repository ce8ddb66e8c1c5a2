"""Ids and file names for the rules that a handbook is split into."""

import re

from rulefold.base.text import slug


def order_prefix(number: int, total: int) -> str:
    """What keeps rule files in order. An id starts after groups of at most three digits."""
    return f"{number:03}" if total < 1000 else f"{number // 1000:02}-{number % 1000:03}"


class Ids:
    """Ids come from titles, never positions, so that adding a rule renames no other."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def take(self, name: str, section: str, is_exact: bool = False) -> str:
        base = name if is_exact else slug(name, 50) or "rule"
        if re.match(r"\d{1,3}[-_. ]", base):  # it would read as an order number
            base = f"rule-{base}"
        if base.casefold() in self._uses and section:
            base = f"{slug(section, 12)}-{base}".strip("-")
        candidate = base
        while candidate.casefold() in self._uses:
            self._uses[base.casefold()] += 1
            candidate = f"{base}-{self._uses[base.casefold()]}"
        self._uses[candidate.casefold()] = 1
        return candidate
