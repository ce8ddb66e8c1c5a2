"""The tools for a team's registry: its documents and its proposals."""

import json

from rulefold.base.diagnostics import RulefoldError
from rulefold.servers.mcp.session import Session
from rulefold.servers.mcp.tool import Tool

REGISTRY_INSTRUCTIONS = (
    "For team documents, call search_docs, then get_doc. put_doc writes notes/… or guides/…, or proposes skills/…."
)


class GetDoc(Tool):
    """Read a document."""

    name = "get_doc"
    effect = "reads"
    path: str

    def run(self, session: Session) -> str:
        document = session.registry().document(self.path)
        text = "This is not a text file." if document["text"] is None else document["text"]
        return f"{document['path']}, version {document['version']}\n\n{text}"


class PutDoc(Tool):
    """Write documents. base: version read, 0 if new."""

    name = "put_doc"
    effect = "overwrites"
    path: str
    text: str
    base: int
    message: str = ""

    def run(self, session: Session) -> str:
        outcome = session.registry().put(self.path, self.text, self.base, self.message)
        return json.dumps(outcome, ensure_ascii=False)


class SearchDocs(Tool):
    """Search documents."""

    name = "search_docs"
    effect = "reads"
    query: str

    def run(self, session: Session) -> str:
        found = session.registry().search(self.query)
        lines = [f"{item['path']} (version {item['version']}): {item['excerpt']}" for item in found]
        return "\n".join(lines) or "Nothing."


class DecideProposal(Tool):
    """Approve or reject."""

    name = "decide_proposal"
    effect = "overwrites"
    id: str
    approve: bool
    reason: str

    def run(self, session: Session) -> str:
        decided = session.registry().decide(self.id, self.approve, self.reason)
        return f"{decided['id']} is {decided['status']}."


def registry_tools(session: Session) -> list[type[Tool]]:
    """The tools that this user can use. A project without a registry has none."""
    if not session.settings.registry.url:
        return []
    tools: list[type[Tool]] = [GetDoc, PutDoc, SearchDocs]
    if _can_approve(session):
        tools.append(DecideProposal)
    return tools


def _can_approve(session: Session) -> bool:
    try:
        return session.registry().me()["canApprove"]
    except RulefoldError:
        return False  # while the registry is down, nothing can be decided anyway
