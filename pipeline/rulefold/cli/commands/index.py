"""`rulefold index`: list each rule's code and condition."""

from typing import TYPE_CHECKING

import click

from rulefold.base.settings import Settings
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import files_option
from rulefold.cli.selecting import with_library

if TYPE_CHECKING:
    from rulefold.selection.library import Library


@click.command("index")
@click.argument("names", nargs=-1, metavar="[SKILL]...")
@files_option
@click.option("--section", "sections", multiple=True, metavar="CODES", help="Open this section of a large index.")
@click.option("--brief", is_flag=True, help="Print each rule's name instead of its condition. Use with `pack --maybe`.")
@reporting()
@with_library
def command(
    library: "Library",
    settings: Settings,
    names: tuple[str, ...],
    files: list[str],
    sections: tuple[str, ...],
    brief: bool,
    output: str,
) -> None:
    """Print the index of these skills and their required companions, for use with `pack`.

    With --file, rules whose own `paths` match none of the files are left out.
    """
    from rulefold.selection.index import index_text, listings, name_of

    found = listings(library, names, files, sections)
    rules = [entry for listing in found for entry in listing.rules]
    if brief:
        listed = [{"ref": entry.ref, "code": entry.code, "name": name_of(entry)} for entry in rules]
    else:
        listed = [{"ref": entry.ref, "code": entry.code, "appliesWhen": entry.applies_when} for entry in rules]
    parts = [part for listing in found for part in listing.sections]
    finish(
        output,
        text=index_text(found, brief=brief).rstrip(),
        skills={listing.skill.name: {"digest": listing.skill.digest} for listing in found},
        rules=listed,
        sections=[{"codes": part.codes, "title": part.title, "appliesWhen": part.condition} for part in parts],
        leftOut=sum(listing.left_out for listing in found),
    )
