"""Loading contracts that cannot be kept, and guards that fail their own examples."""

from collections.abc import Sequence

from rulefold.base.diagnostics import Report
from rulefold.base.matching import guard_matches
from rulefold.base.settings import Settings
from rulefold.model.delivery import Guard
from rulefold.model.keys import ROUTE_PARTS
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill


def check_delivery(skills: Sequence[Skill], settings: Settings, report: Report) -> None:
    rules = {rule.ref: rule for skill in skills for rule in skill.rules}
    for rule in rules.values():
        if "lazy" in rule.delivery.load.values():
            _check_lazy(rule, settings, report)
        for target in rule.requires_selected:
            theirs = rules[target].delivery.load if target in rules else {}
            if cut := [agent for agent, load in theirs.items() if load == "never" != rule.delivery.load[agent]]:
                message = f"this rule requires `{target}`, which never reaches {', '.join(cut)}"
                report.error("contradiction", rule.fields.position("requiresSelected"), message)
        for guard in rule.guards:
            for example in (*guard.matches, *guard.passes):
                if (outcome := try_guard(guard, example)) != ("matches" if example in guard.matches else "passes"):
                    message = f"the guard `{guard.pattern}` fails its own example: `{example}` {outcome}"
                    report.error("failed-guard", rule.fields.position("guard"), message)
                elif example in guard.matches and example in guard.passes:
                    report.error("failed-guard", rule.fields.position("guard"), f"`{example}` is under both lists")


def try_guard(guard: Guard, example: str) -> str:
    try:
        return "matches" if guard_matches(guard.literal, guard.pattern, example) else "passes"
    except TimeoutError:
        return "takes too long"


def _check_lazy(rule: Rule, settings: Settings, report: Report) -> None:
    at = rule.fields.position(next((key for key in rule.fields.values if key.endswith("_lazy")), "load"))
    if not rule.delivery.paths and not rule.delivery.intent:
        report.error("contradiction", at, "a lazy rule needs `paths` or `intent`, or nothing would ever load it")
    if settings.sync.require_route and (missing := [part for part in ROUTE_PARTS if part not in rule.delivery.route]):
        report.error(
            "missing-route", at, f"`require_route` is set, and this lazy rule's `route` lacks {', '.join(missing)}"
        )
