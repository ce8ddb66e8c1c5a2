"""`rulefold verify`: check a task's receipt."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.base.settings import Settings
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import PATH
from rulefold.cli.selecting import with_library

if TYPE_CHECKING:
    from rulefold.selection.library import Library


@click.command("verify")
@click.argument("receipt", type=PATH)
@click.option("--selection-only", is_flag=True, help="Check only which rules are selected, and not their verdicts.")
@click.option("--against", type=PATH, metavar="RECEIPT", help="Also compare with this receipt, written independently.")
@reporting()
@with_library
def command(
    library: "Library", settings: Settings, receipt: Path, selection_only: bool, against: Path | None, output: str
) -> None:
    """Check an agent's receipt: fail unless it is up to date, and every rule that applies has passed."""
    from rulefold.selection.receipt_files import read_receipt, verify_file
    from rulefold.selection.review.receipts import BoundReceiptFile
    from rulefold.selection.review.run import Reviewer

    problems = verify_file(Reviewer.of(library, settings), receipt, selection_only, against)
    if problems:
        finish(output, problems)
    elif selection_only:
        finish(output, text=f"{receipt} holds as a selection.")
    elif isinstance(checked := read_receipt(receipt), BoundReceiptFile):
        finish(output, text=f"{receipt} holds: {checked.summary}.")
    else:
        finish(output, text=f"{receipt} holds.")
