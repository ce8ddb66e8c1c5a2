"""The values of a frontmatter or a `metadata.json`, read as text, lists and flags."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.base.globs import split_outside_braces
from rulefold.base.text import one_line

INVISIBLE = "\u200b\u2060\ufeff"
"""Characters without width that no script spells with. At the edge of a value, they came from pasting."""
TYPOGRAPHIC_QUOTES = "“”„‘’‚«»"
QUOTES = f"\"'`{TYPOGRAPHIC_QUOTES}"

_YES = ("true", "yes", "on")
_NO = ("false", "no", "off")


@dataclass(frozen=True)
class Fields:
    """Values by key, and the line on which each key stands."""

    at: Position
    values: Mapping[str, Any] = field(default_factory=dict)
    lines: Mapping[str, int] = field(default_factory=dict)
    overridden: Mapping[str, Position] = field(default_factory=dict)
    """The keys whose values the settings gave, each with its place there."""

    def position(self, key: str) -> Position:
        if key in self.overridden:
            return self.overridden[key]
        return Position(self.at.file, self.lines.get(key, self.at.line))

    def text(self, key: str) -> str:
        """A value as one line. The items of a list are alternatives, and are joined with semicolons."""
        items = [one_line(item) for item in self._items(key) if item.strip()]
        for index, item in enumerate(items[:-1]):
            if not item.endswith((".", ";", "。")):
                items[index] = f"{item};"
        return " ".join(items)

    def texts(self, key: str) -> tuple[str, ...]:
        """A value that is a YAML list or a comma string, without repeats, and without quotes around its items."""
        found = []
        for item in self._items(key):
            for line in item.split("\n"):
                found += [part.strip(QUOTES + INVISIBLE) for part in split_outside_braces(line)]
        return tuple(dict.fromkeys(found))

    def flag(self, key: str) -> bool:
        """A value that says yes or no. An absent one says no."""
        word = str(self.values.get(key) or False).lower()
        if word not in (*_YES, *_NO):
            raise self.bad_value(key, "true or false")
        return word in _YES

    def has_aliases(self) -> bool:
        """Whether one list or mapping stands in two places, as a YAML alias makes it. It is then written as one too."""
        seen = set()
        waiting = list(self.values.values())
        while waiting:
            value = waiting.pop()
            if isinstance(value, dict | list):
                if id(value) in seen:
                    return True
                seen.add(id(value))
                waiting += value.values() if isinstance(value, dict) else value
        return False

    def bad_value(self, key: str, expected: str) -> RulefoldError:
        return failure("bad-value", self.position(key), f"`{key}` must be {expected}")

    def _items(self, key: str) -> list[str]:
        value = self.values.get(key)
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, dict | list) for item in items):
            raise self.bad_value(key, "text or a list of texts")
        return [str(item) for item in items if item is not None]
