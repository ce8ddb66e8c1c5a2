"""Which paths a document may have."""

import re
import unicodedata
from http import HTTPStatus

from rulefold.files.sources import is_hidden
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.project.registry.names import fault_on_some_system
from rulefold.servers.registry.refusal import Refusal
from rulefold.servers.registry.tables import PATH_CHARS

FOLDERS = (RULES_FOLDER, "guides/", "notes/")
# A backslash, a control character, or half a surrogate pair.
_FORBIDDEN_IN_PATH = re.compile(r"[\\\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def check_path(path: str) -> None:
    """Refuse a path that lies outside our folders, or that the databases would not all store as it stands."""
    if fault := _fault_in(path):
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, f"the path {path[:PATH_CHARS]!r} {fault}")


def check_new_source(path: str) -> None:
    """Refuse a new file that some machine could not pull or build. One that is already there can still be changed."""
    if fault := fault_on_some_system(path.removeprefix(RULES_FOLDER)):
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, f"not every machine could use {path!r}: {fault}; rename it")


def _fault_in(path: str) -> str:
    if not path.startswith(FOLDERS):
        return f"does not start with {' or '.join(FOLDERS)}"
    if len(path) > PATH_CHARS:
        return f"has more than {PATH_CHARS} characters"
    if any(not part or is_hidden(part) for part in path.split("/")):
        return "has a part that is empty or hidden"
    if _FORBIDDEN_IN_PATH.search(path):
        return "holds a backslash or a control character"
    if path != path.strip():
        return "ends with white space"
    if path != unicodedata.normalize("NFC", path):
        return "is not in composed Unicode (NFC)"
    return ""
