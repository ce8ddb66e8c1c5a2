"""JSON Schemas of the files that people and other tools write or read."""

from typing import Any

import msgspec

from rulefold.base.impact import LEVELS
from rulefold.base.settings import Settings
from rulefold.model.agents import AGENTS
from rulefold.model.keys import ROUTE_PARTS, RULE_KEYS, Shape
from rulefold.model.manifest import Manifest
from rulefold.selection.receipts import Receipt

_TEXT = {"type": "string"}
_TEXTS = {"anyOf": [_TEXT, {"type": "array", "items": _TEXT}]}
_FLAG = {"type": "boolean"}
_LOAD = {"enum": ["skill", "always", "lazy", "never"]}
_GUARD = {
    "type": "object",
    "properties": dict.fromkeys(("command", "path", "prompt", "pattern", "instead", "message", "reason"), _TEXT)
    | dict.fromkeys(("event", "tool", "matches", "passes"), _TEXTS)
    | dict.fromkeys(("deny", "remind"), {"anyOf": [_TEXT, _FLAG]})  # noqa: RUF024
    | {"action": {"enum": ["deny", "remind"]}},
    "required": ["matches", "passes"],
    "additionalProperties": False,
}
_RETIRED = {"type": "object", "properties": {"value": {"type": ["string", "number"]}, "reason": _TEXT}}
_SHAPES: dict[Shape, Any] = {
    "text": _TEXT,
    "texts": _TEXTS,
    "flag": _FLAG,
    "impact": {"enum": [level.value for level in LEVELS]},
    "load": {"anyOf": [_LOAD, {"type": "object", "properties": dict.fromkeys([*AGENTS, "default"], _LOAD)}]},
    "route": {"type": "object", "properties": dict.fromkeys(ROUTE_PARTS, _TEXT)},
    "guard": {"anyOf": [_GUARD, {"type": "array", "items": _GUARD}]},
    "retired": {"anyOf": [_RETIRED, {"type": "array", "items": _RETIRED}]},
}


def schema(name: str) -> dict[str, Any]:
    body: dict[str, Any]
    if name == "frontmatter":
        shapes = {name: _SHAPES[key.shape] for key in RULE_KEYS for name in (key.name, *key.other_names)}
        body = {"type": "object", "properties": shapes}
    else:
        body = msgspec.json.schema({"settings": Settings, "manifest": Manifest, "receipt": Receipt}[name])
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"rulefold {name}", **body}
