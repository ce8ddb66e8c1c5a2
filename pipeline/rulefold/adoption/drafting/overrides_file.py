"""Add keys to the `[overrides]` of rulefold.toml. Text is only inserted, so nothing of the user's is reformatted."""

import codecs
import re
import tomllib
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any

import msgspec

from rulefold.adoption.upstream.settings_file import is_complete, split_tables
from rulefold.base.diagnostics import Position, failure
from rulefold.base.settings import FILE_NAME
from rulefold.base.text import canonical, decode
from rulefold.compiler.parse.overrides import plain_name


def with_added_overrides(data: bytes | None, added: Mapping[str, Mapping[str, Any]]) -> bytes:
    """The file with more keys in these rules' overrides, by their refs. Every byte that it had is kept."""
    text = decode(data or b"", FILE_NAME)
    expected = tomllib.loads(text)
    names = {plain_name(name): name for name in expected.get("overrides", {})}
    tables = list(split_tables(text))
    homes: dict[str, int] = {}
    for place, table in enumerate(tables):
        for name in _overrides_in(table):
            homes.setdefault(name, place)  # a later table is one of its entries, such as a `violatedBy`

    new_tables = []
    for ref, values in added.items():
        name = names.get(ref.lower(), ref)
        expected.setdefault("overrides", {}).setdefault(name, {}).update(values)
        if name in homes and (extended := _with_more_keys(tables[homes[name]], name, values)):
            tables[homes[name]] = extended
        else:
            new_tables.append(f"[overrides.{_quoted(name)}]\n{_key_lines(values)}")
    new_text = "".join(tables)
    if new_tables and new_text and not new_text.endswith("\n\n"):
        new_text += "\n" if new_text.endswith("\n") else "\n\n"
    new_text += "\n".join(new_tables)

    if not is_complete(new_text) or tomllib.loads(new_text) != expected:
        hint = 'Give each override a table of its own, such as [overrides."skill/rule"].'
        raise failure("bad-toml", Position(FILE_NAME), "no key can be added to the overrides as they are written", hint)
    return _with_line_endings_of(data or b"", new_text)


def _overrides_in(table: str) -> dict[str, Any]:
    written: dict[str, Any] = tomllib.loads(table).get("overrides", {})
    return written


def _with_more_keys(table: str, name: str, values: Mapping[str, Any]) -> str:
    """An override has a table of its own, stands between braces, or has dotted keys. Empty if none of these."""
    wanted = tomllib.loads(table)
    wanted["overrides"][name].update(values)
    closed = table if table.endswith("\n") else f"{table}\n"
    attempts = [closed + _key_lines(values, key) for key in ("", f"{_quoted(name)}.", f"overrides.{_quoted(name)}.")]
    inline = ", ".join(f"{key} = {_toml(value)}" for key, value in values.items())
    for brace in re.finditer(r" *\}", table):
        attempts += [f"{table[: brace.start()]}{comma} {inline}{table[brace.start() :]}" for comma in (",", "")]
    return next((text for text in attempts if is_complete(text) and tomllib.loads(text) == wanted), "")


def _key_lines(values: Mapping[str, Any], prefix: str = "") -> str:
    lines = []
    for key, value in values.items():
        if isinstance(value, list) and len(value) > 1:
            lines += [f"{prefix}{key} = [", *(f"  {_toml(item)}," for item in value), "]"]
        else:
            lines.append(f"{prefix}{key} = {_toml(value)}")
    return "".join(f"{line}\n" for line in lines)


def _toml(value: Any) -> str:
    """A value on one line. A regular expression goes in single quotes, which keep its backslashes."""
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    if "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    return _quoted(value)


def _quoted(text: str) -> str:
    return msgspec.json.encode(str(text)).decode().replace("\x7f", r"\u007f")


def _with_line_endings_of(original: bytes, text: str) -> bytes:
    """A text that only adds to the original. Each old line keeps its own ending, and new ones get the first line's."""
    bom = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    old = original.removeprefix(bom).splitlines(keepends=True)
    usual_ending = b"\r\n" if old and old[0].endswith(b"\r\n") else b"\n"
    new = text.encode().splitlines(keepends=True)
    lines = [line.replace(b"\n", usual_ending) for line in new]
    matcher = SequenceMatcher(None, canonical(original).splitlines(keepends=True), new)
    for old_start, new_start, size in matcher.get_matching_blocks():
        lines[new_start : new_start + size] = old[old_start : old_start + size]
    return bom + b"".join(lines)
