"""One marked block in a file that is the user's. Taking it out gives back every byte."""

import re
from typing import NamedTuple

from rulefold.diagnostics import Position, failure
from rulefold.text import decode

_MARKER = re.compile(r"(?m)^\ufeff?(?P<marker>(?:<!-- |# )rulefold:(?P<which>start|end)\b[^\r\n]*)")


class Parts(NamedTuple):
    before: str
    block: str
    """With its markers; empty when there is none."""
    after: str


def marked(path: str, text: str) -> str:
    opening, closing = ("# ", "") if path.endswith(".toml") else ("<!-- ", " -->")
    body = text.strip("\n").replace("rulefold:start", "rulefold: start").replace("rulefold:end", "rulefold: end")
    return f"{opening}rulefold:start (generated){closing}\n{body}\n{opening}rulefold:end{closing}"


def parts_of(data: bytes, at: Position) -> Parts:
    decode(data, at.file)
    text = data.decode()
    markers = list(_MARKER.finditer(text))
    if not markers:
        return Parts(text, "", "")
    if [marker["which"] for marker in markers] != ["start", "end"]:
        wrong = markers[2] if len(markers) > 2 else markers[0]
        problem = (
            "a second rulefold block" if len(markers) > 2 else f"a rulefold {wrong['which']} marker without its pair"
        )
        hint = "Leave one start marker and one end marker, or delete the block with its markers."
        raise failure(
            "bad-markers", Position(at.file, text.count("\n", 0, wrong.start()) + 1), f"this is {problem}", hint
        )
    start, end = markers[0].start("marker"), markers[1].end()
    return Parts(text[:start], text[start:end], text[end:])


def with_block(parts: Parts, block: str) -> bytes:
    newline = "\r\n" if "\r\n" in "".join(parts) else "\n"
    block = block.replace("\n", newline)
    if parts.block:
        return (parts.before + block + parts.after).encode()
    return (parts.before + newline * bool(parts.before) + block + newline).encode()


def without_block(parts: Parts) -> bytes:
    if not parts.block:
        return parts.before.encode()
    after = re.sub(r"\A\r?\n", "", parts.after)
    before = re.sub(r"\r?\n\Z", "", parts.before)
    # Text that the user has put below the block must not join the last line above it.
    return ((parts.before if after and not before.endswith("\n") else before) + after).encode()
