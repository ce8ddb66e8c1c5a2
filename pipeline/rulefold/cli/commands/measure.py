from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import asdict, replace

from rulefold.cli.common import ALL_SETTINGS, finish, reporting, table, with_settings
from rulefold.diagnostics import Position, Report
from rulefold.settings import Settings
from rulefold.text import plural

if TYPE_CHECKING:
    from rulefold.measure.report import TokenReport

scenarios_option = click.option(
    "--scenarios",
    "named",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Use this scenario file instead of the project's. Repeatable.",
)


@click.command("measure")
@scenarios_option
@click.option("--to", "dir", metavar="DIR", help="Where the report goes. [default: measurements]")
@click.option("--median-tokens", type=click.IntRange(0), metavar="N", help="Gate: at most. [default: 10000]")
@click.option("--largest-tokens", type=click.IntRange(0), metavar="N", help="Gate: at most. [default: 12000]")
@click.option("--one-load-saving", type=float, metavar="PERCENT", help="Gate: at least. [default: 70]")
@click.option("--all-phases-saving", type=float, metavar="PERCENT", help="Gate: at least. [default: 60]")
@reporting()
@with_settings(*ALL_SETTINGS)
def command(settings: Settings, named: tuple[Path, ...], output: str, **flags: object) -> None:
    """Count the tokens that each scenario costs, write a report, and check the gates."""
    import msgspec

    from rulefold.builds import current_build
    from rulefold.measure.files import MARKDOWN_REPORT, write_report
    from rulefold.measure.report import check_gates, measure
    from rulefold.scenarios import parse_scenarios, scenario_files

    limits = replace(settings.measure, **{flag: value for flag, value in flags.items() if value is not None})
    build = current_build(settings)
    report = Report()
    files = scenario_files(build.skills, Path(settings.measure.dir), named)
    scenarios = parse_scenarios(files, build.catalog, report)
    report.raise_errors()

    measured = measure(build.manifest, build.catalog, scenarios, files, limits)
    write_report(measured, Path(limits.dir))
    page = Path(limits.dir, MARKDOWN_REPORT).as_posix()
    check_gates(measured, Position(page), report)
    finish(output, report.diagnostics, f"{_overview(measured)}\nReport: {page}", **msgspec.to_builtins(measured))


def _overview(measured: "TokenReport") -> str:
    layers = table(("layer", "files", "bytes", "tokens"), (asdict(size).values() for size in measured.layers))
    if not (summary := measured.summary):
        return f"{layers}\n\nNo gate ran: there are no scenarios."
    gates = [
        (gate.name, gate.show(gate.value), f"{gate.bound} {gate.show(gate.limit)}", "pass" if gate.passed else "FAIL")
        for gate in measured.gates
    ]
    return (
        f"{layers}\n\n{table((plural(len(measured.tasks), 'scenario'), 'result', 'gate', ''), gates)}\n\n"
        f"One load saves {summary.one_load_saving:.1f}% against all handbooks ({summary.all_handbooks:,} tokens), "
        f"and {summary.one_load_saving_against_active:.1f}% against those active in each task.\n"
        "Not measured: tool calls, reasoning."
    )
