"""`rulefold adopt`: move what only some tasks need out of a project's always-on instructions."""

import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulefold.base.settings import load_settings
from rulefold.base.text import plural
from rulefold.base.tokens import expect_counting
from rulefold.cli.options import agents_option
from rulefold.cli.output import finish, reporting
from rulefold.cli.paths import PATH, project_argument, standing_in, workplace
from rulefold.cli.savings import costs_by_agent, nothing_to_move, savings_table

if TYPE_CHECKING:
    from rulefold.adoption.adopt.run import Adoption, MoveApprover
    from rulefold.adoption.planning.items import PlanItem
    from rulefold.files.writer import Change

_LONGEST_TIMEOUT_SECONDS = 86_400


@click.command("adopt")
@project_argument
@agents_option
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@click.option("--save", type=PATH, metavar="FILE", help="Save the plan, to edit it and apply it with --plan.")
@click.option("--plan", type=PATH, metavar="FILE", help="Apply this plan.")
@click.option("--agent-command", metavar="CMD", help="Have an agent write the plan. CMD gets the request on stdin.")
@click.option(
    "--timeout",
    type=click.IntRange(1, _LONGEST_TIMEOUT_SECONDS),
    metavar="SECONDS",
    help="How long to wait for that agent. [default: 600]",
)
@click.option("--print-request", is_flag=True, help="Only print the request for a plan, to paste into a chat.")
@click.option("--approve", is_flag=True, help="Let the given plan move prohibitions and commands, without asking.")
@click.option("--undo", is_flag=True, help="Give the project back as it was.")
@reporting()
def command(
    root: Path,
    agents: tuple[str, ...],
    dry_run: bool,
    save: Path | None,
    plan: Path | None,
    agent_command: str | None,
    timeout: int | None,
    print_request: bool,
    approve: bool,
    undo: bool,
    output: str,
) -> None:
    """Move what only some tasks need out of the always-on instructions, into files that are read when needed.

    Nothing is deleted or reworded, and a move that would cost more than it saves is not made.
    """
    if not undo:
        expect_counting()
    from rulefold.adoption.adopt.run import AdoptRequest, adopt_project, request_text
    from rulefold.agents.command import TIMEOUT_SECONDS, AgentCommand

    modes = {"--plan": plan, "--agent-command": agent_command, "--print-request": print_request, "--undo": undo}
    given = [flag for flag, value in modes.items() if value not in (None, False)]
    if save and (plan or print_request or undo):
        raise click.UsageError(f"--save and {given[0]} do not go together.")
    if len(given) > 1:
        raise click.UsageError(f"{given[0]} and {given[1]} do not go together.")

    agent = None
    if agent_command is not None:
        agent = AgentCommand(agent_command, workplace().working_folder, timeout or TIMEOUT_SECONDS)
    request = AdoptRequest(
        agents=tuple(dict.fromkeys(agents)),
        plan_file=_seen_from(root, plan),
        agent_command=agent,
        save_to=_seen_from(root, save),
        approve=_approver(approve, can_ask=output == "text" and not dry_run),
        dry_run=dry_run,
    )
    with standing_in(root):
        if undo:
            _undo(dry_run, output)
        elif print_request:
            text = request_text(Path(), request.agents)
            finish(output, text=text.rstrip("\n"), request=text)
        else:
            _show(adopt_project(Path(), load_settings(), request), dry_run, output)


def _seen_from(root: Path, file: Path | None) -> Path | None:
    """A typed file's name, such that it still leads there once the command stands in the project."""
    return file.absolute() if file and root != Path() else file


def _approver(approves_all: bool, can_ask: bool) -> "MoveApprover | None":
    if approves_all:
        return lambda _topic, _items: True
    return _ask if can_ask and sys.stdin.isatty() and sys.stdout.isatty() else None


def _ask(topic: str, items: Sequence["PlanItem"]) -> bool:
    from rulefold.adoption.planning.plan_file import excerpt

    click.echo(f"\nThe plan moves these prohibitions or commands to `{topic}`, so they would no longer load at start:")
    for item in items:
        click.echo(f"  {item.place}  {excerpt(item)}")
    return click.confirm("Move them?", default=False)


def _undo(dry_run: bool, output: str) -> None:
    from rulefold.adoption.adopt.undo import undo_adoption

    undone = undo_adoption(Path(), dry_run)
    lines = _change_lines(undone.changes, dry_run) if undone.changes else ["There is nothing to undo."]
    finish(output, undone.diagnostics, "\n".join(lines), changes=_as_data(undone.changes))


def _show(adoption: "Adoption", dry_run: bool, output: str) -> None:
    weighed = adoption.weighed
    agents = adoption.instructions.agents
    topic_files = {item.number: move.topic.file for move in weighed.moves for item in move.items}
    items = [
        {
            "number": item.number,
            "file": item.file,
            "line": item.lines.start + 1,
            "document": item.document or None,
            "movesTo": topic_files.get(item.number),
            "why": weighed.plan.decisions[item.number].why,
        }
        for item in adoption.instructions.items
    ]
    finish(
        output,
        adoption.diagnostics,
        "\n".join(_lines(adoption, dry_run)),
        agents=costs_by_agent(weighed, agents),
        items=items,
        changes=_as_data(adoption.changes),
    )


def _lines(adoption: "Adoption", dry_run: bool) -> Iterator[str]:
    from rulefold.agents.topics.lists import when_it_applies

    weighed = adoption.weighed
    if not adoption.instructions.items:
        yield "There is no always-on text that could move. Nothing was changed."
        return
    if dry_run or weighed.moves:
        yield from _decision_lines(adoption)
    if not weighed.moves:
        if adoption.is_own_plan:
            yield nothing_to_move(weighed, adoption.instructions.agents)
        yield "Nothing was changed."
        return

    yield "Agents will read"
    for move in weighed.moves:
        yield f"  {move.topic.page}: {when_it_applies(move.topic.triggers)}"
    yield from ("", savings_table(weighed, adoption.instructions.agents), "", "The audit found nothing lost.")
    yield from _change_lines(adoption.changes, dry_run)
    if not dry_run:
        yield "Look at the diff and commit it, or take it back with `rulefold adopt --undo`."


def _decision_lines(adoption: "Adoption") -> Iterator[str]:
    """One line for each run of items that share their fate and its reason."""
    from rulefold.adoption.planning.plan import STAY

    decisions = adoption.weighed.plan.decisions
    for file, items in groupby(adoption.instructions.items, key=lambda item: item.file):
        yield file
        for ((to, why), document), run in groupby(items, key=lambda item: (decisions[item.number], item.document)):
            spans = [item.lines for item in run]
            first, last = spans[0].start + 1, spans[-1].stop
            place = f"{first}-{last}" if last > first else str(first)
            fate = "stays" if to == STAY else f"-> {to}"
            subject = f"@{document} " if document else ""
            yield f"  {place:>9}  {subject}{fate}: {why}"
        yield ""


def _change_lines(changes: Sequence["Change"], dry_run: bool) -> list[str]:
    heading = f"{plural(len(changes), 'file')} {'would change' if dry_run else 'changed'}:"
    return [heading, *(f"  {change.verb} {change.path}" for change in changes)]


def _as_data(changes: Sequence["Change"]) -> list[dict[str, str]]:
    return [{"path": change.path, "action": change.verb} for change in changes]
