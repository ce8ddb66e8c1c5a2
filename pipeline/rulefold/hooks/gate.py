"""The Stop gate. It runs once a turn, so it may import what `verify` needs."""

from pathlib import Path

from rulefold.diagnostics import RulefoldError
from rulefold.hooks.table import Table
from rulefold.selection.library import Library
from rulefold.selection.receipts import read_receipt
from rulefold.selection.verify import verify


def check_receipt(table: Table, work_began: float | None) -> tuple[list[str], list[str]]:
    """What stands in the way of stopping, and the rules that a passing receipt selected."""
    name, command = table.options["receipt"], table.options["command"]
    file = Path(table.root, name)
    advice = (
        f"Before you stop, `{command} verify {name}` must pass. `{command} pack CODE… --receipt {name}` "
        "writes the draft; add the reasons, and a verdict with evidence for each selected rule."
    )
    if not file.is_file():
        return [advice, "There is no receipt yet."], []
    if work_began and file.stat().st_mtime < work_began:
        return [advice, "The receipt is older than this conversation's work."], []
    library = _library(table)
    try:
        receipt = read_receipt(file)
        problems = verify(library, receipt)
    except RulefoldError as error:
        problems = error.diagnostics
    if problems:
        return [advice, *(f"{name}:{found.line}: {found.message}" for found in problems)], []
    skills = receipt.receipt.skills.items()
    return [], [
        e.ref for skill, own in skills for rule in own.selected for e in library.resolve(rule, skill=skill.lower())
    ]


def _library(table: Table) -> Library:
    if "pages" in table.rules:
        return Library.of_pages(table.rules["pages"])
    folders = sorted({*table.options["homes"].get(table.agent, {}).values()})
    if library := next(filter(None, (Library.in_folder(Path(table.root, folder)) for folder in folders)), None):
        return library
    raise FileNotFoundError("the installed skills are missing; run `rulefold sync`")
