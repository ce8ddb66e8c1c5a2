"""The three-way merge of one file. Pulls, pushes and rollbacks all use it, and git does the work on lines."""

import re
from codecs import BOM_UTF8
from typing import NamedTuple

from rulefold.base.text import as_text, canonical, sha256
from rulefold.files.git_merging import merged_in_favour, merged_with_markers

NO_CONTENT = ""
"""The hash of a file that is not there."""

_OUR_LABEL = "your copy"
_THEIR_LABEL = "the registry"
# The labels tell our markers from those that a rule about git shows as an example.
_OUR_MARKER = re.compile(rf"^(?:<{{7}} {_OUR_LABEL}|>{{7}} {_THEIR_LABEL})\r?$", re.MULTILINE)


class MergedFile(NamedTuple):
    """What came of a merge."""

    content: bytes | None
    """None when there is no file. In a conflict it has markers or, if it is not text, is our side as it was."""
    is_conflict: bool = False


def content_hash(content: bytes | None) -> str:
    """The hash by which the registry knows a file's content. Line endings and a BOM make no difference to it."""
    return NO_CONTENT if content is None else sha256(content)


def merge_file(base: bytes | None, ours: bytes | None, theirs: bytes | None) -> MergedFile:
    """Join what two sides did to `base`. None stands for a file that is not there."""
    if content_hash(ours) in (content_hash(base), content_hash(theirs)):
        return MergedFile(theirs)
    if content_hash(theirs) == content_hash(base):
        return MergedFile(ours)
    if any(as_text(side or b"") is None for side in (base, ours, theirs)):
        return MergedFile(ours, is_conflict=True)

    our_text, their_text = canonical(ours or b""), canonical(theirs or b"")
    if ours is None or theirs is None:
        text, is_conflict = _as_one_conflict(our_text, their_text), True
    else:
        text, is_conflict = merged_with_markers(canonical(base or b""), our_text, their_text, _OUR_LABEL, _THEIR_LABEL)
    return MergedFile(saved_like(ours or theirs or b"", text), is_conflict)


def lacks_part_of(ours: bytes | None, start: bytes | None, end: bytes | None) -> bool:
    """Whether our side lacks some of what changed from `start` to `end`, in lines that it has not rewritten itself."""
    merged = merge_file(start, ours, end)
    if not merged.is_conflict:
        return content_hash(merged.content) != content_hash(ours)
    if ours is None or end is None or merged.content == ours:  # the file is in conflict as a whole
        return False
    return merged_in_favour(canonical(start or b""), canonical(ours), canonical(end)) != canonical(ours)


def saved_like(model: bytes, content: bytes) -> bytes:
    """A text with the line endings and the BOM of another."""
    text = canonical(content)
    if model.count(b"\r\n") * 2 > model.count(b"\n"):
        text = text.replace(b"\n", b"\r\n")
    return BOM_UTF8 + text if model.startswith(BOM_UTF8) else text


def line_of_marker(content: bytes | None) -> int | None:
    """The first line on which `merge_file` has left a marker. None when no conflict is left."""
    if content is None or (b"<<<<<<< " not in content and b">>>>>>> " not in content):
        return None
    text = content.decode("utf-8-sig", errors="replace")
    marker = _OUR_MARKER.search(text)
    return text.count("\n", 0, marker.start()) + 1 if marker else None


def _as_one_conflict(ours: bytes, theirs: bytes) -> bytes:
    """One side deleted the file, and so is shown as empty."""
    our_side, their_side = (side.removesuffix(b"\n") + b"\n" if side else b"" for side in (ours, theirs))
    return b"<<<<<<< %b\n%b=======\n%b>>>>>>> %b\n" % (_OUR_LABEL.encode(), our_side, their_side, _THEIR_LABEL.encode())
