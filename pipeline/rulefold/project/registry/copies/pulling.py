"""Bringing the registry's changes into a copy."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rulefold.base.diagnostics import Diagnostic, Position, Report, RulefoldError, failure
from rulefold.base.settings import FILE_NAME
from rulefold.base.text import plural
from rulefold.files.sources import is_clutter, is_hidden, portable_name
from rulefold.files.trees import TreeReader
from rulefold.files.writer import Change, Target
from rulefold.project.registry.client import RULES_FOLDER, Client
from rulefold.project.registry.copies import doubts
from rulefold.project.registry.copies.opening import MergeOptions, read_state
from rulefold.project.registry.copies.record import RecordStore
from rulefold.project.registry.copies.state import CopyState
from rulefold.project.registry.current import refresh_copy
from rulefold.project.registry.merging import content_hash, line_of_marker
from rulefold.project.registry.names import fault_on_every_system

_Wanted = dict[str, bytes | None]
"""What each file is to hold after the pull. A file that is left as it is, base and all, is not among them."""


class PullResult(NamedTuple):
    """The version that a folder now has, and what was done to bring it there."""

    version: int
    changed: list[str]
    edited: list[str]
    """The files in which the folder still has changes of its own."""
    diagnostics: tuple[Diagnostic, ...]


class _LocalFiles(NamedTuple):
    contents: dict[str, bytes]
    linked: dict[str, str]
    """The real path of each that is reached through a symlink. We never write through one."""
    faults: tuple[Diagnostic, ...]


def pull(client: Client, folder: Path, version: int | None, force: bool, base: int | None = None) -> PullResult:
    """Merge a rule set, by default the latest, into a folder. With `force`, the folder's own changes are dropped."""
    report = Report()
    target = Target(folder, is_all_generated=True)
    with RecordStore(client, folder).locked() as store, target.locked():
        files = _read_folder(folder)
        copy = read_state(client, store, dict(files.contents), MergeOptions(version, base), report)
        _refuse_unreadable(copy, files.faults)
        wanted, conflicts = (_forced(copy, files.linked), []) if force else _merged(copy)
        if not force:
            doubts.tell_of_doubts(copy, report, is_push=False)
        changed = _bring_in(copy, target, wanted, files.linked, force, report)

    for path in copy.bases:
        if path in conflicts or (copy.is_edited(path) and line_of_marker(copy.local.get(path))):
            copy.report_conflict(path, report)
    if trouble := refresh_copy(client.url, client.workspace):
        report.warning("stale-copy", copy.at(""), f"the hook's own copy of the rules may be older: {trouble}")
    edited = [path for path in copy.bases if copy.is_edited(path)]
    return PullResult(copy.published.sources.version, changed, edited, report.diagnostics)


def discard(client: Client, folder: Path, chosen: Collection[Path]) -> tuple[list[str], tuple[Diagnostic, ...]]:
    """Make some files or subfolders equal the approved rules. Returns the files that changed, and the diagnostics."""
    report = Report()
    target = Target(folder, is_all_generated=True)
    with RecordStore(client, folder).locked() as store, target.locked():
        files = _read_folder(folder)
        copy = read_state(client, store, dict(files.contents), MergeOptions(), report)
        _refuse_unreadable(copy, files.faults)
        paths = [path for one in chosen for path in _paths_at(copy, one)]
        wanted = {path: copy.published.sources.file(path).content for path in paths}
        changed = _bring_in(copy, target, wanted, files.linked, force=True, report=report)
    return changed, report.diagnostics


def _paths_at(copy: CopyState, chosen: Path) -> list[str]:
    """The copy's files, present or deleted, that a path on the command line stands for."""
    folder, place = copy.store.folder.resolve(), chosen.parent.resolve() / chosen.name
    if place != folder and place.is_relative_to(folder):
        name = portable_name(place.relative_to(folder).as_posix())
        if paths := [path for path in copy.bases if PurePosixPath(path).is_relative_to(name)]:
            return paths
    message = f"this is no file or subfolder of {copy.store.folder.as_posix()}, here or in the registry"
    raise failure("not-found", Position(chosen.as_posix()), message, "`pull --force` discards all your changes.")


def _bring_in(
    copy: CopyState, target: Target, wanted: _Wanted, linked: Mapping[str, str], force: bool, report: Report
) -> list[str]:
    """Write what can be written, and record it. Returns the files that changed."""
    _leave_out_unwritable(copy, wanted, report)
    _leave_out_links(copy, wanted, linked, report)
    obstacles = _make_room(copy, wanted, force, report)

    before = {**copy.local, **obstacles}
    changes = [Change(path, before.get(path), after) for path, after in wanted.items() if before.get(path) != after]
    _keep_discarded(copy, [change for change in changes if force or change.path in copy.doubts], report)
    _write(target, changes)
    for path, content in wanted.items():
        copy.take_in(path, content)
    copy.save(report)
    return [change.path for change in changes]


