"""The registry's routes as methods, for the CLI and the MCP server."""

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from http import HTTPStatus
from typing import Any, NamedTuple, cast
from urllib.parse import quote, urlencode

from rulefold.base.diagnostics import Position, RulefoldError, failure
from rulefold.base.settings import FILE_NAME, Settings
from rulefold.project.registry import answers
from rulefold.project.registry.tokens import TOKEN_VARIABLE, token_for

RULES_FOLDER = "skills/"
"""The start of a rule's path in the registry, whatever a project calls its own folder of skills."""

_WAIT_SECONDS = 120
_CODE_BY_STATUS: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "no-access",
    HTTPStatus.FORBIDDEN: "no-access",
    HTTPStatus.NOT_FOUND: "not-found",
    HTTPStatus.CONFLICT: "conflict",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "too-large",
}


class RemoteFile(NamedTuple):
    """A source file as one rule set has it."""

    version: int
    content: bytes | None
    """None when the rule set does not have the file."""
    hashes: list[str]
    """Of every version that it has had, from version 1 on."""
    rule_sets: list[int]
    """The one that published each of those versions. The first release's server does not say."""


_NEVER_PUBLISHED = RemoteFile(version=0, content=None, hashes=[], rule_sets=[])


class RemoteSources(NamedTuple):
    """The sources of one rule set."""

    version: int
    files: dict[str, RemoteFile]
    """By their path in a folder of skills."""

    def file(self, path: str) -> RemoteFile:
        return self.files.get(path, _NEVER_PUBLISHED)


class ProposedFile(NamedTuple):
    """A change that is proposed to one file, whose path is that in a folder of skills."""

    path: str
    base: int
    """The file's version that the change is based on."""
    content: bytes | None
    """None deletes the file."""


