"""What a skill says of itself: `metadata.json`, and the frontmatter of a hand-written `SKILL.md`."""

from typing import Any

import yaml

from rulefold.base.diagnostics import Position, Report
from rulefold.base.formats import line_of, load_json
from rulefold.base.text import decode, one_line, slug
from rulefold.markdown.frontmatter import with_usual_keys
from rulefold.model.catalog import Companion
from rulefold.model.fields import Fields
from rulefold.model.keys import SKILL_SPELLINGS

_COMPANION_SHAPE = 'a list of {"skill", "mode": "required" or "conditional", "appliesWhen" if conditional}'


def parse_metadata(data: bytes, at: Position, report: Report) -> Fields:
    values = load_json(data, dict[str, Any], at.file)
    text = decode(data, at.file)
    lines = {key: line_of(f'"{key}"', text) for key in list(values)[:100]}
    return with_usual_keys(Fields(at, values, lines), SKILL_SPELLINGS, report)


def companions_of(metadata: Fields) -> tuple[Companion, ...]:
    declared = metadata.values.get("companions") or []
    if not isinstance(declared, list):
        raise metadata.bad_value("companions", _COMPANION_SHAPE)
    companions = {slug(name, 100): Companion(slug(name, 100), "required") for name in metadata.texts("extends")}
    for item in declared:
        item = {"skill": item} if isinstance(item, str) else item
        if not isinstance(item, dict) or not item.get("skill") or set(item) - {"skill", "mode", "appliesWhen"}:
            raise metadata.bad_value("companions", _COMPANION_SHAPE)
        fields = Fields(metadata.position("companions"), item)
        name, condition = slug(fields.text("skill"), 100), fields.text("appliesWhen")
        mode = fields.text("mode").lower() or ("conditional" if condition else "required")
        if mode == "required":
            companions[name] = Companion(name, "required")
        elif mode == "conditional" and condition:
            companions[name] = Companion(name, "conditional", condition)
        else:
            raise metadata.bad_value("companions", _COMPANION_SHAPE)
    return tuple(companions.values())


def passed_on(header: Fields) -> dict[str, Any]:
    """The optional keys of the Agent Skills specification that describe the author's text."""
    kept: dict[str, Any] = {key: header.text(key) for key in ("license", "compatibility", "allowed-tools")}
    return {key: one_line(value) for key, value in kept.items() if value}


def is_valid_header(text: str, name: str) -> bool:
    """Whether agents, which read strict YAML, accept this SKILL.md as it is."""
    before, _, rest = text.partition("---\n")
    try:
        header = yaml.load(rest.partition("---")[0], yaml.BaseLoader)
    except yaml.YAMLError:
        return False
    return not before and isinstance(header, dict) and header.get("name") == name and bool(header.get("description"))
