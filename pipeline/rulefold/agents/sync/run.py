"""A sync, told in order: choose, plan, compare, check, write."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from rulefold.agents.loading import agents_in_use
from rulefold.agents.sync.apply import Update, update_for
from rulefold.agents.sync.channels import ChannelChooser, text_channels
from rulefold.agents.sync.checks import (
    check_hazards,
    check_originals,
    check_reach,
    check_registry,
    repeat_build_warnings,
)
from rulefold.agents.sync.choices import SyncRequest, choices_for
from rulefold.agents.sync.costs import StartCost, start_costs
from rulefold.agents.sync.folders import check_ignored
from rulefold.agents.sync.hook_table import finds_violations, plan_hook_table
from rulefold.agents.sync.plan import Plan
from rulefold.agents.sync.record import Choices, load_record
from rulefold.agents.sync.routes import RoutePlanner
from rulefold.agents.sync.skills import plan_skills
from rulefold.agents.sync.wiring import wire_hooks, wire_mcp
from rulefold.agents.topics.files import read_topics
from rulefold.agents.topics.lists import files_with_lists
from rulefold.base.diagnostics import Diagnostic, Position, Report
from rulefold.base.settings import FILE_NAME, Settings
from rulefold.files.marked_blocks import find_block
from rulefold.files.outputs import as_last_built
from rulefold.files.project_files import ProjectFiles
from rulefold.files.writer import Target
from rulefold.model import hook_formats
from rulefold.model.agents import AGENTS
from rulefold.model.build import Build
from rulefold.model.layout import MANIFEST, SYNC_RECORD
from rulefold.project.builds import compile_project, no_longer_compiled
from rulefold.project.sources import has_upstream

SyncMode = Literal["write", "dry-run", "check"]


@dataclass(frozen=True)
class SyncResult:
    """What a sync changed or would change, and what each agent then loads at start."""

    update: Update
    costs: list[StartCost]
    diagnostics: tuple[Diagnostic, ...]
    plan: Plan = field(default_factory=Plan)


def sync_project(root: Path, settings: Settings, request: SyncRequest, mode: SyncMode = "write") -> SyncResult:
    """Install the rules in the project at `root`. In the mode "check", each change that is due is an error."""
    project = ProjectFiles.open(root)
    if mode != "write":
        return _with_ignored_files(_work_out(project, settings, request, mode), project)
    with Target(root).locked():
        result = _work_out(project, settings, request, mode)
        report = Report()
        report.extend(result.diagnostics)
        report.raise_errors()
        result.update.write()
    return _with_ignored_files(result, project)


def _with_ignored_files(result: SyncResult, project: ProjectFiles) -> SyncResult:
    """This comes after the write, since git lists only files that are there."""
    report = Report()
    report.extend(result.diagnostics)
    check_ignored(result.plan, project, report)
    return replace(result, diagnostics=report.diagnostics)


def _work_out(project: ProjectFiles, settings: Settings, request: SyncRequest, mode: SyncMode) -> SyncResult:
    report = Report()
    choices = choices_for(project, settings, request)
    if not choices.agents:
        result = SyncResult(update_for(project, Plan(), request.force), costs=[], diagnostics=())
    elif _has_only_topics(project, settings, request):
        result = _prepare_topics(project, settings, request, report)
    else:
        result = prepare(compile_project(as_last_built(settings)), project, choices, settings, request.force)

    report.extend(result.diagnostics)
    update = result.update
    if mode == "check":
        update = update.for_a_check()
        for change in update.changes:
            what = "this file" if change.alters_content else "this file's executable bit"
            report.error("stale-sync", project.at(change.path), f"sync would {change.verb} {what}")
    else:
        report.extend(update.objections)
    return SyncResult(update, result.costs, report.diagnostics, result.plan)


def _has_only_topics(project: ProjectFiles, settings: Settings, request: SyncRequest) -> bool:
    """Whether there are topics or their hooks to look after, and no handbook.

    Many projects have a `skills` folder of their own. Until the user shows that it is meant for us, it is none.
    """
    if has_upstream(settings):
        return False
    installed = load_record(project).files.keys()
    is_meant_for_us = Path(FILE_NAME).is_file() or Path(settings.out, MANIFEST).is_file()
    if request.names_sources or installed - {hook_formats.FILE} or (is_meant_for_us and Path(settings.skills).is_dir()):
        return False
    if installed:
        return True  # hooks, which may have outlived their topics
    faults = Report()
    topics = read_topics(project, faults)
    return faults.failed or bool(files_with_lists(topics, project))


def _prepare_topics(project: ProjectFiles, settings: Settings, request: SyncRequest, report: Report) -> SyncResult:
    from rulefold.compiler.compile import compile_skills  # a sync from the cache never loads the compiler

    if Path(settings.skills).is_dir():
        hint = f"If it holds rules for this project's agents, run `rulefold sync --skills {settings.skills}`."
        report.note("not-synced", Position(settings.skills), "this folder was never built, and is not installed", hint)
    choices = choices_for(project, settings, request, first_agents=agents_in_use(project))
    if not choices.hooks and not choices.mcp:
        choices = Choices()  # lists of topics need no record, so there is nothing to remember
    return prepare(compile_skills([], settings), project, choices, settings, request.force)


def prepare(
    build: Build, project: ProjectFiles, choices: Choices, settings: Settings, force: bool = False
) -> SyncResult:
    """Work out the sync of a build, and write nothing."""
    report = Report()
    users_files = users_part(project)
    plan = plan_rules(build, users_files, choices, settings, report) if build.skills else Plan(choices)
    plan.topics = read_topics(project, report)
    if not report.failed:  # a faulty topic must not drop out of its list
        plan.topic_lists = files_with_lists(plan.topics, users_files)
    if choices.hooks:
        plan_hook_table(plan, build, project, settings)
        wire_hooks(plan, project, settings, finds_violations(build))
    if choices.mcp:
        wire_mcp(plan, project)
    if choices.command not in ("", "rulefold", settings.sync.command):
        message = (
            f"`rulefold` was not on the PATH, so clients will run {choices.command}, which is on this machine only"
        )
        report.warning("local-command", project.at(SYNC_RECORD), message, "For a team, set `command` under [sync].")

    update = update_for(project, plan, force)
    after = project.with_pending({change.path: change.after for change in update.changes})
    costs = start_costs(plan, after, settings, report)
    check_reach(plan, build, report)
    check_originals(build, users_files, report)
    check_hazards(build, settings, report)
    check_registry(settings, report)
    repeat_build_warnings(build, report)
    report.extend(no_longer_compiled(plan.skill_folders, update.changes))
    return SyncResult(update, costs, report.diagnostics, plan)


def plan_rules(build: Build, users_files: ProjectFiles, choices: Choices, settings: Settings, report: Report) -> Plan:
    """Where the skills and rules go, without the hooks and the MCP server. `users_files` comes from `users_part`."""
    plan = Plan(choices)
    chooser = ChannelChooser(text_channels(users_files, choices.agents))
    plan_skills(plan, build, users_files, report)
    RoutePlanner(plan, build, users_files, chooser, settings).run()
    return plan


def users_part(project: ProjectFiles) -> ProjectFiles:
    """The project as it would be with our files and blocks gone, so that a plan does not depend on the last one."""
    record = load_record(project)
    entry_files = [project.real(path) for agent in AGENTS.values() for path in agent.entry_files]
    pending: dict[str, bytes | None] = dict.fromkeys(record.files)
    for path in sorted({*record.blocks, *filter(None, entry_files)}):
        data = project.read(path)
        if data is not None:
            pending[path] = find_block(data, project.at(path)).without_block() or None
    return project.with_pending(pending)
