import re

import pytest
from helpers import REPOSITORY

from rulefold.base.diagnostics import Diagnostic
from rulefold.reports.lint.checks import CHECKS, LintProblem, check
from rulefold.reports.lint.levels import at_levels, default_levels, levels_with


@pytest.fixture
def shouting_check():
    @check("shouting", "note")
    def shouting(subject):
        for rule in subject.build.rules.values():
            if rule.title.isupper():
                yield LintProblem(rule.fields.at, "the title is in capitals")

    yield
    CHECKS.pop()


@pytest.mark.usefixtures("shouting_check")
def test_one_function_makes_a_whole_check(project):
    project.rule("web/a", title="STOP", appliesWhen="Parsing.")
    [found] = project.json("lint")["diagnostics"]
    assert (found["code"], found["severity"]) == ("shouting", "note")
    assert project.codes("lint", "--level", "shouting=error", status=1) == ["shouting"]
    project.rule("web/a", title="STOP", appliesWhen="Parsing.", lintIgnore="shouting")
    assert project.codes("lint") == []


@pytest.mark.parametrize("code", ["misplaced-frontmatter", "fenced-file", "merge-conflict", "odd-character"])
def test_a_warning_of_the_build_can_be_given_a_level(project, code):
    project.rule("web/a", appliesWhen="Parsing.")
    project.run("lint", "--level", f"{code}=off")
    warning = Diagnostic(code, "warning", "a.md", 1, "Something is odd.")
    assert at_levels([warning], levels_with({}, strict=False)) == [warning]
    assert at_levels([warning], levels_with({}, strict=True))[0].severity == "error"
    assert at_levels([warning], levels_with({code: "off"}, strict=True)) == []


def test_the_manual_gives_every_code_with_its_default():
    rows = re.findall(r"(?m)^\| `([a-z-]+)` \| (\w+) \|", (REPOSITORY / "docs/lint.md").read_text("utf-8"))
    assert dict(rows) == default_levels()
