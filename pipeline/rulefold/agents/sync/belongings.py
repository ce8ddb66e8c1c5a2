"""All that earlier syncs put into a project, whether or not the record still says so.

A merge may resolve the record to one side, and a clone may lack it. So the record is completed from its earlier
versions in git, from what this machine last wrote, and from files that are plainly ours. Those last have no hash that
could show an edit, so they are replaced or deleted only with `--force`.
"""

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rulefold.agents.generated_mark import generated_from
from rulefold.agents.sync.plan import Plan
from rulefold.agents.sync.record import SyncRecord, load_record
from rulefold.files.cache import CacheEntry
from rulefold.files.marked_blocks import find_block
from rulefold.files.merges import PastOwnership, RecordHistory
from rulefold.files.ownership import Hashes, OwnedFiles
from rulefold.files.project_files import ProjectFiles
from rulefold.files.writer import Change, Target
from rulefold.model import hook_formats, layout
from rulefold.model.rosters import in_package

_OUR_FOLDER = ".rulefold/"


class Belongings(Struct, frozen=True):
    """What is ours in a project."""

    record: SyncRecord
    """With all that was recovered."""
    past_files: PastOwnership
    past_blocks: PastOwnership


def find_belongings(project: ProjectFiles, plan: Plan) -> Belongings:
    record = _with_moved_packages(load_record(project), project, plan)
    history = RecordHistory.of(project.root, project.record_file)
    past = _past_records(history)
    past_files = PastOwnership(history, {data: OwnedFiles(old.files) for data, old in past.items()})
    past_blocks = PastOwnership(history, {data: OwnedFiles(old.blocks) for data, old in past.items()})

    with_blocks = files_with_blocks(project, record, plan.packages, plan.blocks)
    unrecorded_blocks = [path for path in with_blocks if path not in record.blocks]
    record = replace(record, blocks={**record.blocks, **{path: [] for path in unrecorded_blocks}})
    has_a_record = bool(record.choices.agents)
    if has_a_record or unrecorded_blocks:  # else it is a first sync, and whatever is there is the user's
        record = _with_what_git_knows(record, past.values(), past_files, project, plan)
        record = _with_what_was_last_written(record, project)
        record = _with_what_is_evident(record, project, plan, is_record_lost=not has_a_record)
    return Belongings(record, past_files, past_blocks)


def _with_moved_packages(record: SyncRecord, project: ProjectFiles, plan: Plan) -> SyncRecord:
    """A package that is gone may be a new one under another name. Then all our files stand there."""
    new_packages = [package for package in plan.packages if package not in record.packages]
    for old in (package for package in record.packages if not (project.root / package).exists()):
        in_it = [path.removeprefix(old) for path in (*record.blocks, *record.files) if path.startswith(f"{old}/")]
        new = next((new for new in new_packages if in_it and all(project.has(new + path) for path in in_it)), None)
        if new:
            new_packages.remove(new)
            record = record.with_package_moved(old, new)
    return record


def _with_what_git_knows(
    record: SyncRecord, past: Iterable[SyncRecord], past_files: PastOwnership, project: ProjectFiles, plan: Plan
) -> SyncRecord:
    """The files that a merge has taken off the record, and the settings of the branches that had them."""
    rulebooks = {
        posixpath.dirname(path) for path in (*record.files, *plan.files) if path.endswith(f"/{layout.ROUTING}")
    }

    def is_never_the_users(path: str) -> bool:
        if path in plan.files:
            return layout.folder_above(path, plan.skill_folders) not in record.users_skills
        return bool(layout.folder_above(path, rulebooks)) or _is_a_native_rule(path, project)

    files = OwnedFiles(record.files)
    lost = past_files.lost_files(files, is_never_the_users)
    settings, created = list(record.settings), list(record.created)
    for old in past:
        was_merged = bool(past_files.history.being_merged) or not lost.paths.isdisjoint(old.files)
        # An earlier form of a hook is known too, so that it is renewed and not doubled.
        known = [setting for setting in old.settings if was_merged or (setting.is_item and plan.choices.hooks)]
        settings += [setting for setting in known if setting not in settings]
        created += [path for path in old.created if was_merged and path not in created]
    return replace(record, files=files.joined(lost).hashes, settings=settings, created=created)


def _with_what_was_last_written(record: SyncRecord, project: ProjectFiles) -> SyncRecord:
    """Files that git ignores stay as they are when a checkout puts another record in place."""
    last = _last_written(project.root).read(b"") or {}
    known = OwnedFiles({path: hashes for path, hashes in last.items() if path in record.files})
    return replace(record, files=OwnedFiles(record.files).joined(known).hashes)


def remember_written(root: Path, record: SyncRecord) -> None:
    _last_written(root).write(b"", record.files)


def _last_written(root: Path) -> CacheEntry[Hashes]:
    return CacheEntry("synced", str(root), Hashes)


