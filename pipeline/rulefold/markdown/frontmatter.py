"""Frontmatter: where it ends, what its keys are called, and its values as text, lists and flags."""

import re
import sys
from collections.abc import Mapping
from typing import Any

import yaml

from rulefold.base.diagnostics import Position, Report, failure
from rulefold.markdown.loose_yaml import load_mapping, repeated_key
from rulefold.model.fields import Fields

_PROSE_KEYS = ("title", "description", "impactdescription", "applieswhen", "scope")
_OPENING = re.compile(r"(?:\s*+<!--.*?-->)?\s*+^---[ \t]*\n", re.DOTALL | re.MULTILINE)
_CLOSING = re.compile(r"^(?:---+|\.\.\.)[ \t]*$\n?", re.MULTILINE)
_FIRST_KEY = re.compile(r"""(?:\s*+#[^\n]*+)*+\s*+(?:["']?[\w -]++["']?:|---)""")


def split_frontmatter(text: str, at: Position) -> tuple[Fields, str, Position]:
    """The fields, the body, and where the body starts."""
    opening = _OPENING.match(text)
    if not opening or not _FIRST_KEY.match(text, opening.end()):
        return Fields(at), text, at
    first = Position(at.file, at.line + opening[0].count("\n"))
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise failure("bad-frontmatter", Position(at.file, first.line - 1), "the frontmatter has no closing `---`")
    fields = read_fields(text[opening.end() : closing.start()].split("\n"), first)
    return fields, text[closing.end() :], Position(at.file, at.line + text.count("\n", 0, closing.end()))


def read_fields(lines: list[str], at: Position) -> Fields:
    return Fields(at, *load_mapping(lines, at, lambda key: key.lower() in _PROSE_KEYS))


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def represent_text(self, text: str) -> Any:
        # Our reader, unlike YAML, takes any Unicode space for a space.
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if re.search(r"[^\S ]", text) else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def dump_fields(values: Mapping[str, Any]) -> str:
    """Valid YAML that reads back the same, with no value wrapped."""
    width = min(sys.maxsize, 2**31 - 1)
    return yaml.dump(dict(values), Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=width) if values else ""


def with_frontmatter(values: Mapping[str, Any], body: str) -> str:
    return f"---\n{dump_fields(values)}---\n\n{body}" if values else body


def with_usual_keys(fields: Fields, spellings: Mapping[str, str], report: Report) -> Fields:
    """Rename keys by `spellings`. A near miss is an error, since it would silently unroute a rule."""
    values: dict[str, Any] = {}
    lines: dict[str, int] = {}
    for key, value in fields.values.items():
        at = fields.position(key)
        usual = spellings.get(key) or spellings.get(key[:1].lower() + key[1:])
        usual = usual or (spellings.get(key.lower()) if key.isupper() else None)
        if not usual and (meant := _near_miss(key, spellings)):
            report.error("misspelt-key", at, f"unknown key `{key}`; did you mean `{meant}`?")
        elif (name := usual or key) in lines:
            report.extend(repeated_key(name, lines[name], at).diagnostics)
        else:
            values[name], lines[name] = value, at.line
    return Fields(fields.at, values, lines)


def _near_miss(key: str, known: Mapping[str, str]) -> str | None:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    closest = process.extractOne(
        key, list(known), scorer=OSA.distance, processor=lambda word: re.sub("[-_ ]", "", word).lower(), score_cutoff=1
    )
    return closest[0] if closest else None
