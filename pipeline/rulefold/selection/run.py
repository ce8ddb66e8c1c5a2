"""`pack` and `verify` from start to end, as the commands, the MCP tools and the Python API run them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rulefold.base.diagnostics import Diagnostic
from rulefold.base.formats import dump_json
from rulefold.files.writer import write_files
from rulefold.model.graph import Selection
from rulefold.selection.budget import PackBudget, within
from rulefold.selection.library import Library
from rulefold.selection.pack import Pack, pack
from rulefold.selection.receipts import draft, parse_receipt, read_receipt
from rulefold.selection.verify import verify


@dataclass(frozen=True)
class PackRequest:
    """What one `pack` is asked for."""

    refs: Sequence[str]
    skills: Sequence[str] = ()
    """Active, though none of their rules is named."""
    digests: Sequence[str] = ()
    """Those of the index that the codes were read from."""
    full: bool = False
    budget: PackBudget | None = None
    receipt: Path | None = None
    """The file in which to write or update a draft receipt."""
    reason: str = ""
    """For the receipt: why the other rules do not apply."""


def run_pack(library: Library, request: PackRequest) -> Pack:
    """Check the digests, pack the rules, fit them into the budget, and write the draft receipt."""
    library.check_digests(request.digests)
    packed = pack(library, request.refs, request.skills, request.full)
    if request.budget:
        packed = within(packed, request.budget)
    if request.receipt:
        _update_receipt(request.receipt, library, packed.selection, request.reason)
    return packed


def verify_file(
    library: Library, receipt: Path, selection_only: bool = False, against: Path | None = None
) -> tuple[Diagnostic, ...]:
    """The problems of a receipt on disk. `against` is an auditor's receipt for the same task."""
    own = read_receipt(receipt)
    auditors = read_receipt(against) if against else None
    return verify(library, own, selection_only, auditors)


def verify_mapping(
    library: Library, receipt: Mapping[str, object], selection_only: bool = False, indent: int | None = None
) -> tuple[Diagnostic, ...]:
    """The problems of a receipt that was passed as a value. Their lines are those of its JSON with this indent."""
    text = json.dumps(dict(receipt), indent=indent)
    return verify(library, parse_receipt(text.encode(), "receipt"), selection_only)


def _update_receipt(file: Path, library: Library, selection: Selection, reason: str) -> None:
    # Reading it first also refuses a file that is no receipt, so nothing else is ever overwritten.
    earlier = read_receipt(file).receipt if file.exists() else None
    write_files(file.parent, {file.name: dump_json(draft(library, selection, reason, earlier))})
