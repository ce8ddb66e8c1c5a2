import difflib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from rulefold.cli.common import ALL_SETTINGS, agents_option, finish, project_option, reporting, table, with_settings
from rulefold.diagnostics import Report
from rulefold.settings import Settings
from rulefold.text import as_text, plural

if TYPE_CHECKING:
    from rulefold.disk.writer import Change


@click.command("sync")
@project_option
@agents_option
@click.option("--hooks/--no-hooks", default=None, help="Install hooks too. [default: as in the last sync]")
@click.option("--mcp/--no-mcp", default=None, help="Register the MCP server too. [default: as in the last sync]")
@click.option("--check", is_flag=True, help="Write nothing, and fail if anything would change.")
@click.option("--dry-run", is_flag=True, help="Write nothing, and show the diff.")
@click.option("--remove", is_flag=True, help="Take out all that sync put in, or only the named agents' part.")
@click.option("--force", is_flag=True, help="Replace generated text that was edited by hand.")
@click.option("--always-tokens", type=click.IntRange(0), metavar="N", help="The always-on budget. [default: 8000]")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(
    settings: Settings,
    root: Path,
    agents: tuple[str, ...],
    hooks: bool | None,
    mcp: bool | None,
    check: bool,
    dry_run: bool,
    remove: bool,
    force: bool,
    always_tokens: int | None,
    output: str,
) -> None:
    """Install the rules where each agent loads them.

    Agents that were synced before stay synced. The first time, the default is those in the settings, or all.
    """
    from rulefold.agents.project import ProjectFiles
    from rulefold.builds import compile_project
    from rulefold.disk.outputs import as_last_built
    from rulefold.disk.writer import Target
    from rulefold.sync.apply import Update
    from rulefold.sync.run import prepare
    from rulefold.sync.state import Plan, choices_for

    if always_tokens is not None:
        settings = replace(settings, sync=replace(settings.sync, always_tokens=always_tokens))
    project, report, costs = ProjectFiles(root), Report(), []
    with nullcontext() if check or dry_run else Target(root).locked():
        choices = choices_for(project, settings, agents, hooks, mcp, remove)
        if choices.agents:
            sync = prepare(compile_project(as_last_built(settings)), project, choices, settings, force)
            update, report, costs = sync.update, sync.planner.report, sync.costs
        else:
            update = Update(project, Plan(), force)
        if check:
            for change in update.changes:
                report.error("stale-sync", project.at(change.path), f"sync would {_verb(change)} this file")
        else:
            report.extend(update.objections.diagnostics)
        if not check and not dry_run:
            report.raise_errors()
            update.write()

    lines = list(_diff(update.changes)) if dry_run else []
    if check and update.changes:
        lines.append("Run `rulefold sync` with the same options.")
    outcome = "would change" if check or dry_run else "changed"
    lines.append(f"{plural(len(update.changes), 'file')} {outcome} in the project.")
    if costs:
        lines += ["", table(("always loaded", "ours", "in all"), ((c.agent, c.ours, c.total) for c in costs))]
    changes = [{"path": change.path, "action": _verb(change)} for change in update.changes]
    finish(output, report.diagnostics, "\n".join(lines), changes=changes, alwaysLoaded=costs)


def _verb(change: "Change") -> str:
    return "create" if change.before is None else "delete" if change.after is None else "update"


def _diff(changes: Sequence["Change"]) -> Iterator[str]:
    for change in changes:
        is_bulk = "/skills/" in change.path and None in (change.before, change.after)
        if is_bulk or (change.path.startswith(".rulefold/") and not change.path.endswith(".md")):
            yield f"{_verb(change)} {change.path}"
        else:
            before, after = ((as_text(data or b"") or "").splitlines() for data in (change.before, change.after))
            yield from difflib.unified_diff(before, after, f"a/{change.path}", f"b/{change.path}", lineterm="")
