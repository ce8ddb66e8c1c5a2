"""Names that a folder of skills cannot hold. The server refuses new ones, and a pull passes over old ones."""

import re

from rulefold.base import limits
from rulefold.files.sources import is_portable
from rulefold.files.trees import MARK_OF_A_VIRTUAL_ENVIRONMENT

_NAME_BYTES = 255
_PATH_BYTES = 800  # macOS allows 1,024, of which the project's own path needs some
_FORBIDDEN_ON_WINDOWS = re.compile(r'[<>:"|?*]')
_DEVICE_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\..*)?")


def fault_on_every_system(path: str) -> str:
    """Why no machine could write a file at this path in a folder of skills, and then read it. Empty if one could."""
    parts = path.split("/")
    if not is_portable(path):
        return "it holds a line separator"
    if any(len(part.encode()) > _NAME_BYTES for part in parts):
        return f"a name in it has more than {_NAME_BYTES} bytes"
    if len(parts) > limits.FOLDER_DEPTH:
        return f"it has more than {limits.FOLDER_DEPTH} levels"
    if MARK_OF_A_VIRTUAL_ENVIRONMENT in parts[1:]:
        return f"a folder with a {MARK_OF_A_VIRTUAL_ENVIRONMENT} is never read"
    return ""


def fault_on_some_system(path: str) -> str:
    """Like `fault_on_every_system`, with the limits of macOS and Windows too."""
    if fault := fault_on_every_system(path):
        return fault
    if len(path.encode()) > _PATH_BYTES:
        return f"it has more than {_PATH_BYTES} bytes"
    if forbidden := _FORBIDDEN_ON_WINDOWS.search(path):
        return f"Windows allows no `{forbidden[0]}` in a name"
    for part in path.split("/"):
        if part.endswith((".", " ")):
            return "Windows allows no name that ends with a dot or a space"
        if _DEVICE_ON_WINDOWS.fullmatch(part):
            return f"Windows takes `{part}` for a device"
    return ""
