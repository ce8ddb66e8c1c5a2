"""Turn YAML as people type it into YAML that means what they meant.

Real frontmatter holds bare globs, backticks, `: ` and ` #`, which YAML rejects or silently cuts. It also holds the
typographic quotes and odd spaces of a word processor. Such values are quoted, and each stays on its own line, so that
errors point to the right one.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from rulefold.base.globs import split_outside_braces
from rulefold.markdown.spaces import ODD_SPACES, ZERO_WIDTH, has_odd_space, with_plain_spaces
from rulefold.model.fields import INVISIBLE

# How a line opens: indentation, the dashes of list items, a key, an anchor.
_ODD_INDENT = re.compile(rf"^[{ODD_SPACES}][ {ODD_SPACES}]*")
_DASHES = re.compile(rf"^[ {ODD_SPACES}]*(?:-[ {ODD_SPACES}]+)*")
_KEY = re.compile(rf"""(?P<name>[\w$][\w .$/-]*+|"[^"]*"|'[^']*')[{ODD_SPACES}]*+:(?:[\s{ZERO_WIDTH}]+|$)""")
_ANCHOR = re.compile(r"&(?P<name>[\w-]+)(?:\s+|$)")

# Quoted text. A word processor may curl one quote of a pair or both, and writes an apostrophe as ’ too.
_STRAIGHT = r""""(?:\\.|[^"\\])*+"|'(?:''|[^'])*+'"""
_CURLY_DOUBLE = r'[“”„][^“”„"]*+[“”"]|[“”„][^“”„]*+[“”]|"[^“”„"]*+”|«[^«»]*+»'
_CURLY_SINGLE = r"[‘’‚](?:[^‘’‚']|[’'](?=\w))*+[‘’']|'[^‘’‚']*+’"
_CURLY = f"{_CURLY_DOUBLE}|{_CURLY_SINGLE}"
_WHOLLY_QUOTED = re.compile(rf"(?:{_STRAIGHT})(?:\s+#.*)?", re.DOTALL)
_WHOLLY_CURLY = re.compile(rf"(?P<quoted>{_CURLY})(?:\s+#.*)?", re.DOTALL)

_BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}(?:\s+#.*)?")
_COMMENT = re.compile(r"(?:^|\s)#.*", re.MULTILINE)
_CONSTANTS = ("true", "false", "null", "~")

# Lists and mappings in brackets. `{src,lib}/**` is neither, but a list that lacks its `]` is one, and an error.
_FLOW = re.compile(r"(?:\[.*\]|\{\s*[\"'\w-]+\s*:.*\}|\{\})(?:\s+#[^\n]*)?|\[[^]]*", re.DOTALL)
_NESTED_FLOW = re.compile(r"""\[\s*(?:\[|\{\s*["'\w-]+\s*:)""")
_ODD_FLOW_KEY = re.compile(rf"[{{,][\s{ZERO_WIDTH}]*+[\w-]++:[ {ODD_SPACES}]++")
_TEXT_AFTER_BRACKETS = re.compile(r"\[[^]]*\][^#\n]*\w")
_QUOTED_ITEM = re.compile(rf"(?:^|,)\s*+(?P<item>{_STRAIGHT}|{_CURLY})\s*+(?=,|$)")
_QUOTED_OR_COMMENT = re.compile(rf"(?P<quoted>(?<!\w)(?:{_STRAIGHT}|{_CURLY}))|\s#.*")

_as_json = json.JSONEncoder(ensure_ascii=False).encode


def as_strict_yaml(typed: Sequence[str], is_prose: Callable[[str], bool]) -> str:
    """The same lines as valid YAML. Under a top-level key for which `is_prose` holds, all that is typed is text."""
    lines = [_with_plain_edges(line) for line in typed]
    margin = next((_indent(line) for line in lines if not _is_blank(line)), 0)
    return "\n".join(_Quoter(lines, margin, is_prose).rewritten_lines())


def inside_curly_quotes(value: str) -> str | None:
    """The text of a value that is wholly inside typographic quotes. None for any other value."""
    match = None if value.isascii() else _WHOLLY_CURLY.fullmatch(value)
    return match["quoted"][1:-1] if match else None


class _Quoter(Struct):
    """Goes through the lines one entry at a time. An entry is a key or a list item, with its value."""

    lines: list[str]
    margin: int
    """The column of the top-level keys."""
    is_prose: Callable[[str], bool]
    in_prose: bool = False
    """Whether the last top-level key was one for prose."""
    anchors: set[str] = set()

    def rewritten_lines(self) -> Iterator[str]:
        number = 0
        while number < len(self.lines):
            entry = self._rewritten_entry(number)
            yield from entry
            number += len(entry)

    def _rewritten_entry(self, number: int) -> list[str]:
        """The entry that starts on this line, in as many lines as it had."""
        line = self.lines[number]
        if _is_blank(line):
            return [line]

        head, value = _split_dashes(line)
        is_top_level = len(head) == self.margin
        is_inside_prose = self.in_prose and len(head) > self.margin
        key = None if is_inside_prose else _KEY.match(value)
        if is_top_level:
            if not key:
                return [line]  # not an entry: PyYAML says so
            self.in_prose = self.is_prose(key["name"].strip("\"' "))

        # A value goes on while lines are indented past its key or its dash.
        if key:
            depth = len(head)
            head, value = f"{head}{key['name']}: ", value[key.end() :]
        elif "-" in head:
            depth = len(head) - len("- ")
        else:
            depth = self.margin

        anchor = None if self.in_prose else _ANCHOR.match(value)
        if anchor:
            self.anchors.add(anchor["name"])
            head, value = head + anchor[0], value[anchor.end() :]

        is_comment = value.startswith("#") and not self.in_prose
        has_children = not value and not self._opens_brackets(number + 1, depth)
        if has_children or is_comment or line.strip() == "-":
            return [head + value]  # its children follow, as entries of their own
        return self._rewritten_value(head, value, self._continuation(number + 1, depth))

    def _opens_brackets(self, number: int, depth: int) -> bool:
        """Whether a key's list or mapping in brackets starts on the next line, where formatters put a long one."""
        line = self.lines[number] if number < len(self.lines) else ""
        return _indent(line) > depth and line.lstrip().startswith(("[", "{"))

    def _continuation(self, first: int, depth: int) -> list[str]:
        end = first
        while end < len(self.lines) and _continues_a_value(self.lines[end], depth):
            end += 1
        return self.lines[first:end]

    def _rewritten_value(self, head: str, first_line: str, further_lines: list[str]) -> list[str]:
        if _BLOCK_SCALAR.fullmatch(first_line):
            return [head + first_line, *further_lines]
        value = "\n".join([first_line, *further_lines]).strip()
        quoted = self._quoted(value, self.in_prose)
        if quoted is not None:
            return [head + quoted, *("" for _ in further_lines)]
        if has_odd_space(first_line) and first_line.startswith(("{", "[")):
            first_line = _ODD_FLOW_KEY.sub(lambda key: with_plain_spaces(key[0]) + " ", first_line)
        return [head + first_line, *further_lines]

    def _quoted(self, value: str, is_prose: bool) -> str | None:
        """`value` in a form that YAML reads whole, or None when it means what YAML makes of it."""
        if _WHOLLY_QUOTED.fullmatch(value) or self._is_alias(value):
            return None
        inside = inside_curly_quotes(value)
        if inside is not None:
            return _as_one_quoted_line(inside)

        is_sentence = is_prose and _TEXT_AFTER_BRACKETS.match(value)  # such as "[a] and [b]"
        if _FLOW.fullmatch(value) and not is_sentence:
            return self._quoted_list(value)
        if not is_prose:
            value = _COMMENT.sub("", value).strip()
            if value.lower() in _CONSTANTS:
                return None
        return _as_one_quoted_line(value)

    def _quoted_list(self, flow: str) -> str | None:
        """A flat `[a, b]` with each item quoted. Any other value in brackets is left to YAML."""
        if not flow.startswith("[") or "]" not in flow or _NESTED_FLOW.match(flow):
            return None
        items = _list_items(flow)
        if any(self._is_alias(item) for item in items):
            return None
        quoted_items = [self._quoted(item, is_prose=True) or item for item in items]
        return f"[{', '.join(quoted_items)}]"

    def _is_alias(self, value: str) -> bool:
        return value.startswith("*") and value.removeprefix("*") in self.anchors


def _with_plain_edges(line: str) -> str:
    """A line that is indented with plain spaces, and ends at its last visible character."""
    text = line.lstrip("\t")
    line = ("  " * (len(line) - len(text)) + text).rstrip()
    if has_odd_space(line):
        line = _ODD_INDENT.sub(lambda indent: with_plain_spaces(indent[0]), line).rstrip(INVISIBLE).rstrip()
    return line


def _split_dashes(line: str) -> tuple[str, str]:
    """A line's indentation and list dashes, with plain spaces, and the rest of it."""
    rest = _DASHES.sub("", line, count=1)
    dashes = line[: len(line) - len(rest)]
    if has_odd_space(dashes):
        dashes = re.sub("-(?! )", "- ", with_plain_spaces(dashes))
    return dashes, rest


def _list_items(flow: str) -> list[str]:
    """The items of `[a, "b, c"]`. Commas and `#` inside quotes are text."""
    inside = _QUOTED_OR_COMMENT.sub(r"\g<quoted>", flow).strip()[1:-1]
    items: list[str] = []
    position = 0
    for quoted in _QUOTED_ITEM.finditer(inside):
        items += split_outside_braces(inside[position : quoted.start()])
        items.append(quoted["item"])
        position = quoted.end()
    return items + split_outside_braces(inside[position:])


def _as_one_quoted_line(text: str) -> str:
    return _as_json(" ".join(line.strip() for line in text.split("\n") if line))


def _continues_a_value(line: str, depth: int) -> bool:
    return not line or _indent(line) > depth or line.lstrip().startswith(("]", "}"))


def _is_blank(line: str) -> bool:
    """Whether a line is empty, or only a comment."""
    return not line or line.lstrip().startswith("#")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
