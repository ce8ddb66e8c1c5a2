"""Score `suggest` on scenarios: the mean share of a task's expected rules that it finds.

usage: score_suggest.py SKILLS [--translations FILE]
SKILLS is a folder of skills, each with its routing-evals.json. FILE gives the same tasks in other languages, as
{"prompts": {LANGUAGE: {SCENARIO ID: TEXT}}}; measurements/suggest-translations.json has those of the example skills.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import mean
from unittest import mock

from rulefold.base.diagnostics import Report
from rulefold.base.settings import Settings
from rulefold.cli.output import table
from rulefold.project.builds import compile_project
from rulefold.reports.scenarios import Scenario, parse_scenarios, scenario_files
from rulefold.selection import glossary
from rulefold.selection.defaults import DEFAULT_LIMIT
from rulefold.selection.library import Library
from rulefold.selection.suggest import suggest

LIMITS = (DEFAULT_LIMIT, 20)


def load(skills: Path) -> tuple[Library, list[Scenario]]:
    """The rules of a folder of skills, and those of its scenarios that expect any."""
    build = compile_project(Settings(skills=str(skills)))
    report = Report()
    scenarios = parse_scenarios(scenario_files(build.skills, skills), build.catalog, report)
    report.raise_errors()
    return Library(build.catalog, build.files.get), [scenario for scenario in scenarios if scenario.expected.rules]


def translated(scenarios: Sequence[Scenario], file: Path) -> dict[str, list[Scenario]]:
    """The scenarios in each language of a file of translations. Their expected rules stay the same."""
    languages = json.loads(file.read_bytes())["prompts"]
    return {
        language: [replace(scenario, prompt=prompts[scenario.id]) for scenario in scenarios]
        for language, prompts in languages.items()
    }


def mean_recall(
    library: Library, scenarios: Sequence[Scenario], limit: int, *, with_files: bool, with_skills: bool
) -> float:
    """`with_files` passes each task's files, and `with_skills` the skills that it is expected to need."""
    recalls = []
    for scenario in scenarios:
        skills = scenario.expected.skills if with_skills else ()
        files = scenario.files if with_files else ()
        found = {suggestion.ref for suggestion in suggest(library, scenario.prompt, skills, files, limit)}
        expected = scenario.expected.rules
        recalls.append(len(found.intersection(expected)) / len(expected))
    return mean(recalls)


def without_glossary():
    """A context in which `suggest` knows no translations."""
    return mock.patch.object(glossary, "GROUPS", [])


def score_table(library: Library, scenarios: Sequence[Scenario]) -> str:
    header = ["skills named", "files"]
    for limit in LIMITS:
        header += [f"at {limit}", f"at {limit}, no glossary"]

    rows = []
    for with_skills, with_files in product([False, True], repeat=2):
        row = ["yes" if with_skills else "no", "yes" if with_files else "no"]
        for limit in LIMITS:
            as_shipped = mean_recall(library, scenarios, limit, with_files=with_files, with_skills=with_skills)
            with without_glossary():
                plain = mean_recall(library, scenarios, limit, with_files=with_files, with_skills=with_skills)
            row += [f"{as_shipped:.3f}", f"{plain:.3f}"]
        rows.append(row)
    return table(header, rows)


def best_possible(scenarios: Sequence[Scenario], limit: int) -> float:
    """The mean recall of a perfect ranking. It is below 1 when tasks expect more rules than the limit."""
    return mean(min(limit / len(scenario.expected.rules), 1) for scenario in scenarios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skills", type=Path)
    parser.add_argument("--translations", type=Path, metavar="FILE")
    arguments = parser.parse_args()

    library, scenarios = load(arguments.skills)
    if not scenarios:
        parser.error(f"no scenario in {arguments.skills} expects a rule")
    ceilings = ", ".join(f"{best_possible(scenarios, limit):.3f} at {limit}" for limit in LIMITS)
    print(f"{len(scenarios)} tasks, {len(library.catalog.rules)} rules. A perfect ranking would score {ceilings}.")

    wordings = {"as written": scenarios}
    if arguments.translations:
        wordings |= translated(scenarios, arguments.translations)
    for name, tasks in wordings.items():
        print(f"\nMean recall ({name})\n{score_table(library, tasks)}")


if __name__ == "__main__":
    main()
