"""Frontmatter: finding it, reading it, writing it, and giving its keys their usual names."""

import codecs
import re
import textwrap
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any

import yaml

from rulefold.base.diagnostics import Position, Report, RulefoldError, failure
from rulefold.base.likeness import is_one_typo_apart
from rulefold.base.text import decode
from rulefold.markdown.loose_yaml import load_mapping, repeated_key
from rulefold.markdown.spaces import ODD_SPACES, ZERO_WIDTH
from rulefold.markdown.yaml_quoting import inside_curly_quotes
from rulefold.model.fields import INVISIBLE, Fields
from rulefold.model.keys import RECENT_KEYS, is_prose_key, loosely_spelt

# Blank lines and an HTML comment, such as a licence, may stand above it.
_OPENING = re.compile(rf"(?:\s*+<!--.*?-->)?\s*+^[{ZERO_WIDTH}]*+---[ \t{ODD_SPACES}]*\n", re.DOTALL | re.MULTILINE)
_CLOSING = re.compile(rf"^[{ZERO_WIDTH}]*+(?:---+|\.\.\.)[ \t{ODD_SPACES}]*$\n?", re.MULTILINE)
# What tells frontmatter from a horizontal rule: after any comments comes a key, or the closing line.
_FIRST_KEY = re.compile(rf"""(?:\s*+#[^\n]*+)*+[\s{ZERO_WIDTH}]*+(?:["']?[\w -]++["']?[{ODD_SPACES}]*+:|---)""")

# Our reader, unlike YAML, takes any Unicode space for a space, and drops what is invisible at a value's edges.
_NEEDS_ESCAPES = re.compile(rf"[^\S ]|^[{ZERO_WIDTH}]|[{INVISIBLE}]$")
_LINE_BREAK = re.compile(rb"\r\n?|\n")
_NEEDS_NO_QUOTES = re.compile(r"(?!(?i:true|false|null)$)[^\W\d_][\w ,.()`/-]*")
_NEVER_WRAP = 2**31 - 1  # the widest line that libyaml accepts


def split_frontmatter(text: str, at: Position) -> tuple[Fields, str, Position]:
    """A file's fields, its body, and where the body starts."""
    start = _start_of_fields(text)
    if start is None:
        return Fields(at), text, at

    def position(offset: int) -> Position:
        return Position(at.file, at.line + text.count("\n", 0, offset))

    closing = _CLOSING.search(text, start)
    if not closing:
        raise failure("bad-frontmatter", position(start - 1), "the frontmatter has no closing `---`")
    fields = read_fields(text[start : closing.start()].split("\n"), position(start))
    return fields, text[closing.end() :], position(closing.end())


def has_frontmatter(text: str) -> bool:
    return _start_of_fields(text) is not None


def body_offset(text: str) -> int:
    """Where the text after the frontmatter starts. The fields are not read, so they may be broken."""
    start = _start_of_fields(text)
    closing = None if start is None else _CLOSING.search(text, start)
    return closing.end() if closing else 0


def read_fields(lines: list[str], at: Position) -> Fields:
    """The lines between the two `---`, or of any other block that holds a rule's keys."""
    return load_mapping(lines, at, is_prose_key)


def dump_fields(values: Mapping[str, Any]) -> str:
    """Valid YAML that reads back the same, with no value wrapped."""
    if not values:
        return ""
    return yaml.dump(dict(values), Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=_NEVER_WRAP)


def other_fields_as_yaml(text: str, fields: Fields, left_out: Collection[str]) -> str:
    """A file's frontmatter without some keys, as valid YAML. `fields` is what `split_frontmatter` made of the text.

    An entry that is valid keeps its very lines, so `1.10` stays a number and `"1.10"` a text for the next reader.
    """
    lines = text[: body_offset(text)].rstrip("\n").split("\n")
    starts = [*fields.lines.values(), len(lines)]  # the last line is the closing `---`
    entries = []
    for key, (start, end) in zip(fields.lines, pairwise(starts), strict=True):
        if key not in left_out:
            typed = textwrap.dedent("\n".join(lines[start - 1 : end - 1])) + "\n"
            entries.append(typed if _is_the_entry_of(key, typed) else dump_fields({key: fields.values[key]}))
    return "".join(entries)


def _is_the_entry_of(key: str, typed: str) -> bool:
    try:
        loaded = yaml.load(typed, yaml.BaseLoader)
    except yaml.YAMLError:
        return False
    return isinstance(loaded, dict) and list(loaded) == [key] and not typed.startswith("{")


