"""`rulefold import`: turn a project's agent files into a skill."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.options import with_settings
from rulefold.cli.output import finish, reporting, table
from rulefold.cli.paths import PATH

if TYPE_CHECKING:
    from rulefold.adoption.importer.update import OnConflict


@click.command("import")
@click.argument("root", metavar="PROJECT", type=PATH)
@click.option(
    "--to", "folder", required=True, type=PATH, metavar="SKILLS_DIR", help="The folder in which to put the new skill."
)
@click.option("--name", default="project", show_default=True, help="The name of the new skill.")
@click.option("--on-demand", is_flag=True, help="Let always-on rules arrive through the skill's index instead.")
@click.option(
    "--on-conflict",
    type=click.Choice(["stop", "keep", "replace"]),
    default="stop",
    show_default=True,
    help="For a rule that changed both in its file and in its original: stop, keep the file, or replace it.",
)
@click.option("--prune", is_flag=True, help="Delete the unedited rules that no original holds any more.")
@reporting()
@with_settings("tokenizer")
def command(
    settings: Settings,
    root: Path,
    folder: Path,
    name: str,
    on_demand: bool,
    on_conflict: "OnConflict",
    prune: bool,
    output: str,
) -> None:
    """Turn a project's CLAUDE.md, AGENTS.md, Cursor rules and the like into a skill. No original is changed."""
    from rulefold.adoption.importer.run import import_project

    result = import_project(root, folder, settings, name, on_demand, on_conflict, prune)

    lines = [
        f"Imported {plural(result.files_read, 'file')} as {plural(result.rules, 'rule')} into {folder}; "
        f"{plural(result.merged, 'duplicate')} merged.",
        *(f"{change.verb} {(folder / change.path).as_posix()}" for change in result.changed),
        "",
        table(("always-loaded tokens", "before", "after"), result.always_loaded),
        "",
        "After: once every agent is synced and you have deleted the originals.",
    ]
    if result.kept_always_on_text:
        lines.append("Always-on text stays always-on. To load it by need, drop `load: always`, or use --on-demand.")
    finish(
        output,
        result.diagnostics,
        "\n".join(lines),
        rules=result.rules,
        merged=result.merged,
        changes=[{"action": change.verb, "path": change.path} for change in result.changed],
        alwaysLoaded=[tokens._asdict() for tokens in result.always_loaded],
    )
