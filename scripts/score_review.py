"""Score `review` on changes. CHANGES is a file with one JSON object on each line, in one of three forms:

{"scenario": ID, "diff": TEXT}           the recall and precision against what that scenario expects
{"rule": ID, "file": PATH, "code": TEXT}  how often new code that breaks a rule triggers that rule
{"commit": ID, "diff": TEXT}             how many rules real changes trigger, and every violation in them

Completion rules are left aside. It reads rulefold.toml in the working folder, for its overrides.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from statistics import median

from msgspec.structs import replace

from rulefold.base.code.passages import ChangedFile, as_added
from rulefold.base.diagnostics import Report
from rulefold.base.settings import Settings, load_settings
from rulefold.model.build import Build
from rulefold.model.graph import RuleGraph
from rulefold.project.builds import compile_project
from rulefold.reports.scenarios import parse_scenarios, scenario_files
from rulefold.selection.library import Library
from rulefold.selection.review.findings import Review
from rulefold.selection.review.run import ChangeRequest, CodeChange, Reviewer


def review_of(reviewer: Reviewer, change: dict[str, str]) -> Review:
    if "code" in change:
        return reviewer.review(CodeChange([ChangedFile(path=change["file"], passages=[as_added(change["code"])])]))
    return reviewer.review(reviewer.read(ChangeRequest(diff=change["diff"].encode())))


def reviewed(build: Build, settings: Settings, file: Path) -> list[tuple[dict, Review]]:
    """Each change of a file, with its review."""
    reviewer = Reviewer.of(Library(build.catalog, build.files.get), settings)
    changes = [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
    return [(change, review_of(reviewer, change)) for change in changes]


def expected_and_found(build: Build, reviews: list[tuple[dict, Review]]) -> list[tuple[set[str], set[str]]]:
    report = Report()
    scenarios = {one.id: one for one in parse_scenarios(scenario_files(build.skills, Path()), build.catalog, report)}
    report.raise_errors()
    on_completion = {entry.ref for entry in build.catalog if entry.required_on_completion}
    pairs = []
    for change, review in reviews:
        expected = RuleGraph(build.catalog).select(scenarios[change["scenario"]].expected.rules).rules
        pairs.append((set(expected) - on_completion, {rule.ref for rule in review.rules} - on_completion))
    return pairs


def recall_and_precision(pairs: list[tuple[set[str], set[str]]]) -> tuple[float, float]:
    """Over the rules of all changes together."""
    right = sum(len(expected & found) for expected, found in pairs)
    return right / sum(len(expected) for expected, _ in pairs), right / max(sum(len(found) for _, found in pairs), 1)


def missed_breaches(reviews: list[tuple[dict, Review]]) -> list[str]:
    return [
        change["rule"]
        for change, review in reviews
        if change["rule"] not in {rule.ref.partition("/")[2] for rule in review.rules}
    ]


def score_scenarios(build: Build, reviews: list[tuple[dict, Review]], details: bool) -> None:
    pairs = expected_and_found(build, reviews)
    recall, precision = recall_and_precision(pairs)
    print(f"{len(pairs)} changes: recall {recall:.3f}, precision {precision:.3f}.")
    if details:
        for (change, _), (expected, found) in zip(reviews, pairs, strict=True):
            print(f"{change['scenario']}: missed {sorted(expected - found)}; not expected {sorted(found - expected)}")


def score_breaches(reviews: list[tuple[dict, Review]], details: bool) -> None:
    missed = missed_breaches(reviews)
    triggered = median(len(review.rules) for _, review in reviews)
    print(f"Found {len(reviews) - len(missed)} of {len(reviews)} broken rules, among a median of {triggered}.")
    if details:
        print(f"Missed: {', '.join(missed)}")


def score_commits(reviews: list[tuple[dict, Review]], details: bool) -> None:
    counts = [len(review.rules) for _, review in reviews]
    violations = [(change["commit"], violation) for change, review in reviews for violation in review.violations]
    print(f"{len(counts)} changes trigger a median of {median(counts)} rules, and at most {max(counts)}.")
    print(f"They have {len(violations)} violations.")
    if details:
        for ref, count in Counter(rule.ref for _, review in reviews for rule in review.rules).most_common():
            print(f"{count:4} {ref}")
        for commit, violation in violations:
            print(f"{commit} {violation.file}:{violation.line} {violation.ref}: {violation.found}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skills", type=Path, metavar="SKILLS")
    parser.add_argument("changes", type=Path, metavar="CHANGES", nargs="+")
    parser.add_argument("--details", action="store_true", help="also list each miss and each violation")
    arguments = parser.parse_args()

    settings = replace(load_settings(), skills=str(arguments.skills))
    build = compile_project(settings)
    for file in arguments.changes:
        reviews = reviewed(build, settings, file)
        first_change, _ = reviews[0]
        print(f"{file.name}:")
        if "scenario" in first_change:
            score_scenarios(build, reviews, arguments.details)
        elif "rule" in first_change:
            score_breaches(reviews, arguments.details)
        else:
            score_commits(reviews, arguments.details)


if __name__ == "__main__":
    main()
