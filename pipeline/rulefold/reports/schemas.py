"""JSON Schemas of the files that people and other tools write or read."""

from typing import Any, get_args

import msgspec

from rulefold.base.impact import LEVELS
from rulefold.base.settings import Settings
from rulefold.model.agents import AGENTS
from rulefold.model.delivery import GuardAction, Load
from rulefold.model.keys import ROUTE_PARTS, RULE_KEYS, Shape
from rulefold.model.manifest import Manifest
from rulefold.selection.receipts import Receipt
from rulefold.selection.review.receipts import BoundReceipt

JsonSchema = dict[str, Any]

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_STRUCTS = {"settings": Settings, "manifest": Manifest, "receipt": Receipt, "bound-receipt": BoundReceipt}


def _either(*choices: JsonSchema) -> JsonSchema:
    return {"anyOf": list(choices)}


def _one_or_a_list(item: JsonSchema) -> JsonSchema:
    return _either(item, {"type": "array", "items": item})


def _mapping(properties: dict[str, JsonSchema]) -> JsonSchema:
    return {"type": "object", "properties": properties}


_TEXT = {"type": "string"}
_TEXTS = _one_or_a_list(_TEXT)
_FLAG = {"type": "boolean"}
_LOAD = {"enum": list(get_args(Load))}
_GUARD = {
    "type": "object",
    "properties": {
        # What it looks at.
        "command": _TEXT,
        "path": _TEXT,
        "prompt": _TEXT,
        "pattern": _TEXT,
        "event": _TEXTS,
        "tool": _TEXTS,
        # What it does, and what it tells the agent.
        "action": {"enum": list(get_args(GuardAction))},
        "deny": _either(_TEXT, _FLAG),
        "remind": _either(_TEXT, _FLAG),
        "instead": _TEXT,
        "message": _TEXT,
        "reason": _TEXT,
        # Its own tests.
        "matches": _TEXTS,
        "passes": _TEXTS,
    },
    "required": ["matches", "passes"],
    "additionalProperties": False,
}
_CODE_PATTERN = {
    "type": "object",
    "properties": {
        "pattern": _TEXT,
        "ast": _either(_TEXT, {"type": "object"}),
        "language": _TEXT,
        "files": _TEXTS,
        "instead": _TEXT,
        "matches": _TEXTS,
        "passes": _TEXTS,
    },
    "additionalProperties": False,
}
_RETIRED = _mapping({"value": {"type": ["string", "number"]}, "reason": _TEXT})

_SCHEMA_OF_SHAPE: dict[Shape, JsonSchema] = {
    "text": _TEXT,
    "texts": _TEXTS,
    "flag": _FLAG,
    "impact": {"enum": [level.value for level in LEVELS]},
    "load": _either(_LOAD, _mapping(dict.fromkeys([*AGENTS, "default"], _LOAD))),
    "route": _mapping(dict.fromkeys(ROUTE_PARTS, _TEXT)),
    "guard": _one_or_a_list(_GUARD),
    "code": _one_or_a_list(_either(_TEXT, _CODE_PATTERN)),
    "retired": _one_or_a_list(_RETIRED),
}


def schema(name: str) -> JsonSchema:
    """The schema of a rule's `frontmatter`, or of the `settings`, the `manifest` or either receipt."""
    body = _frontmatter_schema() if name == "frontmatter" else msgspec.json.schema(_STRUCTS[name])
    return {"$schema": _DIALECT, "title": f"rulefold {name}", **body}


def _frontmatter_schema() -> JsonSchema:
    properties = {}
    for key in RULE_KEYS:
        for name in (key.name, *key.other_names):
            properties[name] = _SCHEMA_OF_SHAPE[key.shape]
    return _mapping(properties)
