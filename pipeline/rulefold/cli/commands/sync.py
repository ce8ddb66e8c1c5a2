import difflib
from collections.abc import Iterator
from pathlib import Path

import click
from click.core import ParameterSource
from msgspec.structs import replace

from rulefold.base.settings import Settings
from rulefold.base.text import as_text, plural
from rulefold.cli.options import ALL_SETTINGS, agent_names, any_agents_option, with_settings
from rulefold.cli.output import finish, reporting, table
from rulefold.cli.paths import project_option, workplace
from rulefold.files.writer import Change


@click.command("sync")
@project_option
@any_agents_option
@click.option("--global", "is_personal", is_flag=True, help="Install your own rules, for every project.")
@click.option("--hooks/--no-hooks", default=None, help="Install hooks too. [default: as in the last sync]")
@click.option("--mcp/--no-mcp", default=None, help="Register the MCP server too. [default: as in the last sync]")
@click.option("--check", is_flag=True, help="Write nothing, and fail if anything would change.")
@click.option("--dry-run", is_flag=True, help="Write nothing, and show the diff.")
@click.option("--remove", is_flag=True, help="Take out all that sync put in, or only the named agents' part.")
@click.option("--force", is_flag=True, help="Replace generated text that was edited by hand.")
@click.option(
    "--always-tokens",
    type=click.IntRange(0),
    metavar="N",
    help="The most tokens of rulefold's text that an agent may load at start. [default: 8000]",
)
@reporting()
@with_settings(*ALL_SETTINGS)
def command(
    settings: Settings,
    root: Path,
    agents: tuple[str, ...],
    is_personal: bool,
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

    Agents that were synced before stay synced. The first time, the default is those in the settings, or else claude,
    codex, gemini, antigravity, cursor and copilot.
    """
    from rulefold.agents.sync.choices import SyncRequest
    from rulefold.agents.sync.personal import personal_settings, sync_personal
    from rulefold.agents.sync.run import SyncMode, sync_project
    from rulefold.model.rosters import roster_of

    context = click.get_current_context()
    is_named = context.get_parameter_source("root") is not ParameterSource.DEFAULT
    names_sources = context.params["skills"] is not None
    if is_personal and (is_named or hooks or mcp):
        raise click.UsageError("--global cannot go with --project, --hooks or --mcp, which are about one project.")
    if is_personal:
        flags = {flag: getattr(settings, flag) for flag in ("expand", "tokenizer") if context.params[flag]}
        settings = replace(personal_settings(Path(settings.skills) if names_sources else None, settings), **flags)
    if always_tokens is not None:
        settings = replace(settings, sync=replace(settings.sync, always_tokens=always_tokens))
    mode: SyncMode = "write"
    if check or dry_run:
        mode = "check" if check else "dry-run"
    agents = agent_names(agents, roster_of(settings), keeps_auto=True)
    request = SyncRequest(agents, hooks, mcp, remove, force, names_sources)
    if is_personal:
        result = sync_personal(settings, request, mode)
    else:
        root = root if is_named else workplace().folder_to_sync(settings)
        result = sync_project(root, settings, request, mode)

    changes = result.update.changes
    lines = []
    if dry_run:
        lines += [line for change in changes for line in _diff(change)]
    if check and changes:
        lines.append("Run `rulefold sync` with the same options.")
    outcome = "changed" if mode == "write" else "would change"
    lines.append(f"{plural(len(changes), 'file')} {outcome} in {'your home folder' if is_personal else 'the project'}.")
    if is_personal and result.costs:
        lines.append(f"Your rules come from {settings.skills}.")
    if result.costs:
        rows = [(cost.agent, cost.ours, cost.total) for cost in result.costs]
        lines += ["", table(("always loaded", "ours", "in all"), rows)]
    is_first_sync = mode == "write" and result.update.record_change.verb == "create"
    went_elsewhere = not is_named and not is_personal and root != workplace().from_root(".")
    if is_first_sync and went_elsewhere and not settings.packages:
        lines += [
            "",
            f"The project is {workplace().root}. For this folder alone, use `--remove`, and then `--project .`",
        ]
    actions = [{"path": change.path, "action": change.verb} for change in changes]
    finish(output, result.diagnostics, "\n".join(lines), changes=actions, alwaysLoaded=result.costs)


def _diff(change: Change) -> Iterator[str]:
    """A unified diff or, for a file that nobody would review, one line."""
    is_whole_page_of_a_skill = "/skills/" in change.path and change.verb != "update"
    is_our_data = change.path.startswith(".rulefold/") and not change.path.endswith(".md")
    if is_whole_page_of_a_skill or is_our_data:
        yield f"{change.verb} {change.path}"
        return
    if change.mode and change.verb == "update":
        yield f"make {change.path} {'executable' if change.mode == 'executable' else 'not executable'}"
    if change.before == change.after:
        return
    before, after = as_text(change.before or b""), as_text(change.after or b"")
    if before is None or after is None:
        yield f"{change.verb} {change.path} (binary)"
    elif not change.alters_content:
        yield f"update {change.path} (line endings or BOM only)"
    else:
        names = f"a/{change.path}", f"b/{change.path}"
        yield from difflib.unified_diff(before.splitlines(), after.splitlines(), *names, lineterm="")
