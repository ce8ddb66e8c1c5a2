"""`rulefold suggest`: rank rules for a task."""

import sys
from typing import TYPE_CHECKING

import click

from rulefold.base import limits
from rulefold.base.settings import Settings
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import files_option
from rulefold.cli.selecting import with_library
from rulefold.selection.defaults import DEFAULT_LIMIT

if TYPE_CHECKING:
    from rulefold.selection.library import Library


@click.command("suggest")
@click.argument("text", default="")
@click.option("--skill", "names", multiple=True, metavar="SKILL", help="Look in this skill only. Repeatable.")
@files_option
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=DEFAULT_LIMIT,
    show_default=True,
    metavar="N",
    help="The most rules to name.",
)
@reporting()
@with_library
def command(
    library: "Library", settings: Settings, text: str, names: tuple[str, ...], files: list[str], limit: int, output: str
) -> None:
    """Rank rules for a task's TEXT. With `-`, the text or a diff is read from standard input."""
    from rulefold.selection.suggest import NOTICE, suggest

    if not text and not files:
        raise click.UsageError("Give the task's text, `-` or --file.")
    if text == "-":
        text = sys.stdin.buffer.read(limits.FILE_BYTES).decode("utf-8-sig", errors="replace")
    found = suggest(library, text, names, files, limit)
    lines = [f"{rule.code} {rule.ref} ({rule.why}): {rule.applies_when}" for rule in found]
    finish(output, text="\n".join([*lines, NOTICE]), rules=found, notice=NOTICE)
