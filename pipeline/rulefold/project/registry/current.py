"""The registry's current rule set or, while it is down, the last copy that was verified."""

import hashlib
import json
import os
import threading
import time
from urllib.parse import urlencode

from rulefold.base.places import file_name, state_folder
from rulefold.model.hook_formats import in_current_format
from rulefold.model.hook_table import PublishedRuleSet
from rulefold.project.registry.transport import request


def current_rules(url: str, workspace: str, seconds: float) -> tuple[PublishedRuleSet | None, str]:
    """The rules, and what the user should be told of them. None means that the synced rules serve."""
    file = os.path.join(state_folder(), "registry", file_name(f"{url} {workspace}"))
    etag, body = _read_copy(file)
    outcome: list[str] = []

    def refresh() -> None:
        try:
            outcome.append(_refresh(url, workspace, seconds, file, etag))
        except OSError as error:
            outcome.append(f"cannot be reached ({error})")

    # A socket's time-out bounds neither a name lookup nor a slow reply.
    worker = threading.Thread(target=refresh, daemon=True)
    worker.start()
    worker.join(seconds)
    if (state := outcome[0] if outcome else "did not answer in time") == "new":
        etag, body = _read_copy(file)
    stored = json.loads(body) if body else None
    try:
        rules = in_current_format(stored) if stored else None
    except ValueError:
        return None, "the registry is newer than this rulefold; using the rules of the last sync"
    if state in ("new", "same", "empty"):
        return None if state == "empty" else rules, ""
    if not rules:
        return None, f"the registry {state}, and there is no local copy; using the rules of the last sync"
    age = _spelled(time.time() - os.path.getmtime(file))
    return rules, f"the registry {state}; using the local copy of version {rules['version']}, which is {age} old"


def _refresh(url: str, workspace: str, seconds: float, file: str, etag: str) -> str:
    status, new_etag, body = request(url, "GET", f"/rules?{urlencode({'workspace': workspace})}", seconds, etag=etag)
    if status == 304 and etag:
        os.utime(file)
        return "same"
    if status == 204:
        return "empty"
    if status != 200:
        return "refused the token in RULEFOLD_TOKEN" if status in (401, 403) else f"answered {status}"
    if not _is_whole(new_etag, body):
        return "sent a damaged rule set"
    os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
    with open(staged := f"{file}.{os.getpid()}", "wb") as copy:
        copy.write(new_etag.encode() + b"\n" + body)
    os.replace(staged, file)
    return "new"


def _read_copy(file: str) -> tuple[str, bytes]:
    if not os.path.isfile(file):
        return "", b""
    with open(file, "rb") as copy:
        etag, body = copy.readline().decode(errors="replace").strip(), copy.read()
    return (etag, body) if _is_whole(etag, body) else ("", b"")


def _is_whole(etag: str, body: bytes) -> bool:
    return etag.removeprefix("W/") == f'"{hashlib.sha256(body).hexdigest()}"'


def _spelled(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} seconds"
