"""`rulefold import`: turn a project's agent files into a skill."""

from pathlib import Path

import click

from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.options import with_settings
from rulefold.cli.output import finish, reporting, table
from rulefold.cli.paths import PATH


@click.command("import")
@click.argument("root", metavar="PROJECT", type=PATH)
@click.option("--to", "folder", required=True, type=PATH, metavar="SKILLS_DIR")
@click.option("--name", default="project", show_default=True, help="The name of the new skill.")
@click.option("--on-demand", is_flag=True, help="Let always-on rules arrive through the skill's index instead.")
@reporting()
@with_settings("tokenizer")
def command(settings: Settings, root: Path, folder: Path, name: str, on_demand: bool, output: str) -> None:
    """Turn a project's CLAUDE.md, AGENTS.md, Cursor rules and the like into a skill. No original is changed."""
    from rulefold.adoption.importing import import_project

    result = import_project(root, folder, settings, name, on_demand)

    lines = [
        f"Imported {plural(result.files_read, 'file')} as {plural(result.rules, 'rule')} into {folder}; "
        f"{plural(result.merged, 'duplicate')} merged.",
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
        alwaysLoaded=[tokens._asdict() for tokens in result.always_loaded],
    )
