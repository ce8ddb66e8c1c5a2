"""Explain rules, from the plan of a sync."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from rulefold.agents.explain.explanation import Arrival, Explanation
from rulefold.agents.sync.plan import Placement, PlacementKind, Plan
from rulefold.base.globs import matches
from rulefold.model import layout
from rulefold.model.agents import AGENTS
from rulefold.model.build import Build
from rulefold.model.graph import Node
from rulefold.model.rule import Rule


class RuleExplainer:
    """Says how each rule of a build reaches each agent."""

    def __init__(self, build: Build, plan: Plan) -> None:
        self.build = build
        self.plan = plan

    def for_path(self, agent: str, path: str) -> Iterator[Explanation]:
        """Every rule, for one path. Those that arrive through their skill, with no paths of their own, share a line."""
        if agent not in self.plan.choices.agents:
            return
        summed_up: dict[str, Explanation] = {}
        for ref, rule in self.build.rules.items():
            if rule.delivery.load[agent] != "skill" or rule.paths:
                yield self.for_rule(agent, rule, path)
            elif ref.skill not in summed_up:
                summed_up[ref.skill] = self._for_skill(agent, ref.skill, rule.delivery.paths, path)
        yield from summed_up.values()

    def for_rule(self, agent: str, rule: Rule, path: str | None = None) -> Explanation:
        when, file, why = self._route(agent, rule, path)
        tokens = self.build.tokens(self.build.catalog.rules[rule.ref].page()) if file else 0
        return Explanation(agent, rule.ref, when, file, tokens, why)

    def _route(self, agent: str, rule: Rule, path: str | None) -> tuple[Arrival, str, str]:
        """When the rule arrives, through which file, and why."""
        if agent not in self.plan.choices.agents:
            return "never", "", f"not synced; run `rulefold sync --agent {agent}`"
        places = self._placements[rule.ref, agent]
        load, globs = rule.delivery.load[agent], rule.delivery.paths
        if "inlined" in places:
            why = "always on" if load == "always" else "in a file shared with another agent"
            return "start", places["inlined"].file, why
        if load == "never" and "native" not in places:
            return "never", "", "its `agents` or `load` leaves this agent out"
        entry = self.build.catalog.rules[rule.ref]
        has_hook = self.plan.choices.hooks and AGENTS[agent].hooks is not None
        is_for_other_files = bool(path and globs and not matches(globs, path))
        if "command" in places and (is_for_other_files or not globs):
            line = places["command"]
            way = "the hook delivers it" if has_hook else f"{line.file} points to it"
            return "command", line.target, f"{way} before {_commands(rule)}{_or_intent(rule)}"
        if is_for_other_files:
            return "never", "", f"the path does not match {', '.join(globs)}{_or_intent(rule)}{_or_commands(rule)}"

        scope = f"for {', '.join(globs) or 'no file'}{_or_intent(rule)}{_or_commands(rule)}"
        if "native" in places:
            return "path", places["native"].file, f"a native rule {scope}"
        page = self.plan.installed(entry.page(), [agent])
        if has_hook and (rule.paths or (globs and load == "lazy")):
            return "path", page, f"the hook delivers it {scope}"
        if pointer := places.get("row") or places.get("trigger"):
            return "pointer", pointer.target or page, f"{pointer.file} points to it {scope}"
        return "request", page, f"selected from its skill's index when: {entry.applies_when}{_or_commands(rule)}"

    def _for_skill(self, agent: str, skill: str, globs: tuple[str, ...], path: str) -> Explanation:
        if globs and not matches(globs, path):
            return Explanation(agent, skill, "never", "", 0, f"the path does not match {', '.join(globs)}")
        tokens = sum(self.build.tokens(layout.in_skill(skill, page)) for page in (layout.ROUTER, layout.INDEX))
        row = self._placements[skill, agent]["row"]
        why = f"{row.file} points to it; rules come from its index"
        return Explanation(agent, skill, "pointer", row.target, tokens, why)

    @cached_property
    def _placements(self) -> dict[tuple[Node, str], dict[PlacementKind, Placement]]:
        """For each rule or skill and each agent, the first placement of each kind that the agent reads."""
        found: dict[tuple[Node, str], dict[PlacementKind, Placement]] = defaultdict(dict)
        for place in self.plan.placements:
            for agent in place.readers:
                found[place.subject, agent].setdefault(place.kind, place)
        return found


def _commands(rule: Rule) -> str:
    return " or ".join(f"`{pattern}`" for pattern in rule.delivery.commands)


def _or_commands(rule: Rule) -> str:
    return f"; it also applies before {_commands(rule)}" if rule.delivery.commands else ""


def _or_intent(rule: Rule) -> str:
    if not rule.delivery.intent:
        return ""
    return f"; it also serves requests about {', '.join(rule.delivery.intent)}"
