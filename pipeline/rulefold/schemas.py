"""JSON Schemas of the files that people and other tools write or read."""

from typing import Any

import msgspec

from rulefold.agents.known import AGENTS
from rulefold.impact import LEVELS
from rulefold.manifest import Manifest
from rulefold.parse.delivery import ROUTE_PARTS
from rulefold.parse.rule import SPELLINGS
from rulefold.selection.receipts import Receipt
from rulefold.settings import Settings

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
_SHAPES: dict[str, Any] = {
    **dict.fromkeys(("title", "impactDescription", "section", "description"), _TEXT),
    **dict.fromkeys(("requiredOnCompletion", "readInFull", "alwaysApply"), _FLAG),
    "impact": {"enum": [level.value for level in LEVELS]},
    "load": {"anyOf": [_LOAD, {"type": "object", "properties": dict.fromkeys([*AGENTS, "default"], _LOAD)}]},
    "route": {"type": "object", "properties": dict.fromkeys(ROUTE_PARTS, _TEXT)},
    "guard": {"anyOf": [_GUARD, {"type": "array", "items": _GUARD}]},
    "retired": {"anyOf": [_RETIRED, {"type": "array", "items": _RETIRED}]},
}


def schema(name: str) -> dict[str, Any]:
    body: dict[str, Any]
    if name == "frontmatter":
        shapes = {
            key: _FLAG if key.endswith("_lazy") else _SHAPES.get(usual, _TEXTS) for key, usual in SPELLINGS.items()
        }
        body = {"type": "object", "properties": shapes}
    else:
        body = msgspec.json.schema({"settings": Settings, "manifest": Manifest, "receipt": Receipt}[name])
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"rulefold {name}", **body}
