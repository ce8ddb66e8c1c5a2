"""The local log behind `stats`: a day, a conversation's number, what happened and to which rule. No other text."""

import os
import time
import zlib

from rulefold.places import project_folder

FILE_BYTES = 2 << 20  # the log is this file and the one before it


def log_files(root: str) -> tuple[str, str]:
    current = os.path.join(project_folder(root), "usage.log")
    return f"{current}.1", current


def record(root: str, conversation: str, entries: list[tuple[str, str, int]]) -> None:
    """Entries are (what, ref, tokens). One append keeps parallel writers' lines whole."""
    if not entries or os.environ.get("RULEFOLD_LOG", "").lower() in ("0", "off", "false"):
        return
    prefix = f"{time.strftime('%Y-%m-%d', time.gmtime())}\t{zlib.crc32(conversation.encode(errors='replace')):08x}"
    older, current = log_files(root)
    os.makedirs(os.path.dirname(current), mode=0o700, exist_ok=True)
    with open(current, "ab", buffering=0) as file:
        file.write("".join(f"{prefix}\t{what}\t{ref}\t{tokens}\n" for what, ref, tokens in entries).encode())
        is_full = file.tell() > FILE_BYTES and os.path.exists(current) and os.path.getsize(current) > FILE_BYTES
    if is_full:
        os.replace(current, older)
