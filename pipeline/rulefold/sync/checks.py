"""What a sync would leave, held against each agent's limits."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from rulefold.agents.known import AGENTS, Agent
from rulefold.agents.loading import Load, loads
from rulefold.agents.project import ProjectFiles
from rulefold.diagnostics import Report
from rulefold.model import Rule
from rulefold.parse.frontmatter import list_field
from rulefold.sync.plan import Planner
from rulefold.text import plural


class StartCost(Struct, frozen=True):
    agent: str
    ours: int
    """Our blocks, and the listing of our skills."""
    total: int


def start_texts(planner: Planner, after: ProjectFiles) -> dict[str, tuple[list[str], list[str]]]:
    """For each agent: our text at start, and all text at start."""
    texts = {}
    for name in planner.agents:
        first = [load for load in loads(AGENTS[name], after, at_start_only=True) if load.scope.when == "start"]
        ours = [
            load.text if load.is_listing else planner.own_text.get(after.real(load.file) or "", "")
            for load in first
            if not load.is_listing or after.real(load.file) in planner.plan.files
        ]
        texts[name] = (ours, [load.text for load in first])
        _check_sizes(AGENTS[name], first, planner, after)
    return texts


def check_budgets(costs: list[StartCost], planner: Planner) -> None:
    budget = planner.settings.sync.always_tokens
    for cost in costs:
        agent = AGENTS[cost.agent]
        at = planner.project.at(agent.entry_files[0])
        if cost.ours > budget:
            message = f"{agent.name} would always load {plural(cost.ours, 'token')} of ours; the budget is {budget:,}"
            planner.report.error(
                "over-budget", at, message, "Make some rules lazy, or raise `always_tokens` under [sync]."
            )
        if agent.always_tokens and cost.total > agent.always_tokens:
            message = f"{agent.name} keeps {agent.always_tokens:,} always-on tokens, and would be given {cost.total:,}"
            planner.report.error("over-limit", at, message)


def _check_sizes(agent: Agent, first: list[Load], planner: Planner, after: ProjectFiles) -> None:
    if agent.file_bytes:
        native = [place.file for place in planner.placements if place.kind == "native" and agent.name in place.readers]
        for path in (*(load.file for load in first if after.real(load.file) in planner.own_text), *native):
            if (size := len(after.read(path) or b"")) > agent.file_bytes:
                message = f"{agent.name} cuts a file at {agent.file_bytes:,} bytes, and this one would have {size:,}"
                planner.report.error("over-limit", after.at(path), message)
    if agent.entry_bytes:
        root = sum(len(after.read(load.file) or b"") for load in first if not load.is_listing)
        deepest, size = max(chain_sizes(after, root).items(), key=lambda item: item[1])
        if size > agent.entry_bytes:
            message = (
                f"Codex would cut these instructions: with those above, {size:,} bytes pass its {agent.entry_bytes:,}"
            )
            planner.report.error("over-limit", after.at(deepest), message, "Shorten them, or make rules lazy.")


def chain_sizes(project: ProjectFiles, root: int) -> dict[str, int]:
    """For each AGENTS.md, the bytes of all from the root down to it."""
    # Sorted so that an override comes last, and replaces its sibling.
    files = {posixpath.dirname(path): path for path in project.nested if posixpath.basename(path).startswith("AGENTS")}
    own = {folder: len(project.read(path) or b"") for folder, path in files.items()}
    return {"AGENTS.md": root} | {
        path: root + sum(size for other, size in own.items() if f"{folder}/".startswith(f"{other}/"))
        for folder, path in files.items()
    }


def check_reach(planner: Planner, report: Report) -> None:
    """Rules that an agent would get twice, or that are not meant for it."""
    rules = {f"{skill.name}/{rule.id}": rule for skill in planner.build.skills for rule in skill.rules}
    files: dict[tuple[str, str], list[str]] = defaultdict(list)
    for place in planner.placements:
        for agent in place.readers if place.kind in ("inlined", "native") else ():
            files[place.ref, agent].append(place.file)
    for (ref, agent), held in files.items():
        at, names = rules[ref].fields.at, " and ".join(dict.fromkeys(held))
        if len(held) > 1:
            report.warning("double-load", at, f"{agent} would load this rule twice, through {names}")
        elif (load := rules[ref].delivery.load[agent]) == "never" or (load != "always" and held[0] in planner.own_text):
            report.warning("shared-file", at, f"{agent} gets this rule too, since it also reads {names}")

    _check_originals(rules.values(), planner.project, report)


def _check_originals(rules: Iterable[Rule], project: ProjectFiles, report: Report) -> None:
    imported: dict[str, list[Rule]] = defaultdict(list)
    for rule in rules:
        for path in list_field(rule.fields, "importedFrom"):
            imported[path].append(rule)
    for path, held in imported.items():
        text = (project.read(path) or b"").decode(errors="replace")
        if count := sum(bool(line) and line in text for line in (max(r.body.lines, key=len).strip() for r in held)):
            message = f"{plural(count, 'rule')} came from this file, and would now be loaded from both"
            report.warning("double-load", project.at(path), message, "Delete the imported text here.")
