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
from statistics import mean, median

from msgspec.structs import replace

from rulefold.base.code.passages import ChangedFile, as_added
from rulefold.base.diagnostics import Report
from rulefold.base.settings import load_settings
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


def score_scenarios(build: Build, skills: Path, reviews: list[tuple[dict, Review]], details: bool) -> None:
    report = Report()
    scenarios = {one.id: one for one in parse_scenarios(scenario_files(build.skills, skills), build.catalog, report)}
    report.raise_errors()
    on_completion = {entry.ref for entry in build.catalog if entry.required_on_completion}

    pairs = []
    for change, review in reviews:
        expected = set(RuleGraph(build.catalog).select(scenarios[change["scenario"]].expected.rules).rules)
        expected -= on_completion
        found = {rule.ref: rule for rule in review.rules if rule.ref not in on_completion}
        pairs.append((expected, set(found)))
        if details:
            print(f"{change['scenario']}: missed {sorted(expected - found.keys())}")
            for ref in sorted(found.keys() - expected):
                print(f"  not expected: {ref}: {found[ref].why}")

    right = sum(len(expected & found) for expected, found in pairs)
    recall = right / sum(len(expected) for expected, _ in pairs)
    precision = right / max(sum(len(found) for _, found in pairs), 1)
    print(f"{len(pairs)} changes. Over all their rules: recall {recall:.3f}, precision {precision:.3f}.")
    mean_recall = mean(len(expected & found) / len(expected) for expected, found in pairs if expected)
    mean_precision = mean([len(expected & found) / len(found) for expected, found in pairs if found] or [0])
    print(f"Mean of the changes: recall {mean_recall:.3f}, precision {mean_precision:.3f}.")


def score_breaches(reviews: list[tuple[dict, Review]], details: bool) -> None:
    missed = [
        change["rule"]
        for change, review in reviews
        if change["rule"] not in {rule.ref.partition("/")[2] for rule in review.rules}
    ]
    triggered = median(len(review.rules) for _, review in reviews)
    print(
        f"Found {len(reviews) - len(missed)} of {len(reviews)} broken rules, among a median of {triggered} triggered."
    )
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
    reviewer = Reviewer.of(Library(build.catalog, build.files.get), settings)
    for file in arguments.changes:
        changes = [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
        reviews = [(change, review_of(reviewer, change)) for change in changes]
        print(f"{file.name}:")
        if "scenario" in changes[0]:
            score_scenarios(build, arguments.skills, reviews, arguments.details)
        elif "rule" in changes[0]:
            score_breaches(reviews, arguments.details)
        else:
            score_commits(reviews, arguments.details)


if __name__ == "__main__":
    main()
