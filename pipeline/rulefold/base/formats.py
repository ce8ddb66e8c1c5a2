"""JSON and TOML files as typed values, with errors that name the file and line."""

import json
import re
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from rulefold.base.diagnostics import Position, did_you_mean, failure
from rulefold.base.text import decode

T = TypeVar("T")

# msgspec names the key at fault either as "unknown field `key`" or at the end of a path such as `$.table.key[0]`.
_KEY_AT_FAULT = re.compile(r"unknown field `(?P<unknown>[^`]+)`|\.(?P<invalid>[\w-]+)(?:\[[^]]*])*`$")
_BARE_SLASH = re.compile(r"(?m)^[ \t]*\[[\w.-]+/")
IN_CONFLICT = "a merge has left conflict markers here"


class Record(Struct, frozen=True, rename="camel", omit_defaults=True):
    """A value that is stored as JSON, with keys in camel case and without its defaults."""


def load_json(data: bytes, shape: type[T], file: str) -> T:
    """Read a JSON file as a value of this shape. `file` names it in errors."""
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        return msgspec.json.decode(data, type=shape, dec_hook=from_plain_text)

    # This way is several times slower, but it takes a BOM, and can name the line of a fault.
    text = decode(data, file)
    try:
        value = json.loads(text)
        msgspec.json.encode(value)  # refuses half a surrogate pair, which no file can hold
    except json.JSONDecodeError as error:
        cause = IN_CONFLICT if has_conflict_markers(text) else error.msg
        raise failure("bad-json", Position(file, error.lineno), f"not valid JSON: {cause}") from None
    except (RecursionError, ValueError) as error:
        raise failure("bad-json", Position(file), f"not usable JSON: {error}") from None
    return _convert(value, shape, text, file)


def load_toml(data: bytes, shape: type[T], file: str) -> T:
    """Read a TOML file as a value of this shape. `file` names it in errors."""
    import tomllib

    text = decode(data, file)
    try:
        value = tomllib.loads(text)
    except (RecursionError, ValueError) as error:
        stated = re.search(r"at line (\d+)", str(error))
        line = int(stated[1]) if stated else 1
        cause = IN_CONFLICT if has_conflict_markers(text) else error
        hint = 'A name with a slash needs quotes, as in [overrides."skill/rule"].' if _BARE_SLASH.search(text) else ""
        raise failure("bad-toml", Position(file, line), f"not valid TOML: {cause}", hint) from None
    return _convert(value, shape, text, file)


def dump_json(value: object) -> bytes:
    """JSON for a file that people read and diff: indented, and always in the same order."""
    compact = msgspec.json.encode(value, enc_hook=as_plain_text, order="deterministic")
    return msgspec.json.format(compact, indent=2) + b"\n"


def encode_json(value: object) -> bytes:
    """JSON without white space, for programs."""
    return msgspec.json.encode(value, enc_hook=as_plain_text)


def as_plain_text(value: object) -> str:
    """msgspec's `enc_hook` for our own kinds of text, such as a rule's ref."""
    if not isinstance(value, str):
        raise NotImplementedError(f"{type(value).__name__} cannot be stored")
    return str(value)


def from_plain_text(kind: type, value: object) -> object:
    """msgspec's `dec_hook`, which undoes `as_plain_text`."""
    if not issubclass(kind, str) or not isinstance(value, str):
        raise TypeError(f"Expected `str`, got `{type(value).__name__}`")
    return kind(value)


def has_conflict_markers(text: str) -> bool:
    return "\n<<<<<<< " in f"\n{text}"


def line_of(needle: str, text: str) -> int:
    """The first line that holds `needle`, or 1 when none does."""
    start = max(text.find(needle), 0)
    return text.count("\n", 0, start) + 1


def _convert(value: Any, shape: type[T], text: str, file: str) -> T:
    try:
        return msgspec.convert(value, shape, dec_hook=from_plain_text)
    except msgspec.ValidationError as error:
        key = _KEY_AT_FAULT.search(str(error))
        line = line_of(key["unknown"] or key["invalid"], text) if key else 1
        message = str(error)
        if key and key["unknown"] and key.end() == len(message):  # no path follows, so the key is at the top
            message += did_you_mean(key["unknown"], getattr(shape, "__struct_encode_fields__", ()))
        raise failure("bad-value", Position(file, line), message) from None