def with_frontmatter(values: Mapping[str, Any], body: str) -> str:
    """The text of a file with these fields and this body."""
    return f"---\n{dump_fields(values)}---\n\n{body}" if values else body


def with_added_fields(data: bytes, values: Mapping[str, Any]) -> bytes | None:
    """A file with more keys at the end of its frontmatter, and every byte that it had.

    None where lines cannot be added without a change of meaning, as in `{title: A}`.
    """
    at = Position("")
    text = decode(data, at.file)
    fields, body, _ = split_frontmatter(text, at)
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    lines = data.removeprefix(bom).splitlines(keepends=True)

    added = yaml.dump(dict(values), Dumper=_TypingDumper, allow_unicode=True, sort_keys=False, width=_NEVER_WRAP)
    start = _start_of_fields(text)
    closing = None if start is None else _CLOSING.search(text, start)
    if closing:
        place = text.count("\n", 0, closing.start())
        first_key = text.split("\n")[min(fields.lines.values(), default=1) - 1]
        added = textwrap.indent(added, " " * (len(first_key) - len(first_key.lstrip(" "))))
    elif text.lstrip().startswith(("---", "+++")):  # it may be another tool's frontmatter, which must stay first
        return None
    else:
        place, added = 0, f"---\n{added}---\n"
    line_break = _LINE_BREAK.search(lines[max(place - 1, 0)]) if lines else None
    new_lines = added.encode().replace(b"\n", line_break[0] if line_break else b"\n")
    result = b"".join([bom, *lines[:place], new_lines, *lines[place:]])

    try:
        new_fields, new_body, _ = split_frontmatter(decode(result, at.file), at)
    except RulefoldError:
        return None
    return result if new_fields.values == {**fields.values, **values} and new_body == body else None


def with_usual_keys(fields: Fields, spellings: Mapping[str, str], report: Report) -> Fields:
    """Rename keys by `spellings`. A near miss is an error, since it would silently unroute a rule.

    For a recent key it is a warning, and the key is kept as it was written.
    """
    values: dict[str, Any] = {}
    lines: dict[str, int] = {}
    for key, value in fields.values.items():
        at = fields.position(key)
        usual = _usual_name(key, spellings)
        meant = None if usual else near_miss(key, spellings)
        name = usual or key
        if meant in RECENT_KEYS:
            report.warning("misspelt-key", at, f"unknown key `{key}`; did you mean `{meant}`?")
            meant = None
        if meant:
            report.error("misspelt-key", at, f"unknown key `{key}`; did you mean `{meant}`?")
        elif name in lines and name in RECENT_KEYS:
            report.warning("duplicate-key", at, f"`{name}` is given twice; only the one on line {lines[name]} counts")
        elif name in lines:
            report.extend(repeated_key(name, lines[name], at).diagnostics)
        else:
            values[name] = value
            lines[name] = at.line
    return Fields(fields.at, values, lines)


def _start_of_fields(text: str) -> int | None:
    """The offset after the opening `---`. None when the text has no frontmatter."""
    opening = _OPENING.match(text)
    if opening and _FIRST_KEY.match(text, opening.end()):
        return opening.end()
    return None


def _usual_name(key: str, spellings: Mapping[str, str]) -> str | None:
    """A known key may also be written `Capitalised` or in `CAPITALS`."""
    usual = spellings.get(key) or spellings.get(key[:1].lower() + key[1:])
    if not usual and key.isupper():
        return spellings.get(key.lower())
    return usual


def near_miss(key: str, spellings: Mapping[str, str]) -> str | None:
    """The known key that is at most one typo away."""
    typed = loosely_spelt(key)
    known = {name: loosely_spelt(name) for name in spellings}
    closest_first = [name for name in known if known[name] == typed]
    closest_first += [name for name in known if is_one_typo_apart(known[name], typed)]
    return closest_first[0] if closest_first else None


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    """Also quotes the texts that YAML would read back unquoted, but that we would not."""

    def represent_text(self, text: str) -> Any:
        needs_quotes = _NEEDS_ESCAPES.search(text) or inside_curly_quotes(text) is not None
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if needs_quotes else None)


_Dumper.add_representer(str, _Dumper.represent_text)


class _TypingDumper(yaml.SafeDumper):
    """Writes as a person would: lists indented, and all but plain words in single quotes, which keep backslashes."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> Any:
        style = None if _NEEDS_NO_QUOTES.fullmatch(text) else "'"
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if _NEEDS_ESCAPES.search(text) else style)


_TypingDumper.add_representer(str, _TypingDumper.represent_text)
