"""Add a value to a JSON settings file, and take it out again, leaving all other bytes alone.

Loading and dumping would reformat the user's file, and drop the comments that some clients allow.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from rulefold.base import limits
from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.base.formats import IN_CONFLICT, has_conflict_markers

_TOKEN = re.compile(
    r"""
    (?: [\s\ufeff] | //[^\n]*+ | /\*.*?\*/ )*+    # white space and comments before it
    (?P<token> "(?:[^"\\]|\\.)*+" | [-+.\w]++ | . | \Z )
    """,
    re.DOTALL | re.VERBOSE,
)

JsonPath = Sequence[str | int]
"""The keys, and the places in lists, that lead to a value."""


class _JsonNode(Struct):
    """A value, and where it stands in the text."""

    key: str | None
    start: int
    """Where its key starts or, without a key, the value."""
    value_start: int
    end: int = 0
    value: Any = None
    children: list["_JsonNode"] = []


class JsonText:
    """The text of one JSON object."""

    def __init__(self, text: str, at: Position) -> None:
        self.text = text
        self.at = at

    def get(self, path: JsonPath) -> Any:
        chain = self._chain(path)
        return chain[-1].value if len(chain) > len(path) else None

    def existing_depth(self, path: JsonPath) -> int:
        """How many of the path's keys are there."""
        return len(self._chain(path)) - 1

    def add(self, path: JsonPath, value: Any, is_item: bool) -> None:
        """Set the key at the end of `path` or, with `is_item`, append to the list there."""
        chain = self._chain(path)
        parent = chain[-1]
        present, missing = path[: len(chain) - 1], path[len(chain) - 1 :]
        fits = isinstance(parent.value, dict) if missing else (is_item and isinstance(parent.value, list))
        if not fits:
            message = f"`{'.'.join(map(str, present))}` does not hold what rulefold expects there"
            raise _bad_json(self.text, parent.value_start, self.at, message)

        # Wrap the value in the containers that are missing.
        if is_item and missing:
            value = [value]
        for key in reversed(missing[1:]):
            value = {key: value}

        margin = self._margin(len(chain))
        member = json.dumps(value, indent=2, ensure_ascii=False).replace("\n", margin)
        if missing:
            member = f"{json.dumps(missing[0])}: {member}"
        if parent.children:
            self._replace(parent.children[-1].end, parent.children[-1].end, f",{margin}{member}")
        else:
            self._replace(parent.value_start + 1, parent.value_start + 1, f"{margin}{member}")

    def put(self, path: JsonPath, value: Any) -> None:
        """Give a key this value, whether or not it has one."""
        chain = self._chain(path)
        if len(chain) <= len(path):
            self.add(path, value, is_item=False)
            return
        written = json.dumps(value, indent=2, ensure_ascii=False).replace("\n", self._margin(len(path)))
        self._replace(chain[-1].value_start, chain[-1].end, written)

    def remove(self, path: JsonPath, kept_depth: int) -> None:
        """Undo `add`. Containers deeper than `kept_depth` go too, once they are empty."""
        chain = self._chain(path)
        if len(chain) <= len(path):
            return
        # `chain[depth]` is the value that so many keys lead to.
        parent_depth = len(chain) - 2
        while parent_depth > kept_depth and len(chain[parent_depth].children) == 1:
            parent_depth -= 1
        self._remove_child(chain[parent_depth], chain[parent_depth + 1])

    def _remove_child(self, parent: _JsonNode, child: _JsonNode) -> None:
        """Take out a member with one comma and its white space. A comment before it stays."""
        index = parent.children.index(child)
        if index == 0:
            start = parent.value_start + 1
            lead = self.text[start : child.start]
            following = _token_at(self.text, child.end)
            if following["token"] == ",":
                self._replace(following.start("token"), following.end(), "")
        else:
            start = parent.children[index - 1].end
            comma = _token_at(self.text, start)
            lead = self.text[start : comma.start("token")] + self.text[comma.end() : child.start]
        self._replace(start, child.end, lead if lead.strip() else "")

    def _margin(self, depth: int) -> str:
        newline = "\r\n" if "\r\n" in self.text else "\n"
        return newline + "  " * depth

    def _replace(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]

    def _chain(self, path: JsonPath) -> list[_JsonNode]:
        """The whole object, then the value for each key of the path, as far as they are there."""
        chain = [_JsonParser(self.text, self.at).parse()]
        for key in path:
            children = chain[-1].children
            found = children[key : key + 1] if isinstance(key, int) else [one for one in children if one.key == key]
            if not found:
                break
            chain.append(found[-1])
        return chain


class _JsonParser:
    """Reads JSON with comments and trailing commas, and notes where each value stands."""

    def __init__(self, text: str, at: Position) -> None:
        self.text = text
        self.at = at
        self.offset = 0

    def parse(self) -> _JsonNode:
        root = self._value(depth=0)
        if self._take()["token"] or not isinstance(root.value, dict):
            raise self._error("this must be one JSON object")
        return root

    def _value(self, depth: int) -> _JsonNode:
        first = self._take()
        node = _JsonNode(key=None, start=first.start("token"), value_start=first.start("token"))
        if depth > limits.JSON_DEPTH:
            raise self._error("the JSON nests too deeply")
        if first["token"] == "{":
            while self._has_more(node, closing="}"):
                node.children.append(self._member(depth + 1))
            node.value = {child.key: child.value for child in node.children}
        elif first["token"] == "[":
            while self._has_more(node, closing="]"):
                node.children.append(self._value(depth + 1))
            node.value = [child.value for child in node.children]
        else:
            node.value = self._scalar(first["token"])
        node.end = self.offset
        return node

    def _member(self, depth: int) -> _JsonNode:
        name = self._take()
        if not name["token"].startswith('"') or self._take()["token"] != ":":
            raise self._error("not valid JSON: a key was expected")
        key = self._scalar(name["token"])
        node = self._value(depth)
        node.key, node.start = key, name.start("token")
        return node

    def _has_more(self, container: _JsonNode, closing: str) -> bool:
        """Whether another child follows. This takes the comma before it, or else the closing bracket."""
        needs_a_comma = bool(container.children) and self._peek() != closing
        if needs_a_comma and self._take()["token"] != ",":
            raise self._error("not valid JSON: a comma was expected")
        if self._peek() != closing:
            return True
        self._take()
        return False

    def _scalar(self, token: str) -> Any:
        try:
            return json.loads(token)
        except ValueError:
            raise self._error("not valid JSON: a value was expected") from None

    def _peek(self) -> str:
        return _token_at(self.text, self.offset)["token"]

    def _take(self) -> re.Match[str]:
        token = _token_at(self.text, self.offset)
        self.offset = token.end()
        return token

    def _error(self, message: str) -> RulefoldError:
        return _bad_json(self.text, self.offset, self.at, message)


def _token_at(text: str, offset: int) -> re.Match[str]:
    token = _TOKEN.match(text, offset)
    assert token  # any character is a token, and so is the end
    return token


def _bad_json(text: str, offset: int, at: Position, message: str) -> RulefoldError:
    if has_conflict_markers(text):
        message = f"not valid JSON: {IN_CONFLICT}"
    return failure("bad-json", Position(at.file, text.count("\n", 0, offset) + 1), message)
