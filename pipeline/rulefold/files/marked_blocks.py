"""One marked block in a file that is the user's. Taking it out gives back every byte."""

import re
from typing import NamedTuple

from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.base.text import decode

SYNCED_BLOCK = "rulefold"
TOPIC_LIST = "rulefold-topics"
"""The names in the markers of the two blocks that a file may hold."""

_MARKER = re.compile(r"(?m)^\ufeff?(?P<marker>(?:<!-- |# )(?P<name>rulefold[\w-]*):(?P<which>start|end)\b[^\r\n]*)")


class SharedFile(NamedTuple):
    """A file of the user's, cut around our block."""

    before: str
    block: str
    """With its markers. It is empty when the file has no block."""
    after: str

    def with_block(self, block: str) -> bytes:
        """The file with this block in the place of the old one, or else at its end."""
        newline = "\r\n" if "\r\n" in self.before + self.block + self.after else "\n"
        block = block.replace("\n", newline)
        if self.block:
            return (self.before + block + self.after).encode()
        separator = newline if self.before else ""
        return (self.before + separator + block + newline).encode()

    def without_block(self) -> bytes:
        """The user's own text, without the line breaks that `with_block` added."""
        if not self.block:
            return self.before.encode()
        before = re.sub(r"\r?\n\Z", "", self.before)
        after = re.sub(r"\A\r?\n", "", self.after)
        if after and not before.endswith("\n"):
            before = self.before  # text that the user put below the block must not join the last line above it
        return (before + after).encode()


def marked(path: str, text: str) -> str:
    """The text between markers, which are comments in the language of the file at `path`."""
    opening, closing = ("# ", "") if path.endswith(".toml") else ("<!-- ", " -->")
    body = text.strip("\n").replace("rulefold:start", "rulefold: start").replace("rulefold:end", "rulefold: end")
    return f"{opening}rulefold:start (generated){closing}\n{body}\n{opening}rulefold:end{closing}"


def find_block(data: bytes, at: Position, name: str = SYNCED_BLOCK) -> SharedFile:
    decode(data, at.file)  # refuses what is not UTF-8; below, the BOM and the line endings must stay
    text = data.decode()
    markers = [marker for marker in _MARKER.finditer(text) if marker["name"] == name]
    if not markers:
        return SharedFile(text, "", "")
    if len(markers) > 2:
        raise _bad_marker(markers[2], f"a second {name} block", at)
    if [marker["which"] for marker in markers] != ["start", "end"]:
        raise _bad_marker(markers[0], f"a {name} {markers[0]['which']} marker without its pair", at)
    start, end = markers[0].start("marker"), markers[1].end()
    return SharedFile(text[:start], text[start:end], text[end:])


def _bad_marker(marker: re.Match[str], problem: str, at: Position) -> RulefoldError:
    line = marker.string.count("\n", 0, marker.start()) + 1
    hint = "Leave one start marker and one end marker, or delete the block with its markers."
    return failure("bad-markers", Position(at.file, line), f"this is {problem}", hint)
