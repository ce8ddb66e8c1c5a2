"""The token report and its gates. Token figures are sums of the manifest's counts."""

from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Literal

from msgspec import Struct

from rulefold.base.diagnostics import Position, Report, did_you_mean, failure
from rulefold.base.impact import Impact
from rulefold.base.settings import FILE_NAME, Measure, Settings
from rulefold.base.text import sha256
from rulefold.model.build import Build
from rulefold.model.catalog import Catalog
from rulefold.model.manifest import LayerSize, Manifest, layer_sizes
from rulefold.reports.measure.other_ways import Computed, Counted, other_ways
from rulefold.reports.measure.reads import ReadingModel, tokens_of
from rulefold.reports.scenarios import Scenario, parse_scenarios, scenario_files
from rulefold.selection.library import Library

NOT_MEASURED = (
    "tool calls and their overhead",
    "the model's reasoning and its answer",
    "the task's own prompt and code",
    "whether an agent selects the expected rules, or obeys them",
)


class Figures(Struct, frozen=True, rename="camel"):
    pass


class Phase(Figures, frozen=True):
    progressive: int
    full: int
    files: list[str]
    """Those read the progressive way."""


class Task(Figures, frozen=True):
    id: str
    skills: list[str]
    rules: int
    tokens: int
    """One load: the implementation phase, the progressive way."""
    saving_against_all: float
    saving_against_active: float
    all_phases_saving: float
    phases: dict[str, Phase]


class Summary(Figures, frozen=True):
    all_handbooks: int
    median_tokens: float
    largest_tokens: int
    one_load_saving: float
    one_load_saving_against_active: float
    all_phases_saving: float


class Gate(Figures, frozen=True):
    name: str
    value: float
    bound: Literal["at most", "at least"]
    limit: float
    passed: bool

    def show(self, number: float) -> str:
        return f"{number:.1f}%" if self.name.endswith("saving") else f"{number:,.1f}".removesuffix(".0")


class Pins(Figures, frozen=True):
    scenarios: dict[str, str]
    files: dict[str, str]


class TokenReport(Figures, frozen=True):
    format: int
    generator: str
    encoding: str
    expand: Impact
    layers: list[LayerSize]
    summary: Summary | None
    gates: list[Gate]
    counted: Counted | None
    computed: Computed | None
    tasks: list[Task]
    not_measured: tuple[str, ...]
    pins: Pins


def measure(build: Build, settings: Settings, named: Sequence[Path], report: Report) -> TokenReport:
    """`named` are scenario files to use instead of the project's."""
    manifest, catalog, limits = build.manifest, build.catalog, settings.measure
    files = scenario_files(build.skills, Path(limits.dir), named)
    scenarios = [scenario for scenario in parse_scenarios(files, catalog, report) if scenario.expected.skills]
    reader = ReadingModel(catalog, _audit_skill(catalog, limits), manifest.files)
    tasks = [_task(scenario, reader, manifest) for scenario in scenarios]
    summary = _summary(tasks, tokens_of(reader.all_handbooks(), manifest)) if tasks else None
    library = Library(catalog, build.files.get)
    counted, computed = other_ways(library, manifest, reader, scenarios, settings) if tasks else (None, None)
    return TokenReport(
        format=1,
        generator="rulefold",
        encoding=manifest.encoding,
        expand=manifest.expand,
        layers=layer_sizes(manifest, catalog),
        summary=summary,
        gates=_gates(summary, limits) if summary else [],
        counted=counted,
        computed=computed,
        tasks=tasks,
        not_measured=NOT_MEASURED,
        pins=Pins(
            {file.name: sha256(file.data) for file in files},
            {path: file.sha256 for path, file in manifest.files.items()},
        ),
    )


def check_gates(measured: TokenReport, at: Position, report: Report) -> None:
    for gate in measured.gates:
        if not gate.passed:
            message = f"{gate.name} is {gate.show(gate.value)}; the gate is {gate.bound} {gate.show(gate.limit)}"
            report.error("failed-gate", at, message)


def saving(tokens: float, baseline: float) -> float:
    """In percent, rounded down so that rounding never passes a gate."""
    return (baseline - tokens) * 10_000 // baseline / 100


def _audit_skill(catalog: Catalog, limits: Measure) -> str | None:
    if limits.audit_skill is None:
        return next((name for name in catalog.skills if name.rpartition("-")[2] == "audit"), None)
    if limits.audit_skill and limits.audit_skill not in catalog.skills:
        message = f"`audit_skill` names no skill with rules{did_you_mean(limits.audit_skill, catalog.skills)}"
        raise failure("unknown-skill", Position(FILE_NAME), message)
    return limits.audit_skill or None


def _task(scenario: Scenario, reader: ReadingModel, manifest: Manifest) -> Task:
    phases = {
        name: Phase(tokens_of(reads.progressive, manifest), tokens_of(reads.full, manifest), reads.progressive)
        for name, reads in reader.phases(scenario).items()
    }
    selection = reader.graph.select(scenario.expected.rules, scenario.expected.skills)
    load = phases["implementation"]
    return Task(
        id=scenario.id,
        skills=list(dict.fromkeys([*scenario.expected.skills, *selection.skills])),
        rules=len(selection.rules),
        tokens=load.progressive,
        saving_against_all=saving(load.progressive, tokens_of(reader.all_handbooks(selection.skills), manifest)),
        saving_against_active=saving(load.progressive, load.full),
        all_phases_saving=saving(sum(p.progressive for p in phases.values()), sum(p.full for p in phases.values())),
        phases=phases,
    )


def _summary(tasks: Sequence[Task], all_handbooks: int) -> Summary:
    return Summary(
        all_handbooks=all_handbooks,
        median_tokens=median(task.tokens for task in tasks),
        largest_tokens=max(task.tokens for task in tasks),
        one_load_saving=round(median(task.saving_against_all for task in tasks), 3),
        one_load_saving_against_active=round(median(task.saving_against_active for task in tasks), 3),
        all_phases_saving=round(median(task.all_phases_saving for task in tasks), 3),
    )


def _gates(summary: Summary, limits: Measure) -> list[Gate]:
    def at_most(name: str, value: float, limit: float) -> Gate:
        return Gate(name, value, "at most", limit, value <= limit)

    def at_least(name: str, value: float, limit: float) -> Gate:
        return Gate(name, value, "at least", limit, value >= limit)

    return [
        at_most("median tokens", summary.median_tokens, limits.median_tokens),
        at_most("largest tokens", summary.largest_tokens, limits.largest_tokens),
        at_least("one-load saving", summary.one_load_saving, limits.one_load_saving),
        at_least("all-phases saving", summary.all_phases_saving, limits.all_phases_saving),
    ]
