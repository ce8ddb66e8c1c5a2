"""Compile the table that the hook reads."""

import json
from collections.abc import Collection
from dataclasses import replace

from rulefold.agents.sync.plan import Plan
from rulefold.agents.sync.record import load_record
from rulefold.agents.topics.hook_triggers import topic_triggers
from rulefold.base.globs import compiled_all
from rulefold.base.impact import Impact
from rulefold.base.settings import Settings
from rulefold.compiler.code_checks import code_checks
from rulefold.compiler.parse.delivery import read_commands
from rulefold.files.ownership import OwnedFiles
from rulefold.files.project_files import ProjectFiles
from rulefold.files.writer import Target
from rulefold.model import hook_formats, layout
from rulefold.model.agents import AGENTS
from rulefold.model.build import Build
from rulefold.model.hook_table import (
    CommandTrigger,
    GuardTrigger,
    HookTable,
    IntentTrigger,
    Item,
    PathTrigger,
    RegistryAddress,
    RuleSet,
)
from rulefold.model.invocation import manual_for
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill
from rulefold.selection.review.ignored import ignored_globs

_SMALL_SKILL_TOKENS = 1_000  # at this size, the rules cost little more than an index and a choice
_NEVER_DENY = -1
# A registry and its clients may be of different releases, which agree on the default agents.
_LISTED_AGENTS = [name for name, agent in AGENTS.items() if agent.is_default or agent.hooks]


def plan_hook_table(plan: Plan, build: Build, project: ProjectFiles, settings: Settings) -> None:
    """Add the table to the plan."""
    homes: dict[str, dict[str, str]] = {}
    for (skill, agent), folder in sorted(plan.homes.items()):
        homes.setdefault(agent, {})[skill] = folder
    registry = settings.registry
    # The published rules take the place of the root's own, so the others are kept apart from those.
    unpublished = {skill.name for skill in build.skills if registry.url and (skill.upstream or skill.package)}
    apart = tuple(skill for skill in build.skills_with_rules if skill.name in unpublished)
    others = tuple(skill for skill in build.skills if skill.name not in unpublished)
    rest = replace(build, skills=others) if apart else build
    table: HookTable = {
        **rule_set_of(rest),  # type: ignore[typeddict-item]  # mypy fears that it holds another kind of `topics`
        "homes": homes,
        "denyAt": _deny_rank(settings),
        "receipt": settings.hooks.receipt if settings.hooks.stop_gate else "",
        "log": settings.hooks.log,
        "command": plan.choices.command,
        "registry": RegistryAddress(url=registry.url, workspace=registry.workspace, seconds=registry.timeout),
    }
    if apart:
        table["upstream"] = rule_set_of(replace(build, skills=apart))
    if registry.url or any(rule.when_code or rule.violated_by for rule in build.rules.values()):
        table["ignored"] = compiled_all(ignored_globs(settings, project.root))
    if finds_violations(build):
        table["hearsAfterEdits"] = True
    if settings.hooks.stop_gate and not settings.hooks.receipt:
        table["reviewsAtStop"] = True
    if settings.hooks.recall:
        table["recallTokens"] = settings.hooks.recall_tokens
    if native := _native_rules(plan, project):
        table["nativeRules"] = native
    if plan.topics:
        table["topics"] = topic_triggers(plan.topics, project)
    plan.files[hook_formats.FILE] = _as_stored(table, project)


