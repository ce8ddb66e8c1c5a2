from pathlib import Path

import click

from rulefold.cli.common import ALL_SETTINGS, finish, reporting, table, with_settings
from rulefold.settings import Settings
from rulefold.text import plural


@click.command("build")
@click.option("--force", is_flag=True, help="Replace generated files that were edited by hand.")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, force: bool, output: str) -> None:
    """Compile the sources into layers and a manifest."""
    from rulefold.builds import compile_project
    from rulefold.disk.outputs import update
    from rulefold.disk.writer import Target
    from rulefold.manifest import layer_sizes

    build = compile_project(settings)
    changes = update(Target(Path(settings.out)), build.files, force)
    written = [change.path for change in changes if change.after is not None]
    removed = [change.path for change in changes if change.after is None]
    sizes = layer_sizes(build.manifest, build.catalog)
    summary = (
        f"Built {plural(len(build.catalog.rules), 'rule')} in {plural(len(build.skills), 'skill')} "
        f"into {settings.out}: {len(written):,} written, {len(removed):,} removed.\n\n"
    )
    rows = [(size.layer, size.files, size.bytes, size.tokens) for size in sizes]
    text = summary + table(("layer", "files", "bytes", "tokens"), rows)
    finish(output, build.diagnostics, text, written=written, removed=removed, layers=sizes)
