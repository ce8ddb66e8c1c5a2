"""YAML as people type it.

Real frontmatter holds bare globs, backticks, `: ` and ` #`, which YAML rejects or silently cuts.
Such values are quoted first, on their own lines; PyYAML reads the result.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from rulefold.base import limits
from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.base.globs import split_outside_braces

# Scalars stay text: `no` is a word and `1.10` a version.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TABS = re.compile(r"^\t+")
_ITEM = re.compile(r" *(?:- +)*")
_KEY = re.compile(r"""([\w$][\w .$/-]*+|"[^"]*"|'[^']*'):(?:\s+|$)""")
_QUOTED = r""""(?:\\.|[^"\\])*+"|'(?:''|[^'])*+'"""
_WHOLLY_QUOTED = re.compile(rf"(?:{_QUOTED})(?:\s+#.*)?", re.DOTALL)
_BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}(?:\s+#.*)?")
_COMMENT = re.compile(r"(?:^|\s)#.*", re.MULTILINE)
_FLOW = re.compile(r"(?:\[.*\]|\{\s*[\"'\w-]+\s*:.*\}|\{\})(?:\s+#[^\n]*)?|\[[^]]*", re.DOTALL)
_NESTED_FLOW = re.compile(r"""\[\s*(?:\[|\{\s*["'\w-]+\s*:)""")
_QUOTED_ITEM = re.compile(rf"(?:^|,)\s*+({_QUOTED})\s*+(?=,|$)")
_QUOTED_OR_COMMENT = re.compile(rf"((?<!\w)(?:{_QUOTED}))|\s#.*")
_ANCHOR = re.compile(r"&([\w-]+)(?:\s+|$)")
_TOO_DEEP = f"the YAML nests more than {limits.YAML_DEPTH} levels"


def load_mapping(
    lines: list[str], at: Position, is_prose: Callable[[str], bool]
) -> tuple[dict[str, Any], dict[str, int]]:
    """The values, and the line of each top-level key. Under a prose key, all that is typed is text."""
    if sum(map(len, lines)) > limits.FRONTMATTER_CHARS:
        raise failure("too-large", at, f"the frontmatter passes {limits.FRONTMATTER_CHARS:,} characters")
    builder = _ValueBuilder("\n".join(_Quoter(lines, is_prose)), at)
    try:
        return builder.document(), builder.key_lines
    except yaml.YAMLError as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        where = Position(at.file, at.line + (mark.line if mark else 0))
        problem = getattr(error, "problem", None) or getattr(error, "reason", error)
        if "nesting depth" in str(problem):  # libyaml looks ahead, and may meet its own limit before ours
            raise failure("too-deep", where, _TOO_DEEP) from None
        raise failure("bad-frontmatter", where, f"the frontmatter is not valid YAML: {problem}") from None


class _Quoter:
    def __init__(self, lines: list[str], is_prose: Callable[[str], bool]) -> None:
        self.lines = [_TABS.sub(lambda tabs: "  " * len(tabs[0]), line).rstrip() for line in lines]
        self.is_prose = is_prose
        self.anchors: set[str] = set()

    def __iter__(self) -> Iterator[str]:
        margin = next((_indent(line) for line in self.lines if line and line.lstrip()[0] != "#"), 0)
        prose, index = False, 0
        while index < len(self.lines):
            line = self.lines[index]
            if not line or line.lstrip().startswith("#"):
                yield line
                index += 1
                continue
            start = len(_ITEM.findall(line)[0])
            key = None if prose and start > margin else _KEY.match(line, start)
            if key and start == margin:
                prose = self.is_prose(key[1].strip("\"' "))
            if not key and start == margin:
                yield line  # not an entry: PyYAML says so
                index += 1
                continue

            # A value goes on while lines are indented past its key or its dash.
            depth = start if key else start - 2 if "-" in line[:start] else margin
            start = key.end() if key else start
            if anchor := (not prose and _ANCHOR.match(line, start)):
                self.anchors.add(anchor[1])
                start = anchor.end()
            head, value = line[:start], line[start:]
            opens_children = not value or (value.startswith("#") and not prose) or line.strip() == "-"
            rest = [] if opens_children else self._continuation(index + 1, depth)
            whole = "\n".join([value, *rest]).strip()
            keep = opens_children or _BLOCK_SCALAR.fullmatch(value)
            quoted = None if keep else self._quoted(whole, prose)
            yield from [line, *rest] if quoted is None else [head + quoted, *[""] * len(rest)]
            index += 1 + len(rest)

    def _continuation(self, first: int, depth: int) -> list[str]:
        end = first
        while end < len(self.lines) and (
            not self.lines[end] or _indent(self.lines[end]) > depth or self.lines[end].lstrip()[0] in "]}"
        ):
            end += 1
        return self.lines[first:end]

    def _quoted(self, value: str, prose: bool) -> str | None:
        """`value` in a form that YAML reads whole, or None when it means what YAML makes of it."""
        if _WHOLLY_QUOTED.fullmatch(value) or (value[0] == "*" and value[1:] in self.anchors):
            return None
        if _FLOW.fullmatch(value) and not (prose and re.match(r"\[[^]]*\].*\w", value.replace("#", "\n"))):
            items = _flow_items(value)
            is_flat_list = value[0] == "[" and "]" in value and not _NESTED_FLOW.match(value)
            has_alias = any(item[0] == "*" and item[1:] in self.anchors for item in items)
            if is_flat_list and not has_alias:
                return f"[{', '.join(self._quoted(item, True) or item for item in items)}]"
            return None
        if not prose:
            value = _COMMENT.sub("", value).strip()
            if value.lower() in ("true", "false", "null", "~"):
                return None
        return json.dumps(" ".join(part.strip() for part in value.split("\n") if part), ensure_ascii=False)


def _flow_items(value: str) -> list[str]:
    """The items of `[a, "b, c"]`. Commas and `#` inside quotes are text."""
    parts = _QUOTED_ITEM.split(_QUOTED_OR_COMMENT.sub(r"\1", value).strip()[1:-1])
    return [item for index, part in enumerate(parts) for item in ([part] if index % 2 else split_outside_braces(part))]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


class _ValueBuilder:
    """Builds values from PyYAML's events, so that nesting and aliases are bounded before they cost."""

    def __init__(self, source: str, at: Position) -> None:
        self.events = yaml.parse(source, Loader=_LOADER)
        self.at = at
        self.key_lines: dict[str, int] = {}
        self.anchored: dict[str, tuple[Any, int]] = {}
        self.size = 0

    def document(self) -> dict[str, Any]:
        roots = [self._value(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent)]
        if roots and (len(roots) > 1 or not isinstance(roots[0], dict)):
            raise failure("bad-frontmatter", self.at, "the frontmatter must be `key: value` lines")
        return roots[0] if roots else {}

    def _value(self, event: Any, depth: int) -> Any:
        before = self.size
        value: Any
        if depth > limits.YAML_DEPTH:
            raise self._refuse("too-deep", event, _TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchored:
                raise self._refuse("bad-frontmatter", event, f"`*{event.anchor}` is no known alias; quote it")
            value, size = self.anchored[event.anchor]
            self.size += size
        elif isinstance(event, yaml.ScalarEvent):
            constants = {} if event.style else {"true": True, "false": False, "null": None, "~": None, "": None}
            value = constants.get(event.value.lower(), event.value)
            self.size += len(event.value) + 1
        elif isinstance(event, yaml.SequenceStartEvent):
            self.size += 1
            value = [self._value(item, depth + 1) for item in self._children()]
        else:
            self.size += 1
            value = self._mapping(depth)
        if self.size > limits.YAML_EXPANDED_CHARS:
            raise self._refuse("too-large", event, f"aliases expand past {limits.YAML_EXPANDED_CHARS:,} characters")
        if event.anchor:
            self.anchored[event.anchor] = (value, self.size - before)
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        lines = self.key_lines if depth == 0 else {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self._refuse("bad-frontmatter", event, "a key must be plain text")
            if (key := event.value) in lines:
                raise repeated_key(key, lines[key], Position(self.at.file, self._line(event)))
            lines[key] = self._line(event)
            values[key] = self._value(next(self.events), depth + 1)
        return values

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def _line(self, event: Any) -> int:
        return self.at.line + int(event.start_mark.line)

    def _refuse(self, code: str, event: Any, message: str) -> RulefoldError:
        return failure(code, Position(self.at.file, self._line(event)), message)


def repeated_key(key: str, first_line: int, at: Position) -> RulefoldError:
    return failure("duplicate-key", at, f"`{key}` is given twice, on lines {first_line} and {at.line}")
