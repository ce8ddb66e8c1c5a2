"""Each tool is a struct of its arguments. Its docstring is its description, which is always loaded: keep it short."""

import json
import os
import uuid
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, ClassVar

import msgspec
from msgspec import Struct

from rulefold.base.diagnostics import RulefoldError
from rulefold.base.settings import Settings
from rulefold.base.tokens import count_tokens
from rulefold.files import usage_log as usage
from rulefold.model import layout
from rulefold.project.registry.client import Client
from rulefold.selection.index import index_text, listings
from rulefold.selection.library import Library
from rulefold.selection.opening import Origin, open_library
from rulefold.selection.pack import pack, within
from rulefold.selection.receipts import draft, parse_receipt
from rulefold.selection.suggest import NOTICE, suggest
from rulefold.selection.verify import verify

_RESULT_CHARS, _RESULT_TOKENS = 38_000, 8_000  # clients cut a result past about 40,000 characters


class Session:
    def __init__(self, settings: Settings, origin: Origin) -> None:
        self.settings, self.origin = settings, origin
        self._conversation = uuid.uuid4().hex

    def library(self) -> Library:
        """Opened for each call, since the rules may change while a client runs."""
        return open_library(self.settings, self.origin)

    def registry(self) -> Client:
        return Client.of(self.settings)

    def log(self, what: str, texts: Iterable[tuple[str, str]]) -> None:
        if self.settings.hooks.log:
            held = dict(texts)
            tokens = count_tokens(list(held.values()), self.settings.tokenizer)
            with suppress(OSError):  # the answer matters more than its log line
                entries = [
                    usage.Use(event=what, subject=ref, tokens=count) for ref, count in zip(held, tokens, strict=True)
                ]
                usage.record(os.getcwd(), self._conversation, entries)


class Tool(Struct, forbid_unknown_fields=True):
    name: ClassVar[str]

    def run(self, session: Session) -> str:
        raise NotImplementedError


class ListSkills(Tool):
    """List the handbooks of coding rules."""

    name = "list_skills"

    def run(self, session: Session) -> str:
        return "\n".join(f"{skill.name}: {skill.description}" for skill in session.library().catalog.skills.values())


class Index(Tool):
    """Each rule's code and condition. Scan it before you write code."""

    name = "index"
    skills: list[str] = []
    files: list[str] = []
    sections: list[str] = []

    def run(self, session: Session) -> str:
        return index_text(listings(session.library(), self.skills, self.files, self.sections), command="")


class PackTool(Tool):
    """Read the selected rules and all they require."""

    name = "pack"
    refs: list[str]
    digest: str = ""
    full: bool = False
    receipt: bool = False

    def run(self, session: Session) -> str:
        library = session.library()
        library.check_digests([self.digest])
        packed = pack(library, self.refs, full=self.full)
        if len(packed.text().encode()) > _RESULT_CHARS:
            packed = within(packed, _RESULT_TOKENS, session.settings.tokenizer)
        session.log("selected", ((rule.entry.ref, rule.text or "") for rule in packed.rules))
        receipt = msgspec.json.encode(draft(library, packed.selection)).decode() if self.receipt else ""
        return packed.text(command="") + (receipt and f"\nDraft receipt: {receipt}")


class Suggest(Tool):
    """Hint at rules for a task. No substitute for index."""

    name = "suggest"
    text: str
    skills: list[str] = []
    limit: int = 10

    def run(self, session: Session) -> str:
        found = suggest(session.library(), self.text, self.skills, limit=max(self.limit, 1))
        return "\n".join([*(f"{item.code} {item.ref}: {item.applies_when}" for item in found), NOTICE])


class ReadRule(Tool):
    """One rule with its examples."""

    name = "read_rule"
    ref: str

    def run(self, session: Session) -> str:
        library = session.library()
        entry = library.resolve(self.ref)[0]
        text = library.page(entry.page(layout.RULES))
        session.log("opened", [(entry.ref, text)])
        return text


class Verify(Tool):
    """Check a receipt before you finish."""

    name = "verify"
    receipt: dict[str, Any]
    selection_only: bool = False

    def run(self, session: Session) -> str:
        receipt = parse_receipt(json.dumps(self.receipt, indent=1).encode(), "receipt")
        if problems := verify(session.library(), receipt, self.selection_only):
            raise RulefoldError(problems)
        return "The receipt holds."


class GetDoc(Tool):
    """Read a team document and its version."""

    name = "get_doc"
    path: str

    def run(self, session: Session) -> str:
        document = session.registry().document(self.path)
        return f"{document['path']}, version {document['version']}\n\n{document['text']}"


class PutDoc(Tool):
    """Write notes/… or guides/…, or propose skills/…. base: the version read, 0 if new."""

    name = "put_doc"
    path: str
    text: str
    base: int
    message: str = ""

    def run(self, session: Session) -> str:
        return json.dumps(session.registry().put(self.path, self.text, self.base, self.message), ensure_ascii=False)


class SearchDocs(Tool):
    """Search team documents."""

    name = "search_docs"
    query: str

    def run(self, session: Session) -> str:
        found = session.registry().call("GET", "/docs", q=self.query)
        return (
            "\n".join(f"{item['path']} (version {item['version']}): {item['excerpt']}" for item in found) or "Nothing."
        )


class DecideProposal(Tool):
    """Approve or reject a proposal."""

    name = "decide_proposal"
    id: str
    approve: bool
    reason: str

    def run(self, session: Session) -> str:
        decided = session.registry().decide(self.id, self.approve, self.reason)
        return f"{decided['id']} is {decided['status']}."


def tools_for(session: Session) -> list[type[Tool]]:
    tools: list[type[Tool]] = [ListSkills, Index, PackTool, Suggest, ReadRule, Verify]
    if session.settings.registry.url:
        tools += [GetDoc, PutDoc, SearchDocs]
        with suppress(RulefoldError):  # while the registry is down, nothing can be decided anyway
            tools += [DecideProposal] * session.registry().call("GET", "/me")["canApprove"]
    return tools


def schema_of(tool: type[Tool]) -> dict[str, Any]:
    """Without titles and defaults, which would cost tokens in every conversation."""
    full = msgspec.json.schema(tool)["$defs"][tool.__name__]
    properties = {
        name: {key: value for key, value in one.items() if key != "default"} for name, one in full["properties"].items()
    }
    return {"type": "object", "properties": properties} | ({"required": full["required"]} if full["required"] else {})
