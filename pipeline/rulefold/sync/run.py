"""A whole sync, worked out without writing."""

from dataclasses import dataclass

from rulefold.agents.known import AGENTS
from rulefold.agents.project import ProjectFiles
from rulefold.compiler import Build
from rulefold.settings import Settings
from rulefold.sync.apply import Update
from rulefold.sync.channels import users_part
from rulefold.sync.checks import StartCost, check_budgets, check_reach, start_texts
from rulefold.sync.counts import count_at_start
from rulefold.sync.hook_table import add_hook_table
from rulefold.sync.plan import Planner
from rulefold.sync.state import FILE, Choices, load_state
from rulefold.sync.wiring import wire_hooks, wire_mcp


@dataclass(frozen=True)
class Sync:
    planner: Planner
    update: Update
    costs: list[StartCost]


def plan_for(build: Build, project: ProjectFiles, choices: Choices, settings: Settings) -> Planner:
    state = load_state(project)
    entry_files = (project.real(path) for agent in AGENTS.values() for path in agent.entry_files)
    return Planner(
        build, users_part(project, state.files, {*state.blocks, *filter(None, entry_files)}), choices, settings
    )


def prepare(build: Build, project: ProjectFiles, choices: Choices, settings: Settings, force: bool = False) -> Sync:
    planner = plan_for(build, project, choices, settings)
    if choices.hooks:
        add_hook_table(planner, settings)
        wire_hooks(planner, settings)
    if choices.mcp:
        wire_mcp(planner)
    if choices.command not in ("", "rulefold", settings.sync.command):
        message = (
            f"`rulefold` was not on the PATH, so clients will run {choices.command}, which is on this machine only"
        )
        planner.report.warning("local-command", project.at(FILE), message, "For a team, set `command` under [sync].")
    update = Update(project, planner.plan, force)

    texts = start_texts(planner, project.with_pending({change.path: change.after for change in update.changes}))
    distinct = list(dict.fromkeys(text for pair in texts.values() for held in pair for text in held))
    tokens = dict(zip(distinct, count_at_start(distinct, settings), strict=True))
    costs = [
        StartCost(agent, sum(tokens[text] for text in ours), sum(tokens[text] for text in everything))
        for agent, (ours, everything) in texts.items()
    ]
    check_budgets(costs, planner)
    check_reach(planner, planner.report)
    return Sync(planner, update, costs)