def _with_what_is_evident(record: SyncRecord, project: ProjectFiles, plan: Plan, is_record_lost: bool) -> SyncRecord:
    files = dict(record.files)
    files.update({path: [] for path in _evident_files(project, plan, record, is_record_lost)})
    files.update({path: [] for path in _stray_rules(project, plan, files)})
    if project.has(hook_formats.FILE) and not project.is_home:
        files.setdefault(hook_formats.FILE, [])
    return replace(record, files=files, settings=[*record.settings, *(plan.settings if is_record_lost else ())])


def files_with_blocks(
    project: ProjectFiles, record: SyncRecord, packages: Iterable[str], planned: Iterable[str] = ()
) -> list[str]:
    """The real path of each file that holds a block of ours. The markers alone say so."""
    agents = list(project.agents.values())
    for package in {*record.packages, *packages}:
        agents += [in_package(agent, package) for agent in project.agents.values()]
    paths = {*record.blocks, *planned}
    paths.update(path for agent in agents for path in (*agent.entry_files, agent.override_file) if path)
    paths.update(agent.mcp.file for agent in project.agents.values() if agent.mcp and agent.mcp.file.endswith(".toml"))

    found = []
    for path in sorted(set(filter(None, map(project.real, paths)))):
        data = project.read(path) or b""
        if (path.endswith(".md") or b"rulefold:" in data) and find_block(data, project.at(path)).block:
            found.append(path)
    return found


def _past_records(history: RecordHistory) -> Mapping[bytes, SyncRecord]:
    records = {}
    for data in history.revisions:
        with suppress(msgspec.DecodeError):  # it was committed in conflict
            records[data] = msgspec.json.decode(data, type=SyncRecord)
    return records


def _evident_files(project: ProjectFiles, plan: Plan, record: SyncRecord, is_record_lost: bool) -> Iterator[str]:
    """The planned files that are there without being on record, and that only a sync can have put there."""
    target, owned = Target(project.root), OwnedFiles(record.files)
    unrecorded = [path for path in plan.files if path not in owned.paths and target.holds_file(path)]
    if not unrecorded:
        return
    our_skills = {folder for folder in plan.skill_folders if _is_our_skill(folder, plan, target, owned, is_record_lost)}
    our_skills -= set(record.users_skills)
    for path in unrecorded:
        present = target.read(path) or b""
        is_in_our_skill = layout.folder_above(path, plan.skill_folders) in our_skills
        is_as_planned = not Change(path, present, plan.files[path]).alters_content
        is_marked = bool(generated_from(present.decode(errors="replace"))) and path not in plan.copied
        is_in_our_folder = f"/{_OUR_FOLDER}" in f"/{path}"
        if (is_in_our_skill and (is_as_planned or is_record_lost)) or is_marked or is_in_our_folder:
            yield path


def _is_our_skill(folder: str, plan: Plan, target: Target, owned: OwnedFiles, is_record_lost: bool) -> bool:
    """Anybody may have copied an ordinary skill. A rulebook with our very routing was compiled from these sources."""
    router, routing = f"{folder}/{layout.ROUTER}", f"{folder}/{layout.ROUTING}"
    if router in owned.paths:
        return True
    if not plan.skill_folders[folder].rules:
        return is_record_lost and not Change(router, target.read(router), plan.files.get(router)).alters_content
    if is_record_lost:
        return target.holds_file(routing)
    return not Change(routing, target.read(routing), plan.files[routing]).alters_content


def _stray_rules(project: ProjectFiles, plan: Plan, owned: Collection[str]) -> Iterator[str]:
    """The pages and native files of rules that neither the record nor the plan has. Agents would still follow them."""

    def unknown_files_in(folder: str) -> set[str]:
        names = os.listdir(project.root / folder) if (project.root / folder).is_dir() else []
        return {name for name in names if (path := f"{folder}/{name}") not in owned and path not in plan.files}

    for routing in (path for path in owned if path.endswith(f"/{layout.ROUTING}")):
        contracts, rules = (f"{posixpath.dirname(routing)}/{layer}" for layer in (layout.CONTRACTS, layout.RULES))
        for name in sorted(unknown_files_in(contracts) & unknown_files_in(rules)):
            if name.endswith(".md"):
                yield from (f"{contracts}/{name}", f"{rules}/{name}")

    for rule_format in dict.fromkeys(agent.rule_format for agent in project.agents.values()):
        folder = project.real(rule_format.folder) if rule_format else None
        paths = [f"{folder}/{name}" for name in sorted(unknown_files_in(folder))] if folder else []
        yield from (path for path in paths if _is_a_native_rule(path, project))


def _is_a_native_rule(path: str, project: ProjectFiles) -> bool:
    """Whether a file has our mark, and still the name that we gave it. A user's copy of one has another."""
    name = posixpath.basename(path)
    source = generated_from((project.read(path) or b"").decode(errors="replace")) if "--" in name else ""
    return bool(source) and name.startswith(f"{source.replace('/', '--')}.")
