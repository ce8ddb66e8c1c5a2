"""Change the `[[sources]]` of rulefold.toml, and keep the rest of the file as the user wrote it.

The file is cut into its tables, and tomlkit edits one at a time. Given the whole file, it would move scattered
`[[sources]]` together, and the comments around them too.
"""

import codecs
import io
import tomllib
from bisect import bisect_left
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from typing import Any

import msgspec
import tomlkit
from tomlkit.items import AoT, Array

from rulefold.base.settings import FILE_NAME, Source
from rulefold.base.text import decode
from rulefold.compiler.parse.overrides import plain_name


class SettingsEditor:
    """Edits one version of the file in memory. Sources are named by their place in its list."""

    def __init__(self, data: bytes | None) -> None:
        self._original = data
        self._text = decode(data or b"", FILE_NAME)
        self._tables = list(split_tables(self._text))

    def add_source(self, source: Source) -> None:
        top = tomlkit.parse(self._tables[0])
        written = top.get("sources")
        if written is not None:  # as a list on one line, which no table may follow
            table = tomlkit.inline_table()
            table.update(_values(source))
            written.append(table)
            self._tables[0] = top.as_string()
            return
        text = "".join(self._tables)
        if text and not text.endswith("\n\n"):
            self._tables[-1] += "\n" if text.endswith("\n") else "\n\n"
        self._tables.append(tomlkit.dumps({"sources": [_values(source)]}))

    def change_source(self, number: int, source: Source) -> None:
        place, index = self._places_of_sources()[number]
        document = tomlkit.parse(self._tables[place])
        table = document.get("sources", [])[index]
        values = _values(source)
        for key in Source.__struct_fields__:
            if key in values and isinstance(table.get(key), Array):
                _change_list(table[key], values[key])
            elif key in values and table.get(key) != values[key]:
                table[key] = values[key]
            elif key not in values and table.get(key):
                del table[key]
        self._tables[place] = document.as_string()

    def remove_sources(self, numbers: Collection[int]) -> None:
        places = self._places_of_sources()
        for number in sorted(numbers, reverse=True):
            place, index = places[number]
            document = tomlkit.parse(self._tables[place])
            written = document.get("sources", [])
            if isinstance(written, AoT):
                self._tables[place] = ""
            else:
                del written[index]
                self._tables[place] = document.as_string()

    def comment_out_overrides(self, skills: Collection[str]) -> bool:
        """An override of a skill that is gone would fail the build, yet it is the team's work. True if there is any."""
        before = list(self._tables)
        for place, text in enumerate(before):
            written = tomllib.loads(text).get("overrides", {})
            names = [name for name in written if plain_name(name).partition("/")[0] in skills]
            if names:
                document = tomlkit.parse(text)
                for name in names:
                    del document.get("overrides", {})[name]
                self._tables[place] = _with_deleted_lines_as_comments(text, document.as_string())
        return self._tables != before

    def content(self) -> bytes | None:
        """The file with its own line endings. None if the changes leave nothing in it."""
        text = "".join(self._tables)
        if text == self._text:
            return self._original
        if not text.strip():
            return None
        text = text.strip("\n") + "\n"
        original = self._original or b""
        if b"\r\n" in original:
            text = text.replace("\n", "\r\n")
        return text.encode("utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8")

    def _places_of_sources(self) -> list[tuple[int, int]]:
        """For each source: the table that holds it, and its place there."""
        counts = [len(tomllib.loads(text).get("sources", [])) for text in self._tables]
        return [(place, index) for place, count in enumerate(counts) for index in range(count)]


def split_tables(text: str) -> Iterator[str]:
    """The keys at the top, and then each table. The comments and blank lines after a table are a piece of their own."""
    lines: list[str] = []
    for line in io.StringIO(text):  # `splitlines` would also cut at characters that a TOML string may hold
        if line.lstrip().startswith("[") and is_complete("".join(lines)):
            yield from _cut_before_closing_comments(lines)
            lines = []
        lines.append(line)
    yield from _cut_before_closing_comments(lines)


def is_complete(text: str) -> bool:
    """False within a list or a text of several lines, where a `[` opens no table."""
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _cut_before_closing_comments(lines: list[str]) -> Iterator[str]:
    start = len(lines)
    while start and lines[start - 1].strip()[:1] in ("", "#"):
        start -= 1
    # The first of these lines may still belong to a text of several lines.
    end = bisect_left(range(len(lines)), True, lo=start, key=lambda end: is_complete("".join(lines[:end])))
    yield "".join(lines[:end])
    yield "".join(lines[end:])


def _change_list(written: Array, wanted: list[str]) -> None:
    """Item by item, so that those that stay keep their lines and comments."""
    for index in reversed(range(len(written))):
        if written[index] not in wanted:
            del written[index]
    written.extend([item for item in wanted if item not in written])


def _with_deleted_lines_as_comments(before: str, after: str) -> str:
    old, new = ([line.removesuffix("\n") for line in io.StringIO(text)] for text in (before, after))
    lines = []
    for step, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if step != "equal":
            lines += [f"# {line}".rstrip() for line in old[old_start:old_end]]
        lines += new[new_start:new_end]
    return "".join(f"{line}\n" for line in lines)


def _values(source: Source) -> dict[str, Any]:
    values: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(source))
    return values