def rule_set_of(build: Build) -> RuleSet:
    """The part of the table that follows from the rules alone."""
    items = {}
    for skill in build.skills_with_rules:
        manual = manual_for(skill)
        items[skill.name] = _index_item(skill, manual, build)
        items.update({rule.ref: _rule_item(rule, manual, build) for rule in skill.rules})
    rule_set = RuleSet(
        format=hook_formats.FORMAT,
        items=items,
        paths=_path_triggers(build),
        intents=[trigger for skill in build.skills for trigger in _intent_triggers(skill)],
        guards=[trigger for rule in build.rules.values() for trigger in _guard_triggers(rule)],
        always=[ref for ref, rule in build.rules.items() if rule.delivery.agents_with("always") and not rule.package],
    )
    if commands := _command_triggers(build):
        rule_set["commands"] = commands
    names = [skill.name for skill in build.skills_with_rules]
    if code := code_checks(build.catalog, names):
        rule_set["code"] = code
        rule_set["codes"] = {entry.code: entry.ref for name in names for entry in build.catalog.skills[name].rules}
        rule_set["digests"] = [build.catalog.skills[name].digest for name in names]
    return rule_set


def finds_violations(build: Build) -> bool:
    return any(rule.violated_by for rule in build.rules.values())


def comes_by_content(rule: Rule) -> bool:
    """Whether it is the text of an edit that brings the rule, and not the file alone.

    `violatedBy` does not say when a rule applies. But it is reason enough not to deny each first write in the files
    of a whole skill.
    """
    has_only_its_skills_paths = not rule.paths and not rule.delivery.agents_with("lazy", "always")
    is_guarded = bool(rule.violated_by) and rule.impact is Impact.CRITICAL and has_only_its_skills_paths
    return bool(rule.when_code) or is_guarded


def items_by_globs(build: Build, agents: Collection[str] = AGENTS) -> dict[tuple[str, ...], list[str]]:
    """What the hook delivers to any of these agents, for each distinct list of globs."""
    due: dict[tuple[str, ...], list[str]] = {}
    for skill in build.skills_with_rules:
        is_small = _is_small(skill, build)
        manual = manual_for(skill)
        for rule in skill.rules:
            if rule.delivery.paths and (rule.paths or not _spared_agents(rule, manual).issuperset(agents)):
                due.setdefault(rule.delivery.paths, []).extend(_due_for(rule, bool(rule.paths), is_small))
    return due


def _native_rules(plan: Plan, project: ProjectFiles) -> dict[str, list[str]]:
    """For each agent with hooks, the rules that it also has as native files."""
    rules: dict[str, dict[str, None]] = {}
    for place in plan.placements:
        if place.kind == "native":
            for agent in place.readers:
                if project.agents[agent].hooks:
                    rules.setdefault(agent, {})[place.subject] = None
    return {agent: list(refs) for agent, refs in rules.items()}


def _as_stored(table: HookTable, project: ProjectFiles) -> bytes:
    """The table's file, which changes as little as it can, since teammates may run another release.

    A table that means the same to the synced agents stays as it is, and one of format 1 keeps that format.
    """
    content = _encoded(table)
    present = Target(project.root).read(hook_formats.FILE)
    if not present or present == content:
        return content
    if OwnedFiles(load_record(project).files).standing(hook_formats.FILE, present) != "ours":
        return content
    stored = json.loads(present)  # it may have been formatted, and is then still ours
    if stored["format"] > hook_formats.FORMAT:
        return content

    agents = table["homes"].keys()
    if hook_formats.comparable(hook_formats.in_current_format(stored), agents) == hook_formats.comparable(
        table, agents
    ):
        return _encoded(stored)
    return _encoded(hook_formats.in_format_1(table)) if stored["format"] == 1 else content


