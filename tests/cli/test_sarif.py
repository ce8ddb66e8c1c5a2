"""SARIF, in which GitHub's code scanning requires three texts for every rule."""

import json

from helpers import commit

from rulefold.base.diagnostics import Diagnostic
from rulefold.cli.sarif import our_codes, sarif_log


def rules_in(log):
    """The short description, full description and help of each rule. Every result must have its rule."""
    [run] = json.loads(log)["runs"]
    keys = ("shortDescription", "fullDescription", "help")
    rules = {rule["id"]: [rule[key]["text"] for key in keys] for rule in run["tool"]["driver"]["rules"]}
    assert set(rules) == {result["ruleId"] for result in run["results"]}
    assert all(all(texts) for texts in rules.values())
    return rules


def test_the_first_sentence_of_a_cause_is_the_short_description():
    log = sarif_log([Diagnostic("io-error", "error", "a.md", 1, "Permission denied")], other_codes={})
    short, full, advice = rules_in(log)["io-error"]
    assert short == "The system refused to read or write a file."
    assert advice.startswith("Check that the file exists")
    assert full == f"{short}\nThe message gives the system's reason. {advice}"


def test_a_code_without_a_description_is_described_by_its_message():
    log = sarif_log([Diagnostic("brand-new", "note", "a.md", 1, "x" * 2000)], other_codes={})
    assert [len(text) for text in rules_in(log)["brand-new"]] == [1000, 1000, 2000]


def test_lint_scan_and_a_failure(project):
    project.rule("web/names")
    project.write(".cursor/rules/old.mdc", "---\nglobs: gone/**\n---\nDo it.\n")
    for command, status, code in [
        (["lint"], 0, "missing-condition"),
        (["scan"], 0, "dead-glob"),
        (["review", "--diff", "absent.diff"], 1, "io-error"),
    ]:
        short, _full, advice = rules_in(project.run(*command, "--format", "sarif", status=status).stdout)[code]
        assert (short, advice) == our_codes()[code][:2]


def test_review_describes_the_teams_rule(project):
    pattern = json.dumps([{"pattern": "BAD", "instead": "Write GOOD."}])
    project.rule("web/words", title="Use good words", appliesWhen="Naming things.", violatedBy=pattern)
    commit()
    project.write("a.ts", "BAD\n")
    assert rules_in(project.run("review", "--format", "sarif", status=1).stdout)["web/words"] == [
        "Use good words",
        "Use good words\nApplies when: Naming things.",
        "Write GOOD.\nRead the rule with `rulefold pack web/words --full`.",
    ]