@dataclass(frozen=True)
class Client:
    """Talks to one workspace of a registry. A refusal, or no answer, is raised as a diagnostic."""

    url: str
    workspace: str
    token: str = field(default="", repr=False)
    """By default, it is this machine's."""

    @classmethod
    def of(cls, settings: Settings) -> "Client":
        if not settings.registry.url or not settings.registry.workspace:
            hint = "Pass --url and --workspace, or set `url` and `workspace` under [registry]."
            raise failure("no-registry", Position(FILE_NAME), "the registry or its workspace is not named", hint)
        return cls(settings.registry.url, settings.registry.workspace)

    def me(self) -> answers.TokenHolder:
        return cast(answers.TokenHolder, self.call("GET", "/me"))

    # Documents

    def document(self, path: str, version: int | None = None) -> answers.DocumentVersion:
        return cast(answers.DocumentVersion, self.call("GET", f"/docs/{path}", version=version))

    def put(self, path: str, text: str, base: int, message: str) -> answers.WriteAnswer:
        body = {"text": text, "base": base, "message": message}
        return cast(answers.WriteAnswer, self.call("PUT", f"/docs/{path}", body))

    def delete(self, path: str, base: int) -> answers.WriteAnswer:
        return cast(answers.WriteAnswer, self.call("DELETE", f"/docs/{path}", base=base))

    def roll_back(self, path: str, to: int, base: int, message: str) -> answers.WriteAnswer:
        body = {"to": to, "base": base, "message": message}
        return cast(answers.WriteAnswer, self.call("POST", f"/rollback/{path}", body))

    def history(self, path: str) -> list[answers.DocumentHistoryItem]:
        return list(self.call("GET", f"/history/{path}"))

    def diff(self, path: str, old: int, new: int | None) -> str:
        return str(self.call("GET", f"/diff/{path}", old=old, new=new)["diff"])

    def search(self, words: str) -> list[answers.DocumentMatch]:
        return list(self.call("GET", "/docs", q=words))

    # Rules

    def rule_set(self) -> dict[str, Any] | None:
        """The latest rules, compiled for hooks, in the server's own format. None when nothing is published."""
        return cast(dict[str, Any] | None, self.call("GET", "/rules"))

    def sources(self, version: int | None = None) -> RemoteSources:
        """The source files of a rule set, by default of the latest."""
        answer: answers.PublishedFiles = self.call("GET", "/rules/files", version=version)
        files = {}
        for file in answer["files"]:
            content = None if file["content"] is None else b64decode(file["content"])
            path = file["path"].removeprefix(RULES_FOLDER)
            files[path] = RemoteFile(file["version"], content, file["hashes"], file.get("ruleSets", []))
        return RemoteSources(answer["version"], files)

    def source_at(self, path: str, version: int) -> bytes | None:
        """One version of a file in the folder of skills."""
        return bytes_of(self.document(RULES_FOLDER + path, version))

    # Proposals

    def propose(self, files: Sequence[ProposedFile], message: str, replaces: str | None) -> answers.ProposalDetails:
        changes = []
        for file in files:
            content = None if file.content is None else b64encode(file.content).decode()
            changes.append({"path": RULES_FOLDER + file.path, "base": file.base, "content": content})
        body: dict[str, object] = {"message": message, "changes": changes}
        if replaces:  # the first release's server would refuse the key
            body["replaces"] = replaces
        return cast(answers.ProposalDetails, self.call("POST", "/proposals", body))

    def proposals(self, status: answers.ProposalStatus | None) -> list[answers.ProposalSummary]:
        return list(self.call("GET", "/proposals", status=status))

    def proposal(self, name: str) -> answers.ProposalDetails:
        return cast(answers.ProposalDetails, self.call("GET", f"/proposals/{name}"))

    def decide(self, proposal: str, approve: bool, reason: str) -> answers.ProposalDetails:
        body = {"approve": approve, "reason": reason}
        return cast(answers.ProposalDetails, self.call("POST", f"/proposals/{proposal}/decision", body))

    def withdraw(self, proposal: str, reason: str) -> answers.ProposalDetails:
        return cast(answers.ProposalDetails, self.call("POST", f"/proposals/{proposal}/withdrawal", {"reason": reason}))

    def roll_back_proposal(self, proposal: str, reason: str) -> answers.ProposalDetails:
        return cast(answers.ProposalDetails, self.call("POST", f"/proposals/{proposal}/rollback", {"reason": reason}))

    def page_of(self, proposal: str) -> str:
        """The address at which people review a proposal."""
        return f"{self.url.rstrip('/')}/review/{proposal}"

    def decisions(self) -> list[answers.LoggedDecision]:
        return list(self.call("GET", "/log"))

    # Usage

    def send_counts(self, machine: str, counts: Sequence[Mapping[str, object]]) -> None:
        self.call("PUT", "/usage", {"machine": machine, "counts": counts})

    def usage_totals(self, since: date | None) -> list[answers.UsageTotal]:
        return list(self.call("GET", "/usage", since=since))

    # Any route

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        """Send one request, and return its answer's JSON. A part of the query that is None is left out."""
        from rulefold.project.registry.transport import request  # slow to import

        parameters = {"workspace": self.workspace} | {key: value for key, value in query.items() if value is not None}
        data = None if body is None else json.dumps(body).encode()
        at = Position(self.url)
        try:
            target = f"{quote(path, errors='replace')}?{urlencode(parameters, errors='replace')}"
            reply = request(self.url, self.token or token_for(self.url), method, target, _WAIT_SECONDS, data)
        except OSError as error:
            hint = "Check that the server runs, and that this is its address."
            raise failure("no-registry", at, f"no registry answered: {error}", hint) from None
        if reply.location and HTTPStatus.MULTIPLE_CHOICES <= reply.status < HTTPStatus.BAD_REQUEST:
            message = f"this redirects to {reply.location}, and the token is never sent after a redirect"
            raise failure("no-registry", at, message, "If you trust that address, make it the registry's `url`.")
        try:
            answer = json.loads(reply.body) if reply.body else None
        except ValueError:
            code = "too-large" if reply.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE else "no-registry"
            raise failure(code, at, f"no registry answered: the status is {reply.status}, without JSON") from None
        if reply.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise self._refusal(reply.status, answer)
        return answer

    def _refusal(self, status: int, answer: object) -> RulefoldError:
        detail = answer.get("detail", answer) if isinstance(answer, dict) else answer
        hint = ""
        if status == HTTPStatus.UNAUTHORIZED:
            hint = f"Put your token in {TOKEN_VARIABLE}, or store it with `rulefold registry login`."
        elif status == HTTPStatus.NOT_FOUND and detail == HTTPStatus.NOT_FOUND.phrase:
            hint = "The server knows no such request. Check its address, or upgrade it."
        return failure(_CODE_BY_STATUS.get(status, "refused"), Position(self.url), str(detail), hint)


def bytes_of(document: answers.DocumentVersion) -> bytes | None:
    """A document as it was stored. None for a binary one from the first release's server, which does not send it."""
    if document["text"] is not None:
        return document["text"].encode()
    return b64decode(document["content"]) if "content" in document else None
