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
@click.option("--selection-only", is_flag=True, help="Check the sets, before there are verdicts.")
@click.option("--against", type=PATH, metavar="RECEIPT", help="An independent auditor's receipt.")
@reporting()
@with_library
def command(
    library: "Library", settings: Settings, receipt: Path, selection_only: bool, against: Path | None, output: str
) -> None:
    """The completion gate: fail unless a receipt is complete, current and passed."""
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
