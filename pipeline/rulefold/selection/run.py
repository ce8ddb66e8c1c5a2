"""`pack` from start to end, as the command, the MCP tool and the Python API run it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rulefold.selection.budget import PackBudget, within
from rulefold.selection.library import Library
from rulefold.selection.pack import Pack, pack


@dataclass(frozen=True)
class PackRequest:
    """What one `pack` is asked for."""

    refs: Sequence[str]
    maybe: Sequence[str] = ()
    """The rules whose conditions are asked for."""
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
    packed = pack(library, request.refs, request.skills, request.full, request.maybe)
    if request.budget:
        packed = within(packed, request.budget)
    if request.receipt:
        from rulefold.selection.receipt_files import update_receipt  # most packs need neither it nor the writer

        update_receipt(request.receipt, library, packed.selection, request.reason)
    return packed
