"""The tools that select and read rules. They call the same functions as the commands."""

from typing import Any

from rulefold.base.diagnostics import RulefoldError, failure
from rulefold.base.formats import encode_json
from rulefold.model import layout
from rulefold.selection.budget import PackBudget, within
from rulefold.selection.defaults import DEFAULT_LIMIT
from rulefold.selection.index import index_text, listings
from rulefold.selection.library import ARGUMENTS, refuse_if_disabled
from rulefold.selection.pack import Pack
from rulefold.selection.receipt_files import bound_receipt, verify_mapping
from rulefold.selection.receipts import draft
from rulefold.selection.review.receipt_check import HOW_TO_JUDGE
from rulefold.selection.review.run import ChangeRequest
from rulefold.selection.review.showing import review_text, unread_rules
from rulefold.selection.run import PackRequest, run_pack
from rulefold.selection.suggest import NOTICE, suggest
from rulefold.servers.mcp.session import Session
from rulefold.servers.mcp.tool import Tool

# Clients cut a result past about 40,000 characters, so a larger pack is brought down to a size that is safe.
_LARGEST_WHOLE_PACK_BYTES = 38_000
_SHORTENED_PACK_TOKENS = 8_000

RULE_INSTRUCTIONS = (
    "This project's coding rules. Before you write code, call index (brief, with the files), then pack the codes that "
    "fit, with doubtful ones as maybe to see their conditions. Call read_rule for a rule's examples. "
    "After editing, call review and fix what it finds. Call verify only if a receipt is asked for."
)
"""Some clients load only this and the tools' names, and every conversation pays for it."""


class ListSkills(Tool):
    """List rulebooks."""

    name = "list_skills"
    effect = "reads"

    def run(self, session: Session) -> str:
        catalog = session.library().catalog
        skills = [catalog.skills[name] for name in catalog.offered_skills()]
        return "\n".join(f"{skill.name}: {skill.description}" for skill in skills)


class Index(Tool):
    """List rules before coding. Prefer brief."""

    name = "index"
    effect = "reads"
    skills: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()
    brief: bool = False

    def run(self, session: Session) -> str:
        files = session.workplace.project_files(self.files)
        found = listings(session.library(), self.skills, files, self.sections)
        return index_text(found, command="", brief=self.brief)


class PackTool(Tool):
    """Read selected rules."""

    name = "pack"
    effect = "reads"
    refs: tuple[str, ...]
    maybe: tuple[str, ...] = ()
    digest: str = ""
    full: bool = False
    receipt: bool = False

    def run(self, session: Session) -> str:
        library = session.library()
        request = PackRequest(self.refs, self.maybe, digests=[self.digest], full=self.full, budget=_budget(session))
        packed = run_pack(library, request)
        _note_given(session, packed)
        text = packed.text(command="")
        if self.receipt:
            text += f"\nDraft receipt: {encode_json(draft(library, packed.selection)).decode()}"
        return text


class ReviewTool(Tool):
    """Check edits."""

    name = "review"
    effect = "reads"
    revision: str = ""
    staged: bool = False
    diff: str = ""
    receipt: bool = False

    def run(self, session: Session) -> str:
        reviewer = session.reviewer()
        library = reviewer.library
        diff = self.diff.encode(errors="replace") or None
        request = ChangeRequest(self.revision, self.staged, diff)
        if self.receipt and not request.is_working_tree:
            raise failure("bad-value", ARGUMENTS, "a receipt is about the working tree")
        change = reviewer.read(request)
        found = reviewer.review(change)

        given = [entry.ref for entry in library.catalog if entry.ref in session.given and not entry.disabled]
        unread = within(unread_rules(library, found, given), _budget(session))
        _note_given(session, unread)
        parts = [review_text(library, found, unread, command=""), *map(str, found.diagnostics)]
        if self.receipt:
            receipt = encode_json(bound_receipt(reviewer, change, found, read=())).decode()
            parts.append(f"Draft receipt: {receipt}\n{HOW_TO_JUDGE} Add any other rule that you selected.")
        return "\n".join(parts)


class Suggest(Tool):
    """Guess rules. Prefer index."""

    name = "suggest"
    effect = "reads"
    text: str
    skills: tuple[str, ...] = ()
    limit: int = DEFAULT_LIMIT

    def run(self, session: Session) -> str:
        found = suggest(session.library(), self.text, self.skills, limit=max(self.limit, 1))
        lines = [f"{rule.code} {rule.ref}: {rule.applies_when}" for rule in found]
        return "\n".join([*lines, NOTICE])


class ReadRule(Tool):
    """Read with examples."""

    name = "read_rule"
    effect = "reads"
    ref: str

    def run(self, session: Session) -> str:
        library = session.library()
        entry = library.resolve(self.ref)[0]
        refuse_if_disabled(entry)
        text = library.page(entry.page(layout.RULES))
        session.given.add(entry.ref)
        session.log("opened", {entry.ref: text})
        return text


class Verify(Tool):
    """Check a receipt."""

    name = "verify"
    effect = "reads"
    receipt: dict[str, Any]
    selection_only: bool = False

    def run(self, session: Session) -> str:
        # With an indent, each key has a line of its own, so the problems come in the receipt's order.
        problems = verify_mapping(session.reviewer(), self.receipt, self.selection_only, indent=1)
        if problems:
            raise RulefoldError(problems)
        return "The receipt holds."


def _budget(session: Session) -> PackBudget:
    return PackBudget(_SHORTENED_PACK_TOKENS, session.settings.tokenizer, exempt_bytes=_LARGEST_WHOLE_PACK_BYTES)


def _note_given(session: Session, packed: Pack) -> None:
    session.given.update(rule.entry.ref for rule in packed.rules if rule.text is not None)
    session.log("selected", {rule.entry.ref: rule.text or "" for rule in packed.rules})


RULE_TOOLS: tuple[type[Tool], ...] = (ListSkills, Index, PackTool, ReviewTool, Suggest, ReadRule, Verify)
