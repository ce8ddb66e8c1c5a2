"""Every lint check, each with its code and its default level.

To add one, write a function under `@check(code, level)` that yields its problems, and give it a row in docs/lint.md.
Settings, `--level` and `lintIgnore` then know the code.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from rulefold.base.diagnostics import Position, Report
from rulefold.base.settings import LintLevel, Settings
from rulefold.base.text import plural
from rulefold.compiler.hazards.warnings import hazard_warnings
from rulefold.compiler.parse.code_patterns import VIOLATED_BY
from rulefold.compiler.parse.example_code import example_code
from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.model.graph import RuleGraph
from rulefold.reports.audit.cues import Cues
from rulefold.reports.lint.prohibitions import bare_prohibition
from rulefold.reports.lint.retired import read_retired_values, uses_of_retired_values
from rulefold.reports.lint.similar import rules_with_similar_conditions
from rulefold.reports.lint.violation_examples import pattern_that_fires
from rulefold.reports.scenarios import Scenario


@dataclass(frozen=True)
class LintSubject:
    """What a check looks at."""

    build: Build
    scenarios: Sequence[Scenario]
    settings: Settings
    report: Report
    """For input that a check cannot read. Its own problems are yielded."""


class LintProblem(NamedTuple):
    """What a check found. Its code and level are those of the check."""

    at: Position
    message: str
    hint: str = ""


ProblemFinder = Callable[[LintSubject], Iterable[LintProblem]]


class LintCheck(NamedTuple):
    """One kind of problem, and the function that finds it."""

    code: str
    default_level: LintLevel
    find: ProblemFinder


CHECKS: list[LintCheck] = []
"""In the order of this file, which is also the order in which problems on one line are shown."""


def check(code: str, default_level: LintLevel) -> Callable[[ProblemFinder], ProblemFinder]:
    """Make a function one of the `CHECKS`."""

    def register(find: ProblemFinder) -> ProblemFinder:
        CHECKS.append(LintCheck(code, default_level, find))
        return find

    return register


@check("missing-condition", "warning")
def missing_conditions(subject: LintSubject) -> Iterator[LintProblem]:
    """Rules that an agent has to choose by their title. A rule that is required on completion needs no choosing."""
    for rule in subject.build.rules.values():
        if not rule.applies_when and not rule.required_on_completion:
            hint = "Say what an agent can see in a request or diff when this rule applies."
            yield LintProblem(rule.fields.at, "no `appliesWhen`, so the title serves", hint)


@check("long-condition", "warning")
def long_conditions(subject: LintSubject) -> Iterator[LintProblem]:
    """Conditions that make the index dear."""
    limit = subject.settings.lint.condition_chars
    for rule in subject.build.rules.values():
        if len(rule.applies_when) > limit:
            message = f"`appliesWhen` has {len(rule.applies_when)} characters, over {limit}; every task pays for it"
            yield LintProblem(rule.fields.position("appliesWhen"), message)


@check("similar-conditions", "warning")
def similar_conditions(subject: LintSubject) -> Iterator[LintProblem]:
    """Rules of one skill that an agent cannot tell apart."""
    hint = "Tell them apart, merge them, or let one require the other."
    for skill in subject.build.skills:
        chosen_by_condition = [rule for rule in skill.rules if not rule.required_on_completion]
        for earlier, rule in rules_with_similar_conditions(chosen_by_condition):
            message = f"`appliesWhen` is nearly that of `{earlier.id}`"
            yield LintProblem(rule.fields.position("appliesWhen"), message, hint)


@check("over-budget", "warning")
def pages_over_budget(subject: LintSubject) -> Iterator[LintProblem]:
    """Routers, indexes and contracts that cost more tokens than the settings allow."""
    settings = subject.settings
    for skill in subject.build.skills_with_rules:
        authors_text = subject.build.tokens(layout.in_skill(skill.name, layout.GUIDE)) if skill.guide else 0
        pages = [
            (layout.ROUTER, settings.lint.router_tokens + authors_text, skill.metadata.at),
            (layout.INDEX, settings.index_tokens, skill.metadata.at),
        ]
        for rule in skill.rules:
            pages.append((layout.rule_page(layout.CONTRACTS, rule.id), settings.lint.contract_tokens, rule.fields.at))
        for page, budget, source in pages:
            tokens = subject.build.tokens(layout.in_skill(skill.name, page))
            if tokens > budget:
                yield LintProblem(source, f"{page} costs {plural(tokens, 'token')}; its budget is {budget:,}")


@check("no-alternative", "warning")
def prohibitions_without_alternative(subject: LintSubject) -> Iterator[LintProblem]:
    """Rules that do nothing but forbid."""
    cues = Cues.with_words(subject.settings.audit.cues)
    hint = "An agent that is only told no will guess. Say what to do instead."
    for rule in subject.build.rules.values():
        prohibition = bare_prohibition(rule, cues, subject.settings.examples)
        if prohibition:
            yield LintProblem(prohibition.at, "this prohibition has no alternative", hint)


@check("unexpected-rule", "note")
def unexpected_rules(subject: LintSubject) -> Iterator[LintProblem]:
    """Rules that no scenario tries. A skill that no scenario mentions has simply not been given any yet."""
    stages = [stage for scenario in subject.scenarios for stage in (scenario.expected, scenario.after_drift) if stage]
    tried_skills = {name for stage in stages for name in stage.skills}
    named_rules = {ref for stage in stages for ref in stage.rules}
    expected = set(RuleGraph(subject.build.catalog).select(named_rules, tried_skills).rules)
    for ref, rule in subject.build.rules.items():
        if ref.skill in tried_skills and ref not in expected and not subject.build.catalog.rules[ref].disabled:
            yield LintProblem(rule.fields.at, "no scenario expects this rule")


@check("retired-value", "error")
def retired_values_in_use(subject: LintSubject) -> Iterator[LintProblem]:
    """Values that were found wrong once, and that a rule of any skill gives again."""
    retired = read_retired_values(subject.build.skills, subject.report)
    if not retired:
        return
    for rule in subject.build.rules.values():
        for used, at in uses_of_retired_values(rule, retired, subject.settings.examples):
            yield LintProblem(at, f"`{used.value}` was retired at {used.at.file}:{used.at.line}: {used.reason}")


@check("flags-correct-example", "warning")
def violations_in_correct_examples(subject: LintSubject) -> Iterator[LintProblem]:
    """Violation patterns that would report the very code that their rule recommends."""
    hint = "Narrow the pattern, or mend the example."
    for rule in subject.build.rules.values():
        for example in example_code(rule, subject.settings.examples) if rule.violated_by else ():
            with suppress(ImportError):  # the build has said which patterns need ast-grep
                if example.verdict == "good" and (pattern := pattern_that_fires(rule, example)):
                    yield LintProblem(
                        example.at, f"`{pattern.shown}` of `violatedBy` matches this Correct example", hint
                    )


@check("misses-incorrect-example", "warning")
def violation_patterns_that_miss(subject: LintSubject) -> Iterator[LintProblem]:
    """Rules whose violation patterns find nothing in the code that they warn of."""
    hint = "If the patterns are for another way to break the rule, list this check under `lintIgnore`."
    for rule in subject.build.rules.values():
        examples = example_code(rule, subject.settings.examples) if rule.violated_by else []
        incorrect = [example for example in examples if example.verdict == "bad"]
        with suppress(ImportError):
            if incorrect and not any(pattern_that_fires(rule, example) for example in incorrect):
                yield LintProblem(rule.fields.position(VIOLATED_BY), "`violatedBy` matches no Incorrect example", hint)


@check("untested-pattern", "warning")
def untested_violation_patterns(subject: LintSubject) -> Iterator[LintProblem]:
    """Violation patterns that can fail a change, yet say nothing of what to do, or have no tests."""
    for rule in subject.build.rules.values():
        for pattern in rule.violated_by:
            parts = {"instead": pattern.instead, "matches": pattern.matches, "passes": pattern.passes}
            if missing := [f"`{name}`" for name, value in parts.items() if not value]:
                yield LintProblem(rule.fields.position(VIOLATED_BY), f"`{pattern.shown}` has no {' or '.join(missing)}")


@check("inline-command", "warning")
def text_that_runs(subject: LintSubject) -> Iterator[LintProblem]:
    """Text that a client would run as a shell command."""
    return map(LintProblem._make, hazard_warnings(subject.build, "inline-command"))


@check("invisible-text", "warning")
def text_that_hides(subject: LintSubject) -> Iterator[LintProblem]:
    """Invisible characters, which could hide an instruction."""
    return map(LintProblem._make, hazard_warnings(subject.build, "invisible-text"))
