"""The user's own folders. Nothing that differs between machines is written into a project."""

import os
import zlib


def cache_folder() -> str:
    return _folder("XDG_CACHE_HOME", ".cache")


def state_folder() -> str:
    return _folder("XDG_STATE_HOME", ".local/state")


def project_folder(root: str) -> str:
    return os.path.join(state_folder(), file_name(os.path.realpath(root)))


def file_name(text: str) -> str:
    data = text.encode(errors="replace")
    readable = "".join(char if char.isascii() and char.isalnum() else "-" for char in text[-40:])
    return f"{readable}-{zlib.crc32(data):08x}{zlib.adler32(data):08x}".lstrip("-")


def _folder(variable: str, default: str) -> str:
    return os.path.join(os.environ.get(variable) or os.path.join(os.path.expanduser("~"), default), "rulefold")
