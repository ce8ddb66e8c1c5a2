import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import asdict, astuple, replace

from rulefold.base.diagnostics import Position, Report, failure
from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.cli.options import ALL_SETTINGS, with_settings
from rulefold.cli.output import finish, reporting, table
from rulefold.cli.paths import PATH

if TYPE_CHECKING:
    from rulefold.reports.measure.report import TokenReport


@click.command("measure")
@click.option("--scenarios", "named", multiple=True, type=PATH, metavar="FILE", help="Instead of the project's.")
@click.option("--to", "dir", metavar="DIR", help="Where the report goes. [default: measurements]")
@click.option("--median-tokens", type=click.IntRange(0), metavar="N", help="Gate: at most. [default: 10000]")
@click.option("--largest-tokens", type=click.IntRange(0), metavar="N", help="Gate: at most. [default: 12000]")
@click.option("--one-load-saving", type=float, metavar="PERCENT", help="Gate: at least. [default: 70]")
@click.option("--all-phases-saving", type=float, metavar="PERCENT", help="Gate: at least. [default: 60]")
@click.option("--precision", type=click.FloatRange(0, 1, min_open=True), help="For over-selection. [default: 0.8]")
@click.option("--against", metavar="REV", help="Print token changes since a git revision, as Markdown.")
@click.option("--receipts", type=PATH, metavar="DIR", help="Score the selections saved here.")
@click.option("--agent-command", metavar="COMMAND", help="First ask this agent; answers are kept in --receipts.")
@click.option("--arm", "arms", multiple=True, type=click.Choice(["none", "full", "progressive"]), help="[default: all]")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(
    settings: Settings,
    named: tuple[Path, ...],
    against: str | None,
    receipts: Path | None,
    agent_command: str | None,
    arms: tuple[str, ...],
    output: str,
    **flags: object,
) -> None:
    """Count the tokens that each scenario costs, write a report, and check the gates."""
    limits = replace(settings.measure, **{flag: value for flag, value in flags.items() if value is not None})
    settings = replace(settings, measure=limits)
    if against:
        _compare(settings, named, against, output)
    elif receipts or agent_command:
        with tempfile.TemporaryDirectory() as scratch:
            _score(settings, named, receipts or Path(scratch), agent_command, arms, output)
    else:
        _report(settings, named, output)


def _report(settings: Settings, named: tuple[Path, ...], output: str) -> None:
    import msgspec

    from rulefold.project.checks import current_build
    from rulefold.reports.measure.files import MARKDOWN_REPORT, write_report
    from rulefold.reports.measure.report import check_gates, measure

    report = Report()
    measured = measure(current_build(settings), settings, named, report)
    report.raise_errors()
    write_report(measured, Path(settings.measure.dir))
    page = Path(settings.measure.dir, MARKDOWN_REPORT).as_posix()
    check_gates(measured, Position(page), report)
    finish(
        output,
        report.diagnostics,
        f"{_overview(measured)}\nReport: {page}",
        **msgspec.to_builtins(measured, enc_hook=str),
    )


def _compare(settings: Settings, named: tuple[Path, ...], revision: str, output: str) -> None:
    from rulefold.compiler.compile import compile_skills
    from rulefold.files.git import tree_at
    from rulefold.files.outputs import as_last_built
    from rulefold.files.sources import group_skills
    from rulefold.project.builds import compile_project
    from rulefold.reports.measure.changes import changes_table, token_changes
    from rulefold.reports.measure.report import measure

    settings, skills = as_last_built(settings), Path(settings.skills)
    new, files = compile_project(settings), tree_at(revision, skills)
    old = (
        compile_skills(group_skills(files, skills.resolve().name, f"{revision}:{skills}"), settings) if files else None
    )
    # Today's scenarios may name rules that the old build lacks; those are left out of its figures.
    before = (old, measure(old, settings, named, Report())) if old else None
    changes = token_changes(before, (new, measure(new, settings, named, Report())))
    finish(output, text=changes_table(changes, revision), changes=changes)


def _score(
    settings: Settings, named: tuple[Path, ...], folder: Path, agent: str | None, arms: tuple[str, ...], output: str
) -> None:
    from rulefold.project.checks import current_build
    from rulefold.reports.evaluation.runner import run_agent
    from rulefold.reports.evaluation.scores import ARMS, score_folder
    from rulefold.reports.scenarios import parse_scenarios, scenario_files
    from rulefold.selection.library import Library

    build, report = current_build(settings), Report()
    scenarios = parse_scenarios(scenario_files(build.skills, Path(settings.measure.dir), named), build.catalog, report)
    report.raise_errors()
    if not scenarios:
        raise failure("no-scenarios", Position(settings.skills), "there are no scenarios to score against")
    for arm in (arms or ARMS) if agent else ():
        run_agent(agent or "", arm, scenarios, build.catalog, build.files, folder, report)
    scores = score_folder(folder, Library(build.catalog, build.files.get), scenarios, report)
    header = ("arm", "answered", "of", "recall", "precision", "exact match", "skill activation")
    finish(output, report.diagnostics, table(header, map(astuple, scores)), scores=scores)


def _overview(measured: "TokenReport") -> str:
    layers = table(("layer", "files", "bytes", "tokens"), (asdict(size).values() for size in measured.layers))
    if not (summary := measured.summary) or not measured.counted:
        return f"{layers}\n\nNo gate ran: there are no scenarios."
    gates = [
        (gate.name, gate.show(gate.value), f"{gate.bound} {gate.show(gate.limit)}", "pass" if gate.passed else "FAIL")
        for gate in measured.gates
    ]
    return (
        f"{layers}\n\n{table((plural(len(measured.tasks), 'scenario'), 'result', 'gate', ''), gates)}\n\n"
        f"One load saves {summary.one_load_saving:.1f}% against all handbooks ({summary.all_handbooks:,} tokens), "
        f"and {summary.one_load_saving_against_active:.1f}% against those active in each task.\n"
        f"With index and pack, the median task costs {measured.counted.index_and_pack.median:,.0f} tokens.\n"
        "Not measured: tool calls, reasoning."
    )
