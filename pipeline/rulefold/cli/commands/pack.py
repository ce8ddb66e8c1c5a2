"""`rulefold pack`: print the selected rules."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.base.settings import Settings
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import PATH
from rulefold.cli.selecting import with_library

if TYPE_CHECKING:
    from rulefold.selection.library import Library


@click.command("pack")
@click.argument("refs", nargs=-1, metavar="REF...")
@click.option("--maybe", multiple=True, metavar="CODES", help="Also print the conditions of these doubtful rules.")
@click.option(
    "--digest",
    "digests",
    multiple=True,
    metavar="DIGEST",
    help="Fail if the rules have changed since the index gave this digest.",
)
@click.option(
    "--skill",
    "names",
    multiple=True,
    metavar="SKILL",
    help="Count this skill as in use, so that its completion rules come too.",
)
@click.option("--full", is_flag=True, help="Give every rule with its examples.")
@click.option(
    "--budget",
    type=click.IntRange(0),
    metavar="TOKENS",
    help="Print whole rules up to this size, and only the paths of the rest.",
)
@click.option("--receipt", type=PATH, metavar="FILE", help="Write or update a draft receipt.")
@click.option("--reason", default="", metavar="TEXT", help="For the receipt: why the other rules do not apply.")
@reporting()
@with_library
def command(
    library: "Library",
    settings: Settings,
    refs: tuple[str, ...],
    maybe: tuple[str, ...],
    digests: tuple[str, ...],
    names: tuple[str, ...],
    full: bool,
    budget: int | None,
    receipt: Path | None,
    reason: str,
    output: str,
) -> None:
    """Print the selected rules and all that they require, in one read.

    A REF is skill/rule-id, a code such as R12, or a range such as R3-R5.
    """
    from rulefold.selection.budget import PackBudget
    from rulefold.selection.run import PackRequest, run_pack

    if not refs and not names and not maybe:
        raise click.UsageError("Name at least one rule, or a skill with --skill.")
    request = PackRequest(
        refs,
        maybe=maybe,
        skills=names,
        digests=digests,
        full=full,
        budget=None if budget is None else PackBudget(budget, settings.tokenizer),
        receipt=receipt,
        reason=reason,
    )
    packed = run_pack(library, request)
    finish(
        output,
        text=packed.text().rstrip(),
        skills={name: {"digest": library.catalog.skills[name].digest} for name in packed.selection.skills},
        rules=[
            {"ref": rule.entry.ref, "code": rule.entry.code, "why": rule.why, "path": rule.path, "text": rule.text}
            for rule in packed.rules
        ],
        review=[{"ref": entry.ref, "code": entry.code, "appliesWhen": entry.applies_when} for entry in packed.review],
        maybe=[{"ref": entry.ref, "code": entry.code, "appliesWhen": entry.applies_when} for entry in packed.doubtful],
    )
