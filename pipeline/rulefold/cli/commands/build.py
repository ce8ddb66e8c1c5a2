from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from rulefold.cli.common import ALL_SETTINGS, reporting, show, table, with_settings
from rulefold.diagnostics import RulefoldError
from rulefold.settings import Settings
from rulefold.stamps import Outcome, Stamp
from rulefold.text import plural

if TYPE_CHECKING:
    from rulefold.disk.writer import Change


@click.command("build")
@click.option("--force", is_flag=True, help="Replace generated files that were edited by hand.")
@click.option("--watch", "is_watching", is_flag=True, help="Build again on every save, until interrupted.")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, force: bool, is_watching: bool, output: str) -> None:
    """Compile the sources into layers and a manifest."""
    if is_watching:
        return _watch(settings, force, output)
    stamp = Stamp(settings)
    if outcome := stamp.read():
        return _show(outcome, [], settings, output)
    from rulefold.builds import build_project

    return _show(*build_project(stamp, force), settings, output)


def _watch(settings: Settings, force: bool, output: str) -> None:
    from rulefold.watch import watch

    with suppress(KeyboardInterrupt):
        for number, result in enumerate(watch(settings, force)):
            if isinstance(result, RulefoldError):
                show(output, result.diagnostics)
            else:
                _show(*result, settings, output, with_table=not number)
            if not number and output == "text":
                click.echo(f"Watching {settings.skills}. Stop with Ctrl-C.")


def _show(
    outcome: Outcome, changes: Sequence["Change"], settings: Settings, output: str, with_table: bool = True
) -> None:
    written = [change.path for change in changes if change.after is not None]
    removed = [change.path for change in changes if change.after is None]
    text = (
        f"Built {plural(outcome.rules, 'rule')} in {plural(outcome.skills, 'skill')} "
        f"into {settings.out}: {len(written):,} written, {len(removed):,} removed."
    )
    rows = [(size.layer, size.files, size.bytes, size.tokens) for size in outcome.layers]
    text += f"\n\n{table(('layer', 'files', 'bytes', 'tokens'), rows)}" * with_table
    show(output, outcome.diagnostics, text, written=written, removed=removed, layers=outcome.layers)
