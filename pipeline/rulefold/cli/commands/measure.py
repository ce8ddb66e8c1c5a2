"""`rulefold measure`: report what the scenarios cost, compare with a revision, or score an agent's selections."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec
from msgspec.structs import astuple, replace

from rulefold.base.formats import as_plain_text
from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.options import ALL_SETTINGS, with_settings
from rulefold.cli.output import finish, reporting, table
from rulefold.cli.paths import PATH, PATH_AS_TEXT, workplace

if TYPE_CHECKING:
    from rulefold.reports.evaluation.answers import Arm
    from rulefold.reports.measure.figures import TokenReport


@click.command("measure")
@click.option(
    "--scenarios",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Use the scenarios in this file instead of the project's. Repeatable.",
)
@click.option("--to", "dir", type=PATH_AS_TEXT, metavar="DIR", help="Where the report goes. [default: measurements]")
@click.option(
    "--median-tokens", type=click.IntRange(0), metavar="N", help="Fail if the median task reads more. [default: 10000]"
)
@click.option(
    "--largest-tokens",
    type=click.IntRange(0),
    metavar="N",
    help="Fail if the largest task reads more. [default: 12000]",
)
@click.option(
    "--one-load-saving",
    type=float,
    metavar="PERCENT",
    help="Fail if the median task saves less, against reading all handbooks. [default: 70]",
)
@click.option(
    "--all-phases-saving",
    type=float,
    metavar="PERCENT",
    help="Fail if it saves less over all its phases, against its own skills' handbooks. [default: 60]",
)
@click.option(
    "--precision",
    type=click.FloatRange(0, 1, min_open=True),
    help="The share of selected rules that is assumed to be needed. [default: 0.8]",
)
@click.option("--against", metavar="REV", help="Print token changes since a git revision, as Markdown.")
@click.option("--receipts", type=PATH, metavar="DIR", help="Score the selections saved here.")
@click.option("--agent-command", metavar="COMMAND", help="First ask this agent; answers are kept in --receipts.")
@click.option(
    "--arm",
    "arms",
    multiple=True,
    type=click.Choice(["none", "full", "progressive"]),
    help="Give the agent no rules, the handbooks, or the layers. [default: all]",
)
@reporting()
@with_settings(*ALL_SETTINGS)
def command(
    settings: Settings,
    scenarios: tuple[Path, ...],
    against: str | None,
    receipts: Path | None,
    agent_command: str | None,
    arms: tuple["Arm", ...],
    output: str,
    **setting_flags: object,
) -> None:
    """Count the tokens that each scenario costs, write a report, and check the gates."""
    # Each of the remaining flags takes the place of the key of its name under [measure].
    given = {key: value for key, value in setting_flags.items() if value is not None}
    settings = replace(settings, measure=replace(settings.measure, **given))
    if against:
        _compare(settings, scenarios, against, output)
    elif receipts or agent_command:
        _score(settings, scenarios, receipts, agent_command, arms, output)
    else:
        _report(settings, scenarios, output)


def _report(settings: Settings, scenarios: Sequence[Path], output: str) -> None:
    from rulefold.reports.measure.run import measure_project

    measured = measure_project(settings, workplace(), scenarios)
    text = f"{_overview(measured.figures)}\nReport: {measured.page}"
    finish(output, measured.diagnostics, text, **msgspec.to_builtins(measured.figures, enc_hook=as_plain_text))


def _compare(settings: Settings, scenarios: Sequence[Path], revision: str, output: str) -> None:
    from rulefold.reports.measure.changes import changes_since, changes_table

    changes = changes_since(revision, settings, scenarios)
    finish(output, text=changes_table(changes, revision), changes=changes)


def _score(
    settings: Settings,
    scenarios: Sequence[Path],
    receipts: Path | None,
    agent_command: str | None,
    arms: Sequence["Arm"],
    output: str,
) -> None:
    from rulefold.agents.command import AgentCommand
    from rulefold.reports.evaluation.run import evaluate_selections

    agent = AgentCommand(agent_command, workplace().working_folder) if agent_command else None
    evaluation = evaluate_selections(settings, workplace(), scenarios, receipts, agent, arms)
    header = ("arm", "answered", "of", "recall", "precision", "exact match", "skill activation")
    rows = [astuple(score) for score in evaluation.scores]
    finish(output, evaluation.diagnostics, table(header, rows), scores=evaluation.scores)


def _overview(figures: "TokenReport") -> str:
    """The report's headline figures, for the terminal."""
    layer_rows = [(size.layer, size.files, size.bytes, size.tokens) for size in figures.layers]
    layers = table(("layer", "files", "bytes", "tokens"), layer_rows)
    summary, counted = figures.summary, figures.counted
    if not summary or not counted:
        return f"{layers}\n\nNo gate ran: there are no scenarios."
    return (
        f"{layers}\n\n{_gates_table(figures)}\n\n"
        f"One load saves {summary.one_load_saving:.1f}% against all handbooks ({summary.all_handbooks:,} tokens), "
        f"and {summary.one_load_saving_against_active:.1f}% against those active in each task.\n"
        f"With index and pack, the median task costs {counted.index_and_pack.median:,.0f} tokens, "
        f"and {counted.names_first.median:,.0f} with names first.\n"
        "Not measured: tool calls, reasoning."
    )


def _gates_table(figures: "TokenReport") -> str:
    rows = []
    for gate in figures.gates:
        verdict = "pass" if gate.passed else "FAIL"
        rows.append((gate.name, gate.show(gate.value), f"{gate.bound} {gate.show(gate.limit)}", verdict))
    return table((plural(len(figures.tasks), "scenario"), "result", "gate", ""), rows)
