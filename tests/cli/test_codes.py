"""`codes.toml` explains exactly the codes that the source can report."""

import ast
from collections import Counter
from importlib import import_module
from typing import get_args

import pytest
from helpers import REPOSITORY

from rulefold.cli.codes import codes_by_subject
from rulefold.compiler.hazards.warnings import HAZARD_CODES
from rulefold.files.outputs import OutputState
from rulefold.project.fetching.contents import _LEFT_OUT
from rulefold.project.registry.client import _CODE_BY_STATUS
from rulefold.reports.lint.levels import default_levels

SOURCES = REPOSITORY / "pipeline"
REPORT_METHODS = {"error", "warning", "note"}
# Each takes a code first. `check` declares a check of lint, and the last two make a finding of the audit.
REPORTING_CALLS = {*REPORT_METHODS, "failure", "Diagnostic", "check", "Loss", "finding"}
# Where a code cannot be read from the call: the module, the expression, and the codes that it can give. Those that
# give none pass on a code that is counted where it was first written, or the name of one of the user's rules.
COMPUTED_CODES = {
    ("rulefold.agents.sync.checks", "code"): HAZARD_CODES,
    ("rulefold.project.checks", "f'{difference.state}-output'"): [f"{state}-output" for state in get_args(OutputState)],
    ("rulefold.project.fetching.contents", "code"): [code for code, _reason in _LEFT_OUT.values()],
    ("rulefold.project.registry.client", "_CODE_BY_STATUS.get(status, 'refused')"): [
        *_CODE_BY_STATUS.values(),
        "refused",
    ],
    ("rulefold.base.diagnostics", "code"): [],
    ("rulefold.cli.commands.review", "one.ref"): [],
    ("rulefold.cli.commands.review", "rule.ref"): [],
    ("rulefold.reports.audit.judge", "kind"): [],
}


def other_names_for_reporting(tree):
    """Such as `tell`, after `tell = report.error if is_fatal else report.warning`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            value = node.value.body if isinstance(node.value, ast.IfExp) else node.value
            if isinstance(value, ast.Attribute) and value.attr in REPORT_METHODS:
                yield ast.unparse(node.targets[0])


def code_arguments(tree):
    """The expression that gives the code, in each call that reports a problem."""
    reporting = REPORTING_CALLS.union(other_names_for_reporting(tree))
    for call in ast.walk(tree):
        if not isinstance(call, ast.Call):
            continue
        name = ast.unparse(call.func).rpartition(".")[2]
        is_a_method_named_check = name == "check" and isinstance(call.func, ast.Attribute)
        # The hook's memory has a `note` too, which takes one argument.
        if name in reporting and not is_a_method_named_check and len(call.args) + len(call.keywords) > 1:
            yield call.args[0] if call.args else next(given.value for given in call.keywords if given.arg == "code")


def values_of(expression, tree, module):
    """The codes that an expression can give. Raises KeyError if that cannot be told, so that no code slips by."""
    if isinstance(expression, ast.Constant):
        return {expression.value}
    if isinstance(expression, ast.IfExp):
        return values_of(expression.body, tree, module) | values_of(expression.orelse, tree, module)
    if isinstance(expression, ast.Attribute) and expression.attr in ("code", "kind"):
        return set()  # that of a diagnostic, check or finding which was made elsewhere

    written = ast.unparse(expression)
    if (module, written) in COMPUTED_CODES:
        return set(COMPUTED_CODES[module, written])
    if written.isupper():
        return {getattr(import_module(module), written)}
    assigned = [
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == written
    ]
    if not assigned:
        raise KeyError(f"{module} reports `{written}`; say in COMPUTED_CODES which codes that can be")
    return {code for value in assigned for code in values_of(value, tree, module)}


def codes_in(source, module):
    tree = ast.parse(source)
    return {code for argument in code_arguments(tree) for code in values_of(argument, tree, module)}


@pytest.fixture(scope="module")
def reported():
    codes = set()
    for file in SOURCES.glob("rulefold/**/*.py"):
        module = ".".join(file.relative_to(SOURCES).with_suffix("").parts).removesuffix(".__init__")
        codes |= codes_in(file.read_bytes(), module)
    return codes


@pytest.fixture(scope="module")
def explained():
    return Counter(code for codes in codes_by_subject().values() for code in codes)


def test_every_code_that_can_be_reported_is_explained(reported, explained):
    assert sorted(reported - explained.keys()) == [], "add these to pipeline/rulefold/cli/codes.toml"


def test_every_explained_code_can_be_reported(reported, explained):
    assert sorted(explained.keys() - reported) == [], "take these out of pipeline/rulefold/cli/codes.toml"


def test_no_code_is_explained_twice(explained):
    assert [code for code, count in explained.items() if count > 1] == []


def test_lint_has_levels_only_for_codes_that_exist(reported):
    assert sorted(default_levels().keys() - reported) == []


@pytest.mark.parametrize(
    ("source", "codes"),
    [
        ("report.error('a', at, 'text')", {"a"}),
        ("Diagnostic(code='a', severity='note')", {"a"}),
        ("code = 'a' if x else 'b'\nraise failure(code, at, 'text')", {"a", "b"}),
        ("say = report.error if x else report.note\nsay('a', at, 'text')", {"a"}),
        ("report.warning(cause.code, at, 'text')", set()),
    ],
)
def test_the_search_finds_a_code_however_it_is_given(source, codes):
    assert codes_in(source, "new") == codes


def test_the_search_stops_at_a_code_that_it_cannot_work_out():
    with pytest.raises(KeyError, match="COMPUTED_CODES"):
        codes_in("report.error(f'{state}-file', at, 'text')", "new")
