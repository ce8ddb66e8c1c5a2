"""A scan, told in order: find the agents, price what they load, look for faults, and try adopt's own plan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from rulefold.adoption.adopt.own_plan import own_plan
from rulefold.adoption.adopt.record import load_runs
from rulefold.adoption.adopt.weighing import WeighedPlan
from rulefold.adoption.planning.instructions import read_instructions
from rulefold.adoption.replay.costs import Meter
from rulefold.adoption.replay.tasks import TaskHistory
from rulefold.adoption.scan.faults import flag_faults
from rulefold.agents.loading import agents_in_use
from rulefold.base.diagnostics import Diagnostic, Report
from rulefold.files.project_files import ProjectFiles


@dataclass(frozen=True)
class Scan:
    agents: tuple[str, ...]
    history: TaskHistory
    weighed: WeighedPlan
    """What `adopt` would do, with the costs before and after."""
    diagnostics: tuple[Diagnostic, ...]


def scan_project(root: Path, agents: Sequence[str], count_tokens: Callable[[str], int]) -> Scan:
    """Without `agents`, those that the project shows signs of."""
    report = Report()
    project = ProjectFiles.open(root)
    agents = tuple(dict.fromkeys(agents)) or agents_in_use(project)
    meter = Meter(TaskHistory.of(project), count_tokens)
    flag_faults(project, agents, report)
    runs = []
    with report.collecting():
        runs = load_runs(project)
    weighed = own_plan(read_instructions(project, agents, report), meter, runs)

    # A faulty file would stop another command. Here it is one more finding.
    findings = [
        replace(found, severity="warning") if found.severity == "error" else found for found in report.diagnostics
    ]
    return Scan(agents, meter.history, weighed, tuple(dict.fromkeys(findings)))
