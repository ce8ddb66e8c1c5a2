"""Work out the token report of a build. Its token figures are sums of the manifest's counts."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from rulefold.base.diagnostics import Position, Report, did_you_mean, failure
from rulefold.base.settings import FILE_NAME, Settings
from rulefold.base.text import sha256
from rulefold.model.build import Build
from rulefold.model.catalog import Catalog
from rulefold.model.manifest import layer_sizes
from rulefold.reports.measure.figures import Phase, Pins, Summary, Task, TokenReport
from rulefold.reports.measure.gates import gates_for
from rulefold.reports.measure.other_ways import compute_other_ways, count_other_ways
from rulefold.reports.measure.reads import ReadingModel
from rulefold.reports.scenarios import Scenario, parse_scenarios, scenario_files

_NOT_MEASURED = (
    "tool calls and their overhead",
    "the model's reasoning and its answer",
    "the task's own prompt and code",
    "whether an agent selects the expected rules, or obeys them",
)


def measure(build: Build, settings: Settings, scenario_paths: Sequence[Path], report: Report) -> TokenReport:
    """What a build costs in each scenario. Faults in the scenarios go into `report`.

    `scenario_paths` are files to use instead of the project's own.
    """
    files = scenario_files(build.skills, Path(settings.measure.dir), scenario_paths)
    scenarios = [scenario for scenario in parse_scenarios(files, build.catalog, report) if scenario.expected.skills]
    reader = reading_model(build, settings)
    tasks = [_task(scenario, reader) for scenario in scenarios]

    summary = counted = computed = None
    gates = []
    if tasks:
        summary = _summary(tasks, all_handbooks=reader.tokens(reader.all_handbooks()))
        gates = gates_for(summary, settings.measure)
        counted = count_other_ways(reader, scenarios, settings.tokenizer)
        computed = compute_other_ways(reader, scenarios, settings.measure)

    return TokenReport(
        format=1,
        generator="rulefold",
        encoding=build.manifest.encoding,
        expand=build.manifest.expand,
        layers=layer_sizes(build.manifest, build.catalog),
        summary=summary,
        gates=gates,
        counted=counted,
        computed=computed,
        tasks=tasks,
        not_measured=_NOT_MEASURED,
        pins=Pins(
            scenarios={file.name: sha256(file.data) for file in files},
            files={path: pin.sha256 for path, pin in build.manifest.files.items()},
        ),
    )


def reading_model(build: Build, settings: Settings) -> ReadingModel:
    """The agent whose reads the report counts. A figure that is shown beside the report's must come from it too."""
    return ReadingModel(build, _audit_skill(build.catalog, settings.measure.audit_skill))


def _audit_skill(catalog: Catalog, configured: str | None) -> str | None:
    """The skill that is loaded to check finished work. Without a setting, its name tells; an empty one means none."""
    if configured is None:
        return next((name for name in catalog.skills if name == "audit" or name.endswith("-audit")), None)
    if configured and configured not in catalog.skills:
        message = f"`audit_skill` names no skill with rules{did_you_mean(configured, catalog.skills)}"
        raise failure("unknown-skill", Position(FILE_NAME), message)
    return configured or None


def _task(scenario: Scenario, reader: ReadingModel) -> Task:
    phases = {
        name: Phase(reader.tokens(reads.progressive), reader.tokens(reads.full), files=reads.progressive)
        for name, reads in reader.phases(scenario).items()
    }
    selection = reader.selection(scenario)
    load = phases["implementation"]
    all_handbooks = reader.tokens(reader.all_handbooks(active=selection.skills))
    all_phases_progressive = sum(phase.progressive for phase in phases.values())
    all_phases_full = sum(phase.full for phase in phases.values())
    return Task(
        id=scenario.id,
        skills=list(dict.fromkeys([*scenario.expected.skills, *selection.skills])),
        rules=len(selection.rules),
        tokens=load.progressive,
        saving_against_all=_saving(load.progressive, all_handbooks),
        saving_against_active=_saving(load.progressive, load.full),
        all_phases_saving=_saving(all_phases_progressive, all_phases_full),
        phases=phases,
    )


def _saving(tokens: int, baseline: int) -> float:
    """In percent with two decimals, rounded down so that rounding never passes a gate."""
    hundredths_of_a_percent = (baseline - tokens) * 10_000 // baseline
    return hundredths_of_a_percent / 100


def _summary(tasks: Sequence[Task], all_handbooks: int) -> Summary:
    return Summary(
        all_handbooks=all_handbooks,
        median_tokens=median(task.tokens for task in tasks),
        largest_tokens=max(task.tokens for task in tasks),
        one_load_saving=round(median(task.saving_against_all for task in tasks), 3),
        one_load_saving_against_active=round(median(task.saving_against_active for task in tasks), 3),
        all_phases_saving=round(median(task.all_phases_saving for task in tasks), 3),
    )
