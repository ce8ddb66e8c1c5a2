"""A sync, told in order: choose, plan, compare, check, write."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from rulefold.agents.loading import agents_in_use
from rulefold.agents.sync.apply import Update, update_for
from rulefold.agents.sync.belongings import files_with_blocks
from rulefold.agents.sync.blocks import Blocks
from rulefold.agents.sync.checks import (
    check_command,
    check_hazards,
    check_originals,
    check_packages_are_there,
    check_reach,
    check_registry,
    note_needed_copies,
    note_unlisted_packages,
    repeat_build_warnings,
)
from rulefold.agents.sync.choices import SyncRequest, choices_for
from rulefold.agents.sync.costs import StartCost, start_costs
from rulefold.agents.sync.folders import check_ignored
from rulefold.agents.sync.hook_table import plan_hook_table
from rulefold.agents.sync.plan import Plan
from rulefold.agents.sync.record import Choices, load_record
from rulefold.agents.sync.routes import RoutePlanner
from rulefold.agents.sync.skills import plan_skills
from rulefold.agents.sync.wiring import allow_reading_skills, wire_hooks, wire_mcp
from rulefold.agents.topics.files import read_topics
from rulefold.agents.topics.lists import files_with_lists
from rulefold.base.diagnostics import Diagnostic, Position, Report, RulefoldError, failure
from rulefold.base.settings import FILE_NAME, Settings
from rulefold.files.last_build import as_last_built
from rulefold.files.marked_blocks import find_block
from rulefold.files.project_files import ProjectFiles
from rulefold.files.writer import CHANGED_MEANWHILE, Target
from rulefold.model import hook_formats
from rulefold.model.build import Build
from rulefold.model.layout import MANIFEST, PERSONAL_RECORD, SYNC_RECORD
from rulefold.model.rosters import in_package, roster_of
from rulefold.project.builds import compile_project, no_longer_compiled
from rulefold.project.sources import has_upstream

SyncMode = Literal["write", "dry-run", "check"]
_ATTEMPTS = 3


@dataclass(frozen=True)
class SyncResult:
    """What a sync changed or would change, and what each agent then loads at start."""

    update: Update
    costs: list[StartCost]
    diagnostics: tuple[Diagnostic, ...]
    plan: Plan = field(default_factory=Plan)


def sync_project(root: Path, settings: Settings, request: SyncRequest, mode: SyncMode = "write") -> SyncResult:
    """Install the rules in the project at `root`. In the mode "check", each change that is due is an error."""
    project = ProjectFiles.open(root).with_agents(roster_of(settings))
    result = carry_out(lambda: _work_out(project, settings, request), project, mode)
    return _with_ignored_files(result, project)


def carry_out(work_out: Callable[[], SyncResult], project: ProjectFiles, mode: SyncMode) -> SyncResult:
    """Write a sync, or only judge it. If the user saves a file meanwhile, it is worked out again."""
    _refuse_a_second_role(project)
    target = Target(project.root)
    if mode != "write":
        target.clear_leftovers()
        return _judged(work_out(), project, mode)

    def write() -> SyncResult:
        result = _judged(work_out(), project, mode)
        report = Report()
        report.extend(result.diagnostics)
        report.raise_errors()
        result.update.write()
        return result

    with target.locked():
        for _ in range(_ATTEMPTS - 1):
            try:
                return write()
            except RulefoldError as error:
                if error.diagnostics[0].code != CHANGED_MEANWHILE:
                    raise
        return write()


def _refuse_a_second_role(project: ProjectFiles) -> None:
    """In the home folder, a project's rules and the personal ones would take each other's files."""
    other = SYNC_RECORD if project.is_home else PERSONAL_RECORD
    if project.has(other) and not project.has(project.record_file):
        message = "this folder cannot hold both a project's rules and your personal ones"
        flag = "--project ~" if project.is_home else "--global"
        hint = f"Take the others out first, with `rulefold sync {flag} --remove`."
        raise failure("bad-folders", project.at(other), message, hint)


def _judged(result: SyncResult, project: ProjectFiles, mode: SyncMode) -> SyncResult:
    report = Report()
    report.extend(result.diagnostics)
    update = result.update
    if mode == "check":
        update = update.for_a_check()
        for change in update.changes:
            what = "this file" if change.alters_content else "this file's executable bit"
            report.error("stale-sync", project.at(change.path), f"sync would {change.verb} {what}")
    else:
        report.extend(update.objections)
    return replace(result, update=update, diagnostics=report.diagnostics)


def _with_ignored_files(result: SyncResult, project: ProjectFiles) -> SyncResult:
    """This comes after the write, since git lists only files that are there."""
    report = Report()
    report.extend(result.diagnostics)
    check_ignored(result.plan, project, report)
    return replace(result, diagnostics=report.diagnostics)


def _work_out(project: ProjectFiles, settings: Settings, request: SyncRequest) -> SyncResult:
    choices = choices_for(project, settings, request)
    if not choices.agents:
        return SyncResult(update_for(project, Plan(), request.force), costs=[], diagnostics=())
    if _has_only_topics(project, settings, request):
        return _prepare_topics(project, settings, request)
    return prepare(compile_project(as_last_built(settings)), project, choices, settings, request.force)


def _has_only_topics(project: ProjectFiles, settings: Settings, request: SyncRequest) -> bool:
    """Whether there are topics or their hooks to look after, and no handbook.

    Many projects have a `skills` folder of their own. Until the user shows that it is meant for us, it is none.
    """
    if has_upstream(settings) or settings.by_package():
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


def _prepare_topics(project: ProjectFiles, settings: Settings, request: SyncRequest) -> SyncResult:
    from rulefold.compiler.compile import compile_skills  # a sync from the cache never loads the compiler

    report = Report()
    if Path(settings.skills).is_dir():
        hint = f"If it holds rules for this project's agents, run `rulefold sync --skills {settings.skills}`."
        report.note("not-synced", Position(settings.skills), "this folder was never built, and is not installed", hint)
    choices = choices_for(project, settings, request, first_agents=agents_in_use(project))
    if not choices.hooks and not choices.mcp:
        choices = Choices()  # lists of topics need no record, so there is nothing to remember
    result = prepare(compile_skills([], settings), project, choices, settings, request.force)
    return replace(result, diagnostics=(*report.diagnostics, *result.diagnostics))


def prepare(
    build: Build, project: ProjectFiles, choices: Choices, settings: Settings, force: bool = False
) -> SyncResult:
    """Work out the sync of a build, and write nothing."""
    report = Report()
    check_packages_are_there(project, settings, report)
    report.raise_errors()
    users_files = users_part(project, settings.by_package())
    plan = plan_rules(build, users_files, choices, settings, report) if build.skills else Plan(choices)
    if project.is_home:
        allow_reading_skills(plan, project)
    else:
        plan.topics = read_topics(project, report)
        if not report.failed:  # a faulty topic must not drop out of its list
            plan.topic_lists = files_with_lists(plan.topics, users_files)
    if choices.hooks:
        plan_hook_table(plan, build, project, settings)
        wire_hooks(plan, build, project, settings)
    if choices.mcp:
        wire_mcp(plan, project, settings)

    update = update_for(project, plan, force)
    after = project.with_pending({change.path: change.after for change in update.changes})
    costs = start_costs(plan, after, settings, report)
    check_reach(plan, build, project, report)
    note_needed_copies(plan, project, report)
    check_command(plan, project, settings, report)
    if not load_record(project).choices.agents:
        note_unlisted_packages(project, settings, report)
    check_originals(build, users_files, report)
    check_hazards(build, settings, report)
    check_registry(settings, report)
    repeat_build_warnings(build, report)
    report.extend(no_longer_compiled(plan.skill_folders, update.changes))
    return SyncResult(update, costs, report.diagnostics, plan)


def plan_rules(build: Build, users_files: ProjectFiles, choices: Choices, settings: Settings, report: Report) -> Plan:
    """Where the skills and rules go, without the hooks and the MCP server. `users_files` comes from `users_part`."""
    plan = Plan(choices, packages=list(settings.by_package()))
    blocks_by_package = {}
    for package in ("", *plan.packages):
        place = users_files
        if package:
            place = place.with_agents({name: in_package(agent, package) for name, agent in place.agents.items()})
        plan_skills(plan, build, place, package, report)
        blocks = blocks_by_package[package] = Blocks(plan, place)
        planner = RoutePlanner(plan, build, blocks, settings)
        for skill in build.skills_with_rules:
            if skill.package == package:
                planner.route_skill(skill)
        if package:
            blocks.join_to_root(package, blocks_by_package[""])
    for blocks in blocks_by_package.values():
        blocks.add_to_plan()
    return plan


def users_part(project: ProjectFiles, packages: Collection[str] = ()) -> ProjectFiles:
    """The project as it would be with our files and blocks gone, so that a plan does not depend on the last one."""
    record = load_record(project)
    pending: dict[str, bytes | None] = dict.fromkeys(record.files)
    for path in files_with_blocks(project, record, packages):
        pending[path] = find_block(project.read(path) or b"", project.at(path)).without_block() or None
    entry_files = {project.real(path) for agent in project.agents.values() for path in agent.entry_files}
    pending.update({path: None for path in entry_files if path and project.read(path) == b""})
    return project.with_pending(pending)
