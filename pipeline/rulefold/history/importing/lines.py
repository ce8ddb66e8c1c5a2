"""Read the records of one transcript, from where the last import stopped."""

import json
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO, Literal

from rulefold.base import limits
from rulefold.model.transcript import JsonObject

SkipReason = Literal["torn", "damaged", "huge", "unknown"]

_CHECKED_BYTES = 4_096


class RecordStream:
    """The JSON objects of a file, one for each line. What cannot be read is counted."""

    def __init__(self, file: BinaryIO, offset: int) -> None:
        self.file = file
        self.offset = offset
        """Where the first line starts that has not been dealt with."""
        self.skipped: Counter[SkipReason] = Counter()

    def lines(self) -> Iterator[JsonObject]:
        """A last line that the client is still writing is left for the next import."""
        self.file.seek(self.offset)
        while line := self.file.readline(limits.TRANSCRIPT_LINE_BYTES + 1):
            is_huge = len(line) > limits.TRANSCRIPT_LINE_BYTES
            while is_huge and line and not line.endswith(b"\n"):
                line = self.file.readline(1 << 20)
            record = None if is_huge else _parsed(line)
            is_blank = not is_huge and not line.strip()
            if record is None and not is_huge and not is_blank and not line.endswith(b"\n"):
                self.skipped["torn"] += 1
                return
            self.offset = self.file.tell()
            if record is not None:
                yield record
            elif not is_blank:
                self.skipped["huge" if is_huge else "damaged"] += 1

    def document(self) -> Iterator[JsonObject]:
        """A header with `messages`, as the same records that lines would give.

        Such a file is written anew for each turn, so it has no place to go on from.
        """
        data = self.file.read(limits.TRANSCRIPT_DOCUMENT_BYTES + 1)
        if len(data) > limits.TRANSCRIPT_DOCUMENT_BYTES:
            self.skipped["huge"] += 1
        elif (record := _parsed(data)) is not None:
            messages = record.pop("messages", None)
            yield record
            yield from (one for one in messages if isinstance(one, dict)) if isinstance(messages, list) else ()
        else:
            self.skipped["damaged"] += 1


def checksum_before(file: BinaryIO, offset: int) -> int:
    """Of the first and the last bytes before a place. It tells a file that has grown from one that was rewritten."""
    length = min(offset, _CHECKED_BYTES)
    file.seek(0)
    start = file.read(length)
    file.seek(offset - length)
    return zlib.crc32(start + file.read(length))


def _parsed(data: bytes) -> JsonObject | None:
    """Clients cut text between the halves of a surrogate pair, which only Python's own parser accepts."""
    try:
        record = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