def _read_folder(folder: Path) -> _LocalFiles:
    """What cannot be read, such as a symlink to the user's other skills, need not be in a pull's way."""
    faults = Report()
    tree = TreeReader(folder)
    paths = tree.take(tree.top_entries(), lambda entry: is_hidden(entry.on_disk.name), faults)
    real_paths = {
        path: Path(entry.on_disk).resolve().relative_to(folder.resolve())
        for path, entry in tree.files.items()
        if entry.real_path != path or entry.on_disk.is_symlink()
    }
    linked = {path: real.as_posix() for path, real in real_paths.items()}
    return _LocalFiles(tree.read(paths, faults), linked, faults.diagnostics)


def _refuse_unreadable(copy: CopyState, faults: Collection[Diagnostic]) -> None:
    """A published file that cannot be read here would otherwise count as deleted."""
    published = [copy.at(path).file for path, file in copy.published.sources.files.items() if file.content is not None]
    for fault in faults:
        is_about_one = any(f"{file}/".startswith(f"{Path(fault.file).as_posix()}/") for file in published)
        if is_about_one and fault.code != "bad-name":  # that names the folder of a file that no registry has
            raise RulefoldError([fault])


def _merged(copy: CopyState) -> tuple[_Wanted, list[str]]:
    wanted: _Wanted = {}
    conflicts = []
    for path in copy.bases:
        merged = copy.merged(path)
        if merged.is_conflict:
            conflicts.append(path)
        if not merged.is_conflict or merged.content != copy.local.get(path):
            wanted[path] = merged.content
    return wanted, conflicts


def _forced(copy: CopyState, linked: Collection[str]) -> _Wanted:
    """The rule set's files and no others. In a folder that is a whole project, files that no rule set has had stay."""
    published = copy.published.sources
    is_a_project = Path.cwd().is_relative_to(copy.store.folder.resolve()) or FILE_NAME in copy.local
    pushed = {path for push in copy.pushes for path in push.pushed.files}
    wanted = {}
    for path in copy.bases:
        if path in published.files or (path not in linked and (path in pushed or not is_a_project)):
            wanted[path] = published.file(path).content
    return wanted


def _leave_out_unwritable(copy: CopyState, wanted: _Wanted, report: Report) -> None:
    """The first release's server accepted such names."""
    for path in [path for path, content in wanted.items() if content is not None and path not in copy.local]:
        if fault := fault_on_every_system(path):
            del wanted[path]
            base = copy.published.base(path).version
            hint = f"Propose to delete it: `rulefold registry delete '{RULES_FOLDER}{path}' --base {base}`."
            report.warning("bad-name", copy.at(path), f"this published file is left out: {fault}", hint)


def _leave_out_links(copy: CopyState, wanted: _Wanted, linked: Mapping[str, str], report: Report) -> None:
    """A link is right by itself where its target gets the same change."""
    for path, real_path in linked.items():
        if path in wanted and wanted[path] != copy.local.get(path):
            content = wanted.pop(path)
            if content != wanted.get(real_path, copy.local.get(real_path)):
                message = "the registry has changed this file, which is reached through a symlink here"
                report.error("conflict", copy.at(path), message, "Replace the link with a copy, and pull again.")


def _make_room(copy: CopyState, wanted: _Wanted, force: bool, report: Report) -> dict[str, bytes]:
    """Where a file has become a folder or a folder a file, leave out what the copy's own files are in the way of.

    Hidden files in the way are deleted if they are clutter, or with `force`. Their contents are returned.
    """
    staying = {path for path in copy.local if path not in wanted or wanted[path] is not None}
    obstacles: dict[str, bytes] = {}
    for path in [path for path, content in wanted.items() if content is not None and path not in copy.local]:
        below = _files_below(copy.store.folder, path)
        hidden = [other for other in below if other not in copy.local]
        in_the_way = [other for other in (*map(str, PurePosixPath(path).parents), *below) if other in staying]
        in_the_way += [other for other in hidden if not force and not any(map(is_clutter, other.split("/")))]
        if in_the_way:
            del wanted[path]
            message = f"this stands in the way of the registry's file {path}"
            report.error("conflict", copy.at(in_the_way[0]), message, "Move it and pull again, or pull with --force.")
        else:
            obstacles |= {other: (copy.store.folder / other).read_bytes() for other in hidden}
    wanted |= dict.fromkeys(obstacles)
    return obstacles


def _files_below(folder: Path, path: str) -> list[str]:
    if (folder / path).is_symlink():
        return []  # the writer refuses it
    return [
        portable_name(Path(parent, name).relative_to(folder).as_posix())
        for parent, _subfolders, names in os.walk(folder / path)
        for name in names
    ]


def _keep_discarded(copy: CopyState, changes: Collection[Change], report: Report) -> None:
    discarded = {
        change.path: change.before
        for change in changes
        if change.before is not None
        and content_hash(change.before) not in copy.published.sources.file(change.path).hashes
    }
    if discarded:
        kept_in = copy.store.keep_discarded(discarded)
        message = f"your version of {plural(len(discarded), 'file')} is saved in {kept_in}"
        report.note("discarded", copy.at(""), message)


def _write(target: Target, changes: Collection[Change]) -> None:
    """Deletions come first, to make room for the rest."""
    target.remove_empty_folders_at([change.path for change in changes if change.before is None])
    target.apply(sorted(changes, key=lambda change: change.after is not None))
