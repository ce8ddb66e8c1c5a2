"""The registry's current rule set or, while it is down, the last copy that was verified.

The hook imports this on every event, so it imports little. For the same reason it writes its one file by itself: the
one writer would slow every event with its imports, and make parallel hooks wait for its lock. That is safe here: the
file lies in the user's state folder and not in a project, is replaced in one rename, and is verified when it is read.
"""

from __future__ import annotations

import hashlib
import json
import os
import threading
import time
from http import HTTPStatus
from urllib.parse import urlencode

from rulefold.base.places import file_name, state_folder
from rulefold.base.records import PlainRecord
from rulefold.model.hook_formats import in_current_format
from rulefold.project.registry.tokens import TOKEN_VARIABLE, token_for
from rulefold.project.registry.transport import request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulefold.model.hook_table import PublishedRuleSet

_PATIENT_SECONDS = 120
_SECONDS_IN = {"days": 86_400, "hours": 3_600, "minutes": 60}


class _Refresh(PlainRecord):
    """What came of asking the registry. When no field is set, the local copy was current."""

    is_copy_replaced: bool = False
    is_nothing_published: bool = False
    trouble: str = ""
    """The rest of a sentence that starts with "the registry"."""


def current_rules(
    url: str, workspace: str, seconds: float, otherwise: str = "the rules of the last sync"
) -> tuple[PublishedRuleSet | None, str]:
    """The rules, and what the user should be told of them. None means that what `otherwise` names has to serve."""
    file = _copy_file(url, workspace)
    etag, body = read_copy(file)
    refresh = _refresh_in_time(url, workspace, seconds, file, etag)
    if refresh.is_copy_replaced:
        _, body = read_copy(file)

    stored = json.loads(body) if body else None
    try:
        rules = in_current_format(stored) if stored else None
    except ValueError:
        return None, f"the registry is newer than this rulefold; using {otherwise}"

    if refresh.is_nothing_published:
        return None, ""
    if not refresh.trouble:
        return rules, ""
    trouble = f"the registry {refresh.trouble}"
    if not rules:
        return None, f"{trouble}, and there is no local copy; using {otherwise}"
    age = _in_words(time.time() - os.path.getmtime(file))
    return rules, f"{trouble}; using the local copy of version {rules['version']}, which is {age} old"


def refresh_copy(url: str, workspace: str) -> str:
    """Bring the local copy up to date, with more patience than a hook has. Returns what went wrong, if anything.

    A pull does this, so that the hook never falls back on rules that are older than the pulled ones.
    """
    file = _copy_file(url, workspace)
    etag, _ = read_copy(file)
    trouble = _refresh_in_time(url, workspace, _PATIENT_SECONDS, file, etag).trouble
    return f"the registry {trouble}" if trouble else ""


def _copy_file(url: str, workspace: str) -> str:
    return os.path.join(state_folder(), "registry", file_name(f"{url} {workspace}"))


def _refresh_in_time(url: str, workspace: str, seconds: float, file: str, etag: str) -> _Refresh:
    """Refresh in a thread that can be left behind. A socket's time-out bounds neither a lookup nor a slow reply."""
    outcome = _Refresh(trouble="did not answer in time")

    def work() -> None:
        nonlocal outcome
        try:
            outcome = _refresh(url, workspace, seconds, file, etag)
        except TimeoutError:
            pass  # the socket's time-out came just before our own
        except OSError as error:
            outcome = _Refresh(trouble=f"cannot be reached ({error})")

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(seconds)
    return outcome


def _refresh(url: str, workspace: str, seconds: float, file: str, etag: str) -> _Refresh:
    """Bring the local copy, whose ETag is given, up to date."""
    token = token_for(url)
    if not token:
        return _Refresh(trouble=f"needs a token, in {TOKEN_VARIABLE} or from `rulefold registry login`")
    reply = request(url, token, "GET", f"/rules?{urlencode({'workspace': workspace})}", seconds, etag=etag)
    if reply.status == HTTPStatus.NOT_MODIFIED and etag:
        os.utime(file)  # a copy's age counts from when it was last known to be current
        return _Refresh()
    if reply.status == HTTPStatus.NO_CONTENT:
        return _Refresh(is_nothing_published=True)
    if reply.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return _Refresh(trouble="refused the token")
    if reply.status != HTTPStatus.OK:
        return _Refresh(trouble=f"answered {reply.status}")
    if not _is_whole(reply.etag, reply.body):
        return _Refresh(trouble="sent a damaged rule set")
    write_copy(file, reply.etag, reply.body)
    return _Refresh(is_copy_replaced=True)


def write_copy(file: str, etag: str, body: bytes) -> None:
    os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
    staged = f"{file}.{os.getpid()}.{threading.get_ident()}"
    with open(staged, "wb") as copy:
        copy.write(etag.encode() + b"\n" + body)
    os.replace(staged, file)


def read_copy(file: str) -> tuple[str, bytes]:
    """The local copy's ETag and body. Both are empty when it is missing or damaged."""
    if not os.path.isfile(file):
        return "", b""
    with open(file, "rb") as copy:
        etag = copy.readline().decode(errors="replace").strip()
        body = copy.read()
    return (etag, body) if _is_whole(etag, body) else ("", b"")


def _is_whole(etag: str, body: bytes) -> bool:
    """Whether the ETag is the body's SHA-256. A proxy that compresses may have marked it as weak."""
    return etag.removeprefix("W/") == f'"{hashlib.sha256(body).hexdigest()}"'


def _in_words(seconds: float) -> str:
    """A span of time, in the largest unit of which it holds at least two."""
    for unit, size in _SECONDS_IN.items():
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit}"
    return "1 second" if round(seconds) == 1 else f"{max(seconds, 0):.0f} seconds"