def _encoded(table: object) -> bytes:
    return json.dumps(table, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def _deny_rank(settings: Settings) -> int:
    level = settings.hooks.deny_first_write
    if isinstance(level, Impact):
        return level.rank
    return Impact.CRITICAL.rank if level else _NEVER_DENY


def _item(page: str, build: Build) -> Item:
    pin = build.manifest.files[page]
    return Item(page=page, version=pin.sha256[:8], tokens=pin.tokens)


def _index_item(skill: Skill, manual: set[str], build: Build) -> Item:
    item = _item(layout.in_skill(skill.name, layout.INDEX), build)
    left_out = [
        agent
        for agent in _LISTED_AGENTS
        if agent in manual or all(rule.delivery.load[agent] == "never" for rule in skill.rules)
    ]
    if left_out:
        item["never"] = left_out
    if skill.package:
        item["package"] = skill.package
    return item


def _rule_item(rule: Rule, manual: set[str], build: Build) -> Item:
    """Empty lists are left out, since the hook parses the whole table for every event."""
    item = _item(build.catalog.rules[rule.ref].page(), build)
    if rule.requires_selected:
        item["requires"] = list(rule.requires_selected)
    for load in ("never", "always", "lazy"):
        if agents := [agent for agent in rule.delivery.agents_with(load) if agent in _LISTED_AGENTS]:
            item[load] = agents
    item["rank"] = rule.impact.rank
    if rule.package:
        item["package"] = rule.package
    if rule.exempt_packages:
        item["notIn"] = list(rule.exempt_packages)
    if rule.delivery.paths and comes_by_content(rule):
        item["byContent"] = True
    if spared := sorted(_spared_agents(rule, manual).intersection(_LISTED_AGENTS)):
        if rule.delivery.paths and not rule.paths:
            item["notByPaths"] = spared
        if rule.delivery.commands and not read_commands(rule.fields):
            item["notByCommands"] = spared
    return item


def _spared_agents(rule: Rule, manual: set[str]) -> set[str]:
    """Of the agents for which the rule's skill is manual-only, those to which the skill's triggers do not bring it."""
    return manual.difference(rule.delivery.agents_with("lazy", "always"))


def _path_triggers(build: Build) -> list[PathTrigger]:
    return [
        PathTrigger(patterns=compiled_all(globs), items=list(dict.fromkeys(keys)))
        for globs, keys in items_by_globs(build).items()
    ]


def _command_triggers(build: Build) -> list[CommandTrigger]:
    """One trigger for each distinct list of patterns."""
    due: dict[tuple[str, ...], list[str]] = {}
    for skill in build.skills_with_rules:
        is_small = _is_small(skill, build)
        manual = manual_for(skill)
        for rule in skill.rules:
            commands = rule.delivery.commands
            if not commands:
                continue
            has_its_own = bool(read_commands(rule.fields))
            if has_its_own or not _spared_agents(rule, manual).issuperset(AGENTS):
                due.setdefault(commands, []).extend(_due_for(rule, has_its_own, is_small))
    return [CommandTrigger(patterns=list(commands), items=list(dict.fromkeys(keys))) for commands, keys in due.items()]


def _is_small(skill: Skill, build: Build) -> bool:
    return sum(build.tokens(entry.page()) for entry in build.catalog.skills[skill.name].rules) <= _SMALL_SKILL_TOKENS


def _due_for(rule: Rule, is_its_own_trigger: bool, is_in_small_skill: bool) -> list[str]:
    """What to deliver when a rule's paths or commands match: the rule itself, its skill's index, or both."""
    if is_its_own_trigger or is_in_small_skill or rule.delivery.agents_with("lazy", "always"):
        return [rule.ref]
    # A skill's triggers say where to choose from its index, not that all its rules apply.
    if rule.impact is Impact.CRITICAL:
        return [rule.ref, rule.ref.skill]
    return [rule.ref.skill]


def _intent_triggers(skill: Skill) -> list[IntentTrigger]:
    rules_by_intent: dict[tuple[str, ...], list[str]] = {}
    for rule in skill.rules:
        if intent := rule.delivery.intent:
            rules = rules_by_intent.setdefault(intent, [])
            if intent != skill.delivery.intent:
                rules.append(rule.ref)
    return [
        IntentTrigger(phrases=list(intent), skill=skill.name, rules=rules) for intent, rules in rules_by_intent.items()
    ]


def _guard_triggers(rule: Rule) -> list[GuardTrigger]:
    return [
        GuardTrigger(
            rule=rule.ref,
            on=list(guard.tools) or ["prompt"],
            literal=guard.literal,
            pattern=guard.pattern,
            action=guard.action,
            message=guard.message,
        )
        for guard in rule.guards
    ]
