"""A scan, told in order: find the agents, price what they load, look for faults, and try adopt's own plan."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from rulefold.adoption.adopt.own_plan import own_plan
from rulefold.adoption.adopt.record import load_runs
from rulefold.adoption.adopt.weighing import WeighedPlan
from rulefold.adoption.planning.instructions import read_instructions
from rulefold.adoption.replay.costs import AgentCost, Meter
from rulefold.adoption.replay.tasks import TaskHistory
from rulefold.adoption.scan.faults import flag_faults
from rulefold.agents.loading import agents_in_use, personal_loads
from rulefold.base.diagnostics import Diagnostic, Report
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agents import AGENTS


@dataclass(frozen=True)
class Scan:
    agents: tuple[str, ...]
    history: TaskHistory
    weighed: WeighedPlan
    """What `adopt` would do, with the costs before and after."""
    diagnostics: tuple[Diagnostic, ...]


def scan_project(root: Path, agents: Sequence[str], with_personal: bool = False) -> Scan:
    """Without `agents`, those that the project shows signs of. `with_personal` counts the user's own files too."""
    report = Report()
    project = ProjectFiles.open(root)
    agents = tuple(dict.fromkeys(agents)) or agents_in_use(project)
    meter = Meter(TaskHistory.of(project))
    flag_faults(project, agents, report)
    runs = []
    with report.collecting():
        runs = load_runs(project)
    weighed = own_plan(read_instructions(project, agents, report), meter, runs)
    if with_personal:
        weighed = _with_personal_rules(weighed, agents, meter, project)

    # A faulty file would stop another command. Here it is one more finding.
    findings = [
        replace(found, severity="warning") if found.severity == "error" else found for found in report.diagnostics
    ]
    return Scan(agents, meter.history, weighed, tuple(dict.fromkeys(findings)))


def _with_personal_rules(
    weighed: WeighedPlan, agents: Sequence[str], meter: Meter, project: ProjectFiles
) -> WeighedPlan:
    """They have no say in the plan, which is for the whole team, and cost the same after it."""
    before, after = dict(weighed.before), dict(weighed.after)
    for name in agents:
        total = meter.cost(AGENTS[name], project, besides=personal_loads(AGENTS[name]))
        personal_files = [file for file in total.files if file not in before[name].files]
        task_median = after[name].task_median + total.task_median - before[name].task_median
        after[name] = AgentCost([*personal_files, *after[name].files], task_median, after[name].cut)
        before[name] = total
    return dataclasses.replace(weighed, before=before, after=after)
