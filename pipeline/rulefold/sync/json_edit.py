"""Add a value to a JSON settings file, and take it out again, leaving all other bytes alone.

Loading and dumping would reformat the user's file and drop the comments that some clients allow.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rulefold import limits
from rulefold.diagnostics import Position, RulefoldError, failure

_TOKEN = re.compile(r'(?:[\s\ufeff]|//[^\n]*+|/\*.*?\*/)*+("(?:[^"\\]|\\.)*+"|[-+.\w]++|.|\Z)', re.DOTALL)


@dataclass
class _Node:
    key: str | None
    start: int
    """Of its key, if it has one."""
    opening: int
    end: int = 0
    value: Any = None
    children: list["_Node"] = field(default_factory=list)


class JsonText:
    def __init__(self, text: str, at: Position) -> None:
        self.text, self.at = text, at
        self._position = 0

    def get(self, path: Sequence[str]) -> Any:
        chain = self._chain(path)
        return chain[-1].value if len(chain) > len(path) else None

    def existing_depth(self, path: Sequence[str]) -> int:
        return len(self._chain(path)) - 1

    def add(self, path: Sequence[str], value: Any, is_item: bool) -> None:
        """Set the key at the end of `path`, or append to the list there."""
        chain = self._chain(path)
        parent, missing = chain[-1], path[len(chain) - 1 :]
        if not isinstance(parent.value, dict if missing else list) or not (missing or is_item):
            self._position = parent.opening
            raise self._error(f"`{'.'.join(path[: len(chain) - 1])}` does not hold what rulefold expects there")
        value = [value] if is_item and missing else value
        for key in reversed(missing[1:]):
            value = {key: value}
        margin = ("\r\n" if "\r\n" in self.text else "\n") + "  " * len(chain)
        member = f"{json.dumps(missing[0])}: " if missing else ""
        member += json.dumps(value, indent=2, ensure_ascii=False).replace("\n", margin)
        at = parent.children[-1].end if parent.children else parent.opening + 1
        self.text = self.text[:at] + "," * bool(parent.children) + margin + member + self.text[at:]

    def remove(self, path: Sequence[str], value: Any, is_item: bool, kept_depth: int) -> None:
        """Undo `add`. Containers deeper than `kept_depth` go too, once they are empty."""
        chain = self._chain(path)
        if len(chain) <= len(path):
            return
        chain += [child for child in chain[-1].children if child.value == value][-1:] if is_item else []
        if chain[-1].value != value:
            return
        while len(chain) - 2 > kept_depth and len(chain[-2].children) == 1:
            chain.pop()
        parent, node = chain[-2:]
        index = parent.children.index(node)
        start, end = parent.children[index - 1].end if index else parent.opening + 1, node.end
        lead = self.text[start : node.start]
        if not index and (comma := self._token(end))[1] == ",":
            self.text = self.text[: comma.start(1)] + self.text[comma.end() :]
        elif index:
            comma = self._token(start)
            lead = self.text[start : comma.start(1)] + self.text[comma.end() : node.start]
        self.text = self.text[:start] + (lead if lead.strip() else "") + self.text[end:]

    def _chain(self, path: Sequence[str]) -> list[_Node]:
        self._position = 0
        chain = [self._value(None, None, 0)]
        if self._next()[1] or not isinstance(chain[0].value, dict):
            raise self._error("this must be one JSON object")
        for key in path:
            if not (found := [child for child in chain[-1].children if child.key == key]):
                break
            chain.append(found[-1])
        return chain

    def _value(self, key: str | None, start: int | None, depth: int) -> _Node:
        token = self._next()
        node = _Node(key, token.start(1) if start is None else start, token.start(1))
        if depth > limits.MARKDOWN_DEPTH:
            raise self._error("the JSON nests too deeply")
        if token[1] == "{":
            while not self._closes("}", node):
                name = self._next()
                if not name[1].startswith('"') or self._next()[1] != ":":
                    raise self._error("not valid JSON: a key was expected")
                node.children.append(self._value(self._scalar(name[1]), name.start(1), depth + 1))
            node.value = {child.key: child.value for child in node.children}
        elif token[1] == "[":
            while not self._closes("]", node):
                node.children.append(self._value(None, None, depth + 1))
            node.value = [child.value for child in node.children]
        else:
            node.value = self._scalar(token[1])
        node.end = self._position
        return node

    def _closes(self, closing: str, node: _Node) -> bool:
        if node.children and self._token(self._position)[1] != closing and self._next()[1] != ",":
            raise self._error("not valid JSON: a comma was expected")
        return self._token(self._position)[1] == closing and bool(self._next())

    def _scalar(self, token: str) -> Any:
        try:
            return json.loads(token)
        except ValueError:
            raise self._error("not valid JSON: a value was expected") from None

    def _token(self, position: int) -> re.Match[str]:
        token = _TOKEN.match(self.text, position)
        assert token
        return token

    def _next(self) -> re.Match[str]:
        token = self._token(self._position)
        self._position = token.end()
        return token

    def _error(self, message: str) -> RulefoldError:
        return failure("bad-json", Position(self.at.file, self.text.count("\n", 0, self._position) + 1), message)
