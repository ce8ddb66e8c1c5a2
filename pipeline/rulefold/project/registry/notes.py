"""A local copy of the registry's notes, for the hook to recall from. So no word of a prompt is sent to the registry."""

import contextlib
import hashlib
import json
import os
import threading
import time
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlencode

from rulefold.base.places import file_name, state_folder
from rulefold.project.registry.current import read_copy, write_copy
from rulefold.project.registry.tokens import token_for
from rulefold.project.registry.transport import request

MOST_NOTES = 500
NOTE_CHARS = 8_000
_FOLDER = "notes/"
_SHARE_FOR_FETCHING = 0.7  # of the time; what has come by then is stored, and the next prompt goes on


def current_notes(url: str, workspace: str, seconds: float) -> dict[str, str]:
    """The text of each note, by its path. While the registry is down or slow, the last copy serves."""
    file = os.path.join(state_folder(), "registry", file_name(f"{url} {workspace} notes"))

    def refresh() -> None:
        # The hook tells of trouble with the registry when it asks for the rules.
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            _refresh(url, workspace, seconds, file)

    worker = threading.Thread(target=refresh, daemon=True)
    worker.start()
    worker.join(seconds)
    return {path: text for path, (_version, text) in _stored(file).items()}


def _stored(file: str) -> dict[str, tuple[int, str]]:
    _checksum, body = read_copy(file)
    return {path: (version, text) for path, (version, text) in json.loads(body or "{}").items()}


def _refresh(url: str, workspace: str, seconds: float, file: str) -> None:
    deadline = time.monotonic() + _SHARE_FOR_FETCHING * seconds

    def get(route: str) -> Any:
        reply = request(url, token_for(url), "GET", f"{quote(route)}?{urlencode({'workspace': workspace})}", seconds)
        if reply.status != HTTPStatus.OK:
            raise OSError(f"the registry answered {reply.status}")
        return json.loads(reply.body)

    if not token_for(url):
        return
    listed = [document for document in get("/docs") if document["path"].startswith(_FOLDER)][:MOST_NOTES]
    stored, notes = _stored(file), {}
    for document in listed:
        path, version = document["path"], document["version"]
        if path in stored and stored[path][0] == version:
            notes[path] = stored[path]
        elif time.monotonic() < deadline:
            notes[path] = (version, (get(f"/docs/{path}")["text"] or "")[:NOTE_CHARS])
    if notes != stored:
        body = json.dumps(notes).encode()
        write_copy(file, f'"{hashlib.sha256(body).hexdigest()}"', body)
