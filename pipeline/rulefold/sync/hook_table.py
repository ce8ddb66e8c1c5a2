"""The table that the hook reads: every trigger, ready to match, so that it needs no parser or graph."""

import json
from typing import Any

from rulefold import layout
from rulefold.compiler import Build
from rulefold.globs import compiled
from rulefold.hooks.table import FORMAT, TABLE
from rulefold.impact import Impact
from rulefold.model import Skill
from rulefold.settings import Settings
from rulefold.sync.plan import Planner

_SMALL_SKILL_TOKENS = 1_000  # at this size, the rules cost little more than an index and a choice


def add_hook_table(planner: Planner, settings: Settings) -> None:
    homes: dict[str, dict[str, str]] = {}
    for (skill, agent), folder in sorted(planner.homes.items()):
        homes.setdefault(agent, {})[skill] = folder
    options = {
        "homes": homes,
        "denyAt": _deny_rank(settings),
        "receipt": settings.hooks.receipt if settings.hooks.stop_gate else "",
        "log": settings.hooks.log,
        "command": planner.plan.choices.command,
        "registry": {
            "url": settings.registry.url,
            "workspace": settings.registry.workspace,
            "seconds": settings.registry.timeout,
        },
    }
    table = rule_table(planner.build) | options
    planner.plan.files[TABLE] = json.dumps(table, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def _deny_rank(settings: Settings) -> int:
    level = settings.hooks.deny_first_write
    return level.rank if isinstance(level, Impact) else Impact.CRITICAL.rank if level else -1


def rule_table(build: Build) -> dict[str, Any]:
    """Items are rules, by ref, and indexes, by their skill's name."""
    table: dict[str, Any] = {"format": FORMAT, "items": {}, "paths": [], "intents": [], "guards": [], "always": []}
    by_globs: dict[tuple[str, ...], list[str]] = {}
    for skill in filter(lambda skill: skill.rules, build.skills):
        _add_skill(table, skill, build, by_globs)
    table["paths"] = [[[one for glob in globs for one in compiled(glob)], keys] for globs, keys in by_globs.items()]
    return table


def _add_skill(table: dict[str, Any], skill: Skill, build: Build, by_globs: dict[tuple[str, ...], list[str]]) -> None:
    def item(page: str, **more: object) -> dict[str, object]:
        pin = build.manifest.files[page]
        return {"page": page, "version": pin.sha256[:8], "tokens": pin.tokens} | {k: v for k, v in more.items() if v}

    entries = build.catalog.skills[skill.name].rules
    unseen = [agent for agent in skill.delivery.load if all(r.delivery.load[agent] == "never" for r in skill.rules)]
    table["items"][skill.name] = item(f"{skill.name}/{layout.INDEX}", never=unseen)
    is_small = sum(build.manifest.files[entry.page()].tokens for entry in entries) <= _SMALL_SKILL_TOKENS
    for rule, entry in zip(skill.rules, entries, strict=True):
        agents = {
            load: [name for name, its in rule.delivery.load.items() if its == load]
            for load in ("never", "always", "lazy")
        }
        table["items"][entry.ref] = item(entry.page(), requires=entry.requires_selected, **agents) | {
            "rank": entry.impact.rank
        }
        table["always"] += [entry.ref] * bool(agents["always"])
        # A skill's paths say where to choose from its index, not that all its rules apply.
        if rule.paths or (rule.delivery.paths and (is_small or agents["lazy"] or agents["always"])):
            by_globs.setdefault(rule.delivery.paths, []).append(entry.ref)
        elif rule.delivery.paths:
            keys = by_globs.setdefault(rule.delivery.paths, [])
            keys += [entry.ref] * (entry.impact is Impact.CRITICAL) + [skill.name] * (skill.name not in keys)
        table["guards"] += [
            {"rule": entry.ref, "on": guard.tools or ["prompt"], "literal": guard.literal, "pattern": guard.pattern}
            | {"action": guard.action, "message": guard.message}
            for guard in rule.guards
        ]
    for intent in dict.fromkeys(filter(None, (rule.delivery.intent for rule in skill.rules))):
        refs = [entry.ref for rule, entry in zip(skill.rules, entries, strict=True) if rule.delivery.intent == intent]
        table["intents"].append([intent, skill.name, refs * (intent != skill.delivery.intent)])
