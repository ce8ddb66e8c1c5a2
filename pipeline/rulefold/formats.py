"""JSON and TOML files as typed values, with errors that name the file and line."""

import json
import re
from typing import Any, TypeVar

import msgspec

from rulefold.diagnostics import Position, failure
from rulefold.text import decode

T = TypeVar("T")


def load_json(data: bytes, shape: type[T], file: str) -> T:
    text = decode(data, file)
    try:
        value = json.loads(text)
        msgspec.json.encode(value)  # refuses half a surrogate pair, which no file can hold
    except json.JSONDecodeError as error:
        raise failure("bad-json", Position(file, error.lineno), f"not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError) as error:
        raise failure("bad-json", Position(file), f"not usable JSON: {error}") from None
    return _convert(value, shape, text, file)


def load_toml(data: bytes, shape: type[T], file: str) -> T:
    import tomllib

    text = decode(data, file)
    try:
        value = tomllib.loads(text)
    except (RecursionError, ValueError) as error:
        line = re.search(r"at line (\d+)", str(error))
        at = Position(file, int(line[1]) if line else 1)
        raise failure("bad-toml", at, f"not valid TOML: {error}") from None
    return _convert(value, shape, text, file)


def dump_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value, order="deterministic"), indent=2) + b"\n"


def line_of(needle: str, text: str) -> int:
    return text.count("\n", 0, max(text.find(needle), 0)) + 1


def _convert(value: Any, shape: type[T], text: str, file: str) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        named = re.search(r"unknown field `([^`]+)`|\.([\w-]+)(?:\[[^]]*])*`$", str(error))
        at = Position(file, line_of(named[1] or named[2], text) if named else 1)
        raise failure("bad-value", at, str(error)) from None
