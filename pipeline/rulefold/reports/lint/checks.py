"""The checks that the build does not make."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rulefold.base.diagnostics import Report
from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.base.words import terms
from rulefold.markdown.examples import verdicts
from rulefold.model import layout
from rulefold.model.build import Build
from rulefold.model.document import Role
from rulefold.model.fields import Fields
from rulefold.model.graph import RuleGraph
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill
from rulefold.reports.audit.clauses import Reading
from rulefold.reports.audit.cues import Cues
from rulefold.reports.audit.statements import read_statements
from rulefold.reports.lint.retired import check_retired
from rulefold.reports.scenarios import Scenario

_SIMILAR = 0.85
_NEIGHBOURS = 200
_PROHIBITION = re.compile(r"(?:you )?(?:never|do not|don't|avoid|must not|no )|.*(?:지 않(?:습니다|는다)|지 마|금지)")


def lint(build: Build, scenarios: Sequence[Scenario], settings: Settings) -> Report:
    report = Report()
    cues = Cues(settings.audit.cues)
    for skill in filter(lambda skill: skill.rules, build.skills):
        _check_conditions(skill, settings, report)
        _check_budgets(skill, build, settings, report)
        for rule in skill.rules:
            _check_alternative(rule, cues, settings, report)
    _check_expected(build, scenarios, report)
    check_retired(build.skills, settings.examples, report)

    rules = (rule for skill in build.skills for rule in skill.rules)
    ignored = {(rule.fields.at.file, code) for rule in rules for code in rule.fields.texts("lintIgnore")}
    kept = Report()
    kept.extend(found for found in (*build.diagnostics, *report.diagnostics) if (found.file, found.code) not in ignored)
    return kept


def _check_conditions(skill: Skill, settings: Settings, report: Report) -> None:
    limit = settings.lint.condition_chars
    for rule in skill.rules:
        if not rule.applies_when and not rule.required_on_completion:
            hint = "Say what an agent can see in a request or diff when this rule applies."
            report.warning("missing-condition", rule.fields.at, "no `appliesWhen`, so the title serves", hint)
        elif len(rule.applies_when) > limit:
            message = f"`appliesWhen` has {len(rule.applies_when)} characters, over {limit}; every task pays for it"
            report.warning("long-condition", rule.fields.position("appliesWhen"), message)
    for first, second in _similar_pairs([rule for rule in skill.rules if not rule.required_on_completion]):
        hint = "Tell them apart, merge them, or let one require the other."
        message = f"`appliesWhen` is nearly that of `{first.id}`"
        report.warning("similar-conditions", second.fields.position("appliesWhen"), message, hint)


def _similar_pairs(rules: Sequence[Rule]) -> Iterator[tuple[Rule, Rule]]:
    """Each rule with the first earlier one that is like it, found through its rarest terms."""
    holders: dict[str, list[tuple[Rule, set[str]]]] = defaultdict(list)
    for rule in rules:
        own = set(terms(rule.applies_when))
        rarest = sorted(own, key=lambda term: (len(holders[term]), term))[: int(len(own) * (1 - _SIMILAR)) + 1]
        for other, theirs in (holder for term in rarest for holder in holders[term][:_NEIGHBOURS]):
            is_tied = other.ref in rule.requires_selected or rule.ref in other.requires_selected
            if len(own & theirs) >= _SIMILAR * len(own | theirs) and not is_tied:
                yield other, rule
                break
        for term in own:
            holders[term].append((rule, own))


def _check_alternative(rule: Rule, cues: Cues, settings: Settings, report: Report) -> None:
    """Only a rule that does nothing but forbid. Any other sentence might be the way out."""
    shown = set(verdicts(rule.body, rule.roles, settings.examples))
    if (
        "good" in shown
        or {Role.SHORT_CODE, Role.LONG_CODE} & {*rule.roles}
        or (Role.EXAMPLE in rule.roles and "bad" not in shown)
    ):
        return
    statements = read_statements(Fields(rule.fields.at), rule.body, settings.examples)
    readings = [Reading(statement, cues) for statement in statements if statement.kind == "sentence"]
    bans = [reading for reading in readings if _PROHIBITION.match(reading.text) and reading.cues("negation")]
    if bans and not any(_offers_a_way(reading, reading in bans) for reading in readings):
        hint = "An agent that is only told no will guess. Say what to do instead."
        report.warning("no-alternative", bans[0].statement.at, "this prohibition has no alternative", hint)


def _offers_a_way(reading: Reading, is_ban: bool) -> bool:
    if reading.cues("alternative") or reading.cues("exception"):
        return True
    if is_ban:
        return bool(
            re.search(r"(?:[;:—]| -) *(?!it |they |this |that |never|do not|don't)\w|, use |[고되] ", reading.text)
        )
    return not re.match(r"(?:it|they|this|that|these|doing so|because|impact|why)\b", reading.text)


def _check_budgets(skill: Skill, build: Build, settings: Settings, report: Report) -> None:
    pages = [
        (layout.ROUTER, settings.lint.router_tokens, skill.metadata.at),
        (layout.INDEX, settings.index_tokens, skill.metadata.at),
        *((layout.rule_page(layout.CONTRACTS, r.id), settings.lint.contract_tokens, r.fields.at) for r in skill.rules),
    ]
    for page, budget, at in pages:
        if (tokens := build.manifest.files[f"{skill.name}/{page}"].tokens) > budget:
            report.warning("over-budget", at, f"{page} costs {plural(tokens, 'token')}; its budget is {budget:,}")


def _check_expected(build: Build, scenarios: Sequence[Scenario], report: Report) -> None:
    """A skill that no scenario mentions has simply not been given any yet."""
    stages = [stage for scenario in scenarios for stage in (scenario.expected, scenario.after_drift) if stage]
    tried = {name for stage in stages for name in stage.skills}
    expected = set(RuleGraph(build.catalog).select((ref for stage in stages for ref in stage.rules), tried).rules)
    for skill in build.skills:
        for rule in skill.rules:
            if skill.name in tried and rule.ref not in expected:
                report.note("unexpected-rule", rule.fields.at, "no scenario expects this rule")
