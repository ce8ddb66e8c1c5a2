"""Receipts of either format: reading, verifying and writing them, for the commands, the MCP tools and the API."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from rulefold.base.diagnostics import Diagnostic, Position, RulefoldError, failure
from rulefold.base.formats import dump_json
from rulefold.files.sources import read_file
from rulefold.files.writer import Target, update_file
from rulefold.model.graph import Selection
from rulefold.selection.library import Library
from rulefold.selection.pack import pack
from rulefold.selection.receipts import Receipt, ReceiptFile, draft
from rulefold.selection.review.findings import Review
from rulefold.selection.review.receipt_check import verify_bound
from rulefold.selection.review.receipts import (
    BoundReceipt,
    BoundReceiptFile,
    change_digest,
    draft_bound,
    parse_any_receipt,
)
from rulefold.selection.review.run import ChangeRequest, CodeChange, Reviewer
from rulefold.selection.verify import verify

AnyReceipt = Receipt | BoundReceipt
AnyReceiptFile = ReceiptFile | BoundReceiptFile


def verify_file(
    reviewer: Reviewer, receipt: Path, selection_only: bool = False, against: Path | None = None
) -> tuple[Diagnostic, ...]:
    """The problems of a receipt on disk. `against` is an auditor's receipt for the same task."""
    return verify_either(reviewer, read_receipt(receipt), selection_only, read_receipt(against) if against else None)


def verify_mapping(
    reviewer: Reviewer, receipt: Mapping[str, object], selection_only: bool = False, indent: int | None = None
) -> tuple[Diagnostic, ...]:
    """The problems of a receipt that was passed as a value. Their lines are those of its JSON with this indent."""
    text = json.dumps(dict(receipt), indent=indent)
    return verify_either(reviewer, parse_any_receipt(text.encode(), "receipt"), selection_only)


def verify_either(
    reviewer: Reviewer, own: AnyReceiptFile, selection_only: bool = False, against: AnyReceiptFile | None = None
) -> tuple[Diagnostic, ...]:
    """The problems of a receipt of either format."""
    if isinstance(own, ReceiptFile) and not isinstance(against, BoundReceiptFile):
        return verify(reviewer.library, own, selection_only, against)
    if isinstance(own, BoundReceiptFile) and not isinstance(against, ReceiptFile):
        return verify_bound(reviewer, own, selection_only, against)
    raise failure("differs", Position(own.name), "the two receipts have different formats, and cannot be compared")


def read_receipt(file: Path) -> AnyReceiptFile:
    return parse_any_receipt(read_file(file), file.as_posix())


def bound_receipt(
    reviewer: Reviewer, change: CodeChange, found: Review, read: Sequence[str], earlier: AnyReceipt | None = None
) -> BoundReceipt:
    """The draft for a reviewed change. The rules that were `read` count as selected, beside the triggered ones."""
    refs = [*(rule.ref for rule in found.rules), *found.on_completion, *pack(reviewer.library, read).selection.rules]
    return draft_bound(reviewer.library, refs, change.base, change_digest(change, reviewer.root), earlier)


def change_for_receipt(file: Path, reviewer: Reviewer, request: ChangeRequest) -> CodeChange:
    """Once all is committed, no new task has begun, and the receipt stays about the change that it was about."""
    change = reviewer.read(request, receipts=[str(file)])
    earlier = _earlier(file)
    if change.files or request.revision or not isinstance(earlier, BoundReceipt):
        return change
    try:
        return reviewer.read(ChangeRequest(earlier.base), receipts=[str(file)])
    except RulefoldError:  # its commit is gone
        return change


def write_bound_receipt(file: Path, reviewer: Reviewer, change: CodeChange, found: Review, read: Sequence[str]) -> None:
    before = Target(file.parent).read(file.name)
    update_file(file, before, dump_json(bound_receipt(reviewer, change, found, read, _earlier(file))))


def update_receipt(file: Path, library: Library, selection: Selection, reason: str) -> None:
    """Write a draft for a selection, keeping the format and the judgements of an earlier receipt in that file."""
    before = Target(file.parent).read(file.name)
    earlier = _earlier(file)
    receipt: AnyReceipt
    if isinstance(earlier, BoundReceipt):
        receipt = draft_bound(library, selection.rules, earlier.base, earlier.change, earlier)
    else:
        receipt = draft(library, selection, reason, earlier)
    update_file(file, before, dump_json(receipt))


def _earlier(file: Path) -> AnyReceipt | None:
    """Reading it also refuses a file that is no receipt, so nothing else is ever overwritten."""
    return read_receipt(file).receipt if file.exists() else None
