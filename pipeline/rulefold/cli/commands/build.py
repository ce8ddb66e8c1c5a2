from contextlib import suppress

import click

from rulefold.base.diagnostics import RulefoldError
from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.options import ALL_SETTINGS, settings_with, with_settings
from rulefold.cli.output import reporting, show, table
from rulefold.project.builds import Built, build_project


@click.command("build")
@click.option("--force", is_flag=True, help="Replace generated files that were edited by hand.")
@click.option("--watch", "is_watching", is_flag=True, help="Build again on every save, until interrupted.")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, force: bool, is_watching: bool, output: str) -> None:
    """Compile the rules into the files that agents read: an index, and short and full pages."""
    if is_watching:
        with suppress(KeyboardInterrupt):
            _watch(force, output)
    else:
        _show(build_project(settings, force), output, with_layers=True)


def _watch(force: bool, output: str) -> None:
    from rulefold.project.watch import watch

    flags = click.get_current_context().params
    first_settings = settings_with(flags)
    for number, result in enumerate(watch(lambda: settings_with(flags), force)):
        is_first = number == 0
        if isinstance(result, RulefoldError):
            show(output, result.diagnostics)
        else:
            _show(result, output, with_layers=is_first)
        if is_first and output == "text":
            click.echo(f"Watching {first_settings.skills}. Stop with Ctrl-C.")


def _show(built: Built, output: str, with_layers: bool) -> None:
    outcome = built.outcome
    written = [change.path for change in built.changes if change.after is not None]
    removed = [change.path for change in built.changes if change.after is None]
    text = (
        f"Built {plural(outcome.rules, 'rule')} in {plural(len(outcome.skills), 'skill')} "
        f"into {built.folder}: {len(written):,} written, {len(removed):,} removed."
    )
    if with_layers:
        text += "".join(f"\n  {skill.name}: {skill.way}" for skill in outcome.skills)
        rows = [(size.layer, size.files, size.bytes, size.tokens) for size in outcome.layers]
        text += f"\n\n{table(('layer', 'files', 'bytes', 'tokens'), rows)}"
    show(
        output,
        outcome.diagnostics,
        text,
        written=written,
        removed=removed,
        layers=outcome.layers,
        skills=outcome.skills,
    )
