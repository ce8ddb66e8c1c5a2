"""Read YAML as people type it, within limits, and keep the line of each key."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml
from msgspec import Struct

from rulefold.base import limits
from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.markdown.yaml_quoting import as_strict_yaml, inside_curly_quotes
from rulefold.model.fields import Fields

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# All other scalars stay text: `no` is a word and `1.10` a version.
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_TOO_DEEP = f"the YAML nests more than {limits.YAML_DEPTH} levels"


def load_mapping(lines: list[str], at: Position, is_prose: Callable[[str], bool]) -> Fields:
    """The `key: value` lines that start at `at`. Under a prose key, all that is typed is text."""
    if sum(map(len, lines)) > limits.FRONTMATTER_CHARS:
        raise failure("too-large", at, f"the frontmatter passes {limits.FRONTMATTER_CHARS:,} characters")
    events = yaml.parse(as_strict_yaml(lines, is_prose), Loader=_LOADER)
    try:
        return _ValueBuilder(events, at).fields()
    except yaml.YAMLError as error:
        raise _invalid_yaml(error, at) from None


def repeated_key(key: str, first_line: int, at: Position) -> RulefoldError:
    return failure("duplicate-key", at, f"`{key}` is given twice, on lines {first_line} and {at.line}")


def _invalid_yaml(error: yaml.YAMLError, at: Position) -> RulefoldError:
    mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
    where = Position(at.file, at.line + mark.line) if mark else at
    problem = getattr(error, "problem", None) or getattr(error, "reason", error)
    if "nesting depth" in str(problem):  # libyaml looks ahead, and may meet its own limit before ours
        return failure("too-deep", where, _TOO_DEEP)
    return failure("bad-frontmatter", where, f"the frontmatter is not valid YAML: {problem}")


class _Anchored(NamedTuple):
    """A value that an alias may repeat, and how many characters each repetition stands for."""

    value: Any
    size: int


class _ValueBuilder(Struct):
    """Builds values from PyYAML's events, so that nesting and aliases are bounded before they cost."""

    events: Iterator[Any]
    at: Position
    key_lines: dict[str, int] = {}
    """The line of each top-level key."""
    anchored: dict[str, _Anchored] = {}
    size: int = 0
    """The characters read so far, with aliases expanded."""

    def fields(self) -> Fields:
        roots = [self._value(event, depth=0) for event in self.events if isinstance(event, yaml.NodeEvent)]
        if not roots:
            return Fields(self.at)
        if len(roots) > 1 or not isinstance(roots[0], dict):
            raise failure("bad-frontmatter", self.at, "the frontmatter must be `key: value` lines")
        return Fields(self.at, roots[0], self.key_lines)

    def _value(self, event: Any, depth: int) -> Any:
        """The value that starts with this event."""
        if depth > limits.YAML_DEPTH:
            raise failure("too-deep", self._position(event), _TOO_DEEP)

        size_before = self.size
        if isinstance(event, yaml.AliasEvent):
            value = self._alias(event)
        elif isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._list(depth)
        else:
            value = self._mapping(depth)

        if self.size > limits.YAML_EXPANDED_CHARS:
            message = f"aliases expand past {limits.YAML_EXPANDED_CHARS:,} characters"
            raise failure("too-large", self._position(event), message)
        if event.anchor:
            self.anchored[event.anchor] = _Anchored(value, self.size - size_before)
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self.anchored:
            raise failure("bad-frontmatter", self._position(event), f"`*{event.anchor}` is no known alias; quote it")
        anchored = self.anchored[event.anchor]
        self.size += anchored.size
        return anchored.value

    def _scalar(self, event: Any) -> Any:
        text: str = event.value
        self.size += len(text) + 1
        if event.style:  # quoted, or a block
            return text
        inside = inside_curly_quotes(text)  # as in `{codex: “never”}`, which was left to YAML
        return _CONSTANTS.get(text.lower(), text) if inside is None else inside

    def _list(self, depth: int) -> list[Any]:
        self.size += 1
        return [self._value(event, depth + 1) for event in self._children()]

    def _mapping(self, depth: int) -> dict[str, Any]:
        self.size += 1
        values: dict[str, Any] = {}
        lines = self.key_lines if depth == 0 else {}
        for event in self._children():
            at = self._position(event)
            if not isinstance(event, yaml.ScalarEvent):
                raise failure("bad-frontmatter", at, "a key must be plain text")
            key = event.value
            if key in lines:
                raise repeated_key(key, lines[key], at)
            lines[key] = at.line
            values[key] = self._value(next(self.events), depth + 1)
        return values

    def _children(self) -> Iterator[Any]:
        """The first event of each item, up to the end of the list or mapping that is being read."""
        for event in self.events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield event

    def _position(self, event: Any) -> Position:
        return Position(self.at.file, self.at.line + event.start_mark.line)
