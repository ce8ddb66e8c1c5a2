"""The limits that the measured figures must keep."""

from collections.abc import Iterable

from rulefold.base.diagnostics import Position, Report
from rulefold.base.settings import Measure
from rulefold.reports.measure.figures import Gate, Summary


def gates_for(summary: Summary, limits: Measure) -> list[Gate]:
    return [
        _at_most("median tokens", summary.median_tokens, limits.median_tokens),
        _at_most("largest tokens", summary.largest_tokens, limits.largest_tokens),
        _at_least("one-load saving", summary.one_load_saving, limits.one_load_saving),
        _at_least("all-phases saving", summary.all_phases_saving, limits.all_phases_saving),
    ]


def report_failed_gates(gates: Iterable[Gate], at: Position, report: Report) -> None:
    for gate in gates:
        if not gate.passed:
            message = f"{gate.name} is {gate.show(gate.value)}; the gate is {gate.bound} {gate.show(gate.limit)}"
            report.error("failed-gate", at, message)


def _at_most(name: str, value: float, limit: float) -> Gate:
    return Gate(name, value, "at most", limit, passed=value <= limit)


def _at_least(name: str, value: float, limit: float) -> Gate:
    return Gate(name, value, "at least", limit, passed=value >= limit)
