"""For each scenario, a right receipt must pass, and every receipt with one rule moved must fail."""

from pathlib import Path

from rulefold.base.diagnostics import Report
from rulefold.base.settings import Settings
from rulefold.model.graph import RuleGraph, Selection
from rulefold.project.builds import compile_project
from rulefold.reports.scenarios import parse_scenarios, scenario_files
from rulefold.selection.library import Library
from rulefold.selection.receipts import ReceiptFile, Verdict, draft
from rulefold.selection.verify import verify


def check_scenarios(skills):
    """Check the scenarios of a folder of skills, and return how many there are."""
    build = compile_project(Settings(skills=str(skills)))
    library = Library(build.catalog, build.files.get)
    scenarios = parse_scenarios(scenario_files(build.skills, Path("none")), build.catalog, Report())

    def passed(selection):
        """A receipt for this selection in which every verdict is PASS."""
        receipt = draft(library, selection, "not touched")
        for skill in receipt.skills.values():
            skill.verdicts.update(dict.fromkeys(skill.verdicts, Verdict("PASS", "a.ts:1")))
        return ReceiptFile(receipt, "receipt", "")

    for scenario in scenarios:
        selection = RuleGraph(build.catalog).select(scenario.expected.rules, scenario.expected.skills)
        right = passed(selection)
        assert verify(library, right) == verify(library, right, against=right) == ()
        entries = [build.catalog.rules[ref] for ref in selection.rules]
        for entry in entries:
            rest = tuple(ref for ref in selection.rules if ref != entry.ref)
            moved = passed(Selection(selection.skills, rest, causes={}, review={}))
            is_bound = entry.required_on_completion or any(entry.ref in other.requires_selected for other in entries)
            assert bool(verify(library, moved)) == is_bound
            assert verify(library, moved, against=right)
    return len(scenarios)
