import click

from rulefold.cli.common import ALL_SETTINGS, finish, reporting, table, with_settings
from rulefold.settings import Settings
from rulefold.stamps import Outcome, Stamp
from rulefold.text import plural


@click.command("build")
@click.option("--force", is_flag=True, help="Replace generated files that were edited by hand.")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, force: bool, output: str) -> None:
    """Compile the sources into layers and a manifest."""
    stamp = Stamp(settings)
    if outcome := stamp.read():
        return _show(outcome, [], [], settings, output)
    from rulefold.builds import build_project

    outcome, changes = build_project(stamp, force)
    written = [change.path for change in changes if change.after is not None]
    return _show(outcome, written, [change.path for change in changes if change.after is None], settings, output)


def _show(outcome: Outcome, written: list[str], removed: list[str], settings: Settings, output: str) -> None:
    summary = (
        f"Built {plural(outcome.rules, 'rule')} in {plural(outcome.skills, 'skill')} "
        f"into {settings.out}: {len(written):,} written, {len(removed):,} removed.\n\n"
    )
    rows = [(size.layer, size.files, size.bytes, size.tokens) for size in outcome.layers]
    text = summary + table(("layer", "files", "bytes", "tokens"), rows)
    finish(output, outcome.diagnostics, text, written=written, removed=removed, layers=outcome.layers)
