"""The tokens of o200k_base with their ranks."""

import os
import re

import msgspec

FILE = os.path.join(os.path.dirname(__file__), "o200k_base.msgpack")
"""Every token's bytes, in the order of their ranks. `scripts/pack_vocabulary.py` writes it."""

_COMPARED_BYTES = 5
_BETWEEN_WORDS = re.compile(r"(?<=\S) (?=\S)")  # a token may start with such a space, but never spans it


def all_ranks() -> dict[bytes, int]:
    tokens = _tokens()
    return dict(zip(tokens, range(len(tokens)), strict=True))


def ranks_for(text: str) -> dict[bytes, int]:
    """Every token that a text holds, and some that only start like a part of it. Encoding looks up nothing else."""
    words = " ".join(set(_BETWEEN_WORDS.split(text)))
    data = f" {words}".encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()  # as tiktoken would
    parts = {data[start : start + _COMPARED_BYTES] for start in range(len(data))}
    for length in reversed(range(1, _COMPARED_BYTES)):
        parts.update([part[:length] for part in parts if len(part) == length + 1])
    return {token: rank for rank, token in enumerate(_tokens()) if token[:_COMPARED_BYTES] in parts}


def _tokens() -> list[bytes]:
    with open(FILE, "rb") as file:
        return msgspec.msgpack.decode(file.read(), type=list[bytes])
