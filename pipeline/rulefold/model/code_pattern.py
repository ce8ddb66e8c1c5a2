"""A pattern on changed code, by which a rule applies or is broken."""

from typing import Any

from rulefold.base.formats import Record


class CodePattern(Record, frozen=True):
    """One entry of `whenCode` or `violatedBy`. It has either `pattern` or `ast`."""

    pattern: str = ""
    """A regular expression."""
    ast: dict[str, Any] | None = None
    """What ast-grep calls a configuration: a `rule`, with any `constraints` and `utils`."""
    language: str = ""
    files: tuple[str, ...] = ()
    """Without them, it looks at the files of the rule's `paths`, or else of its skill's, or else at all files."""
    instead: str = ""
    matches: tuple[str, ...] = ()
    """Its own tests, like `passes`. The build runs them, and does not store them."""
    passes: tuple[str, ...] = ()

    @property
    def shown(self) -> str:
        """How a message quotes it."""
        if self.ast is None:
            return self.pattern
        rule = self.ast["rule"]
        return str(rule.get("pattern", rule))
