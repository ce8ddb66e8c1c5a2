"""The registry's API, for the CLI and the MCP server."""

import json
from base64 import b64decode
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from rulefold.base.diagnostics import Position, failure
from rulefold.base.settings import FILE_NAME, Settings
from rulefold.project.registry.transport import TOKEN_VARIABLE, request

RULES_FOLDER = "skills/"
_SECONDS = 120
_CODES = {401: "no-access", 403: "no-access", 404: "not-found", 409: "conflict", 413: "too-large"}


class RemoteFile(NamedTuple):
    version: int
    content: bytes | None
    """None when it was deleted."""
    hashes: list[str]
    """Of every version that it has had."""


@dataclass(frozen=True)
class Client:
    url: str
    workspace: str

    @classmethod
    def of(cls, settings: Settings) -> "Client":
        if not settings.registry.url or not settings.registry.workspace:
            hint = "Pass --url and --workspace, or set `url` and `workspace` under [registry]."
            raise failure("no-registry", Position(FILE_NAME), "the registry or its workspace is not named", hint)
        return cls(settings.registry.url, settings.registry.workspace)

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        given = {"workspace": self.workspace} | {key: value for key, value in query.items() if value is not None}
        data = None if body is None else json.dumps(body).encode()
        try:
            target = f"{quote(path, errors='replace')}?{urlencode(given, errors='replace')}"
            status, _, reply = request(self.url, method, target, _SECONDS, data)
            answer = json.loads(reply or "null")
        except (OSError, ValueError) as error:
            raise failure("no-registry", Position(self.url), f"no registry answered: {error}") from None
        if status >= 300:
            detail = answer.get("detail", answer) if isinstance(answer, dict) else answer
            hint = f"Put your token in {TOKEN_VARIABLE}." * (status == 401)
            raise failure(_CODES.get(status, "refused"), Position(self.url), str(detail), hint)
        return answer

    def document(self, path: str, version: int | None = None) -> Any:
        return self.call("GET", f"/docs/{path}", version=version)

    def put(self, path: str, text: str, base: int, message: str) -> Any:
        return self.call("PUT", f"/docs/{path}", {"text": text, "base": base, "message": message})

    def decide(self, proposal: str, approve: bool, reason: str) -> Any:
        return self.call("POST", f"/proposals/{proposal}/decision", {"approve": approve, "reason": reason})

    def rule_files(self, version: int | None = None) -> tuple[int, dict[str, RemoteFile]]:
        """A rule set's version, and its files by their path in a folder of skills."""
        answer = self.call("GET", "/rules/files", version=version)
        return answer["version"], {
            file["path"].removeprefix(RULES_FOLDER): RemoteFile(
                file["version"], None if file["content"] is None else b64decode(file["content"]), file["hashes"]
            )
            for file in answer["files"]
        }
