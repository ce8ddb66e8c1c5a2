"""Compare a build with its output folder, and bring the folder up to date, touching only our own files."""

import fnmatch
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Literal, NamedTuple

import msgspec

from rulefold.base.diagnostics import Position, Report, RulefoldError, failure
from rulefold.base.formats import dump_json, load_json
from rulefold.base.gist import is_formatted_form
from rulefold.files.last_build import MANIFEST_MARK, read_manifest
from rulefold.files.line_endings import left_as_checked_out
from rulefold.files.merges import PastOwnership, RecordHistory
from rulefold.files.ownership import Hashes, OwnedFiles, apply_on_record
from rulefold.files.sources import portable_name
from rulefold.files.writer import LOCK, STAGING, Change, Target
from rulefold.model import layout
from rulefold.model.manifest import Manifest, load_manifest

if TYPE_CHECKING:
    from rulefold.model.build import Build

# Names the files that a build is about to write. After a kill, the next build knows them as ours.
JOURNAL = ".rulefold-journal"

OutputState = Literal["missing", "stale", "edited", "leftover", "foreign"]


class Difference(NamedTuple):
    """One file that is not as the build has it, and the change that would make it so."""

    state: OutputState
    change: Change


def compare(target: Target, build: "Build", force: bool = False, written: "Build | None" = None) -> list[Difference]:
    """Each way in which the folder differs from a build's files. Line endings and modes count only in copied files.

    `written` is what this process last wrote there. While its manifest stands, only files that differ from it are read.
    """
    candidates = list(build.files)
    is_exact = force
    if written and written.files[layout.MANIFEST] == target.read(layout.MANIFEST):
        is_exact = True  # no formatter has run, so none of its work need be looked for
        candidates = [path for path in candidates if not _is_alike_in(build, written, path)]
    try:
        owned = _journal(target).joined(_named_in_manifest(target, force))
    except RulefoldError as error:
        if error.diagnostics[0].code != "damaged-manifest" or not _past_manifests(target).history.being_merged:
            raise
        owned = _journal(target)  # the manifests of both branches will say what is ours
    differences = _differences(target, build, candidates, owned, is_exact)
    has_strange_files = any(found.state in ("edited", "foreign") for found in differences)
    if not has_strange_files and (written or owned.paths >= set(strays(target, build.files))):
        return differences

    # They may have come with a merge.
    past = _past_manifests(target)
    skills = {path.partition("/")[0] for path in build.files if path.endswith(f"/{layout.ROUTING}")}
    lost = past.lost_files(owned, lambda path: path in build.files or path.partition("/")[0] in skills)
    differences = _differences(target, build, candidates, owned.joined(lost), is_exact)
    return _with_merged_files_as_stale(differences, past, build)


def _differences(
    target: Target, build: "Build", candidates: list[str], owned: OwnedFiles, is_exact: bool
) -> list[Difference]:
    leftovers = sorted(path for path in owned.paths - build.files.keys() if target.holds_file(path))
    is_vacated = _vacated_by(leftovers, target)

    differences = []
    for path in (*leftovers, *candidates):
        wanted = build.files.get(path)
        present = None if wanted is not None and is_vacated(path) else target.read(path)
        if path in build.copied:
            change = target.exact_change(path, present, build.files[path], build.copied[path])
            is_due = change.alters_anything
        else:
            change = Change(path, present, wanted)
            is_due = change.alters_content
        if is_due and (is_exact or not _would_only_undo_formatting(change, owned, build)):
            differences.append(Difference(_state_of(change, owned), change))

    sources = {skill.name: skill.location for skill in build.skills}
    spared = left_as_checked_out(target.root, (found.change for found in differences), build.copied, sources)
    return [found for found in differences if found.change.path not in spared]


def _would_only_undo_formatting(change: Change, owned: OwnedFiles, build: "Build") -> bool:
    if change.path == layout.MANIFEST and change.before and change.after:  # it cannot hold its own hash
        return _pins_the_same(change.before, build) and is_formatted_form(change.path, change.before, change.after)
    return change.mode is None and owned.would_only_undo_formatting(change)


def _pins_the_same(manifest: bytes | None, build: "Build") -> bool:
    """Whether a manifest's file has the build's values. If not, the folder is stale, and that is quickly known."""
    try:
        return load_manifest(manifest or b"", layout.MANIFEST) == build.manifest
    except RulefoldError:
        return False


def _with_merged_files_as_stale(differences: list[Difference], past: PastOwnership, build: "Build") -> list[Difference]:
    """What git has made of two builds holds nobody's work."""
    edited = {change.path: change.before or b"" for state, change in differences if state == "edited"}
    merged = past.hold_no_work(edited, build.files)
    return [found._replace(state="stale") if found.change.path in merged else found for found in differences]


def _is_alike_in(build: "Build", other: "Build", path: str) -> bool:
    return build.files[path] == other.files.get(path) and build.copied.get(path) == other.copied.get(path)


def strays(target: Target, files: Mapping[str, bytes]) -> list[str]:
    """Rule pages and indexes that the build does not hold. An agent would follow them all the same."""
    present = [portable_name(f"{file.parent.name}/{file.name}") for file in target.root.glob(f"*/{layout.INDEX}")]
    for layer in (layout.CONTRACTS, layout.RULES, layout.INDEXES):
        for folder in target.root.glob(f"*/{layer}/"):
            skill = portable_name(folder.parent.name)
            if layout.in_skill(skill, layout.INDEX) in files:
                with suppress(OSError):
                    names = fnmatch.filter(os.listdir(folder), "*.md")
                    present += [f"{skill}/{layer}/{portable_name(name)}" for name in names]
    return sorted(path for path in present if path not in files)


def update(target: Target, build: "Build", force: bool = False, written: "Build | None" = None) -> list[Change]:
    """Make the folder hold a build's files, and return what changed. The arguments are those of `compare`."""
    was_interrupted = any(os.path.lexists(target.root / name) for name in (JOURNAL, STAGING, LOCK))
    may_be_current = target.root.is_dir() and not was_interrupted and not written
    if may_be_current and _pins_the_same(target.read(layout.MANIFEST), build) and not compare(target, build, force):
        return []  # without taking the lock, so that a current build needs no write access

    with target.locked():
        differences = compare(target, build, force, written)
        _refuse_to_lose_work(target, differences, force)
        changes = [difference.change for difference in differences]
        coming = OwnedFiles.of({change.path: change.after for change in changes if change.after is not None})
        journal = dump_json(_journal(target).joined(coming).hashes)
        apply_on_record(target, changes, Change(JOURNAL, target.read(JOURNAL), None), journal)
    return changes


def _state_of(change: Change, owned: OwnedFiles) -> OutputState:
    if change.before is None:
        return "missing"
    if not change.alters_content:
        return "stale"
    if change.path == layout.MANIFEST:
        return "stale" if MANIFEST_MARK in change.before else "foreign"
    standing = owned.standing(change.path, change.before)
    if standing != "ours":
        return standing
    return "leftover" if change.after is None else "stale"


def _refuse_to_lose_work(target: Target, differences: list[Difference], force: bool) -> None:
    report = Report()
    for difference in differences:
        path = difference.change.path
        if difference.state == "foreign":
            hint = "Move it, or choose another folder with --out."
            report.error("not-ours", target.at(path), "this file is in the way, and no build of ours wrote it", hint)
        elif difference.state == "edited" and not force:
            hint = "Make the change in the source, then build with --force."
            report.error("edited-output", target.at(path), "this generated file was edited by hand", hint)
    report.raise_errors()


def _vacated_by(leftovers: list[str], target: Target) -> Callable[[str], bool]:
    """A test of whether what now stands at a path goes away with the leftovers.

    That is so when a file becomes a folder or the reverse, and when a name changes only in letter
    case on a system that ignores case.
    """
    files = set(leftovers)
    folders = {str(folder) for path in leftovers for folder in PurePosixPath(path).parents}
    by_folded_case = {path.casefold(): path for path in leftovers}

    def is_vacated(path: str) -> bool:
        if not leftovers:
            return False
        if twin := by_folded_case.get(path.casefold()):
            return target.is_same_file(path, twin)
        return path in folders or any(str(parent) in files for parent in PurePosixPath(path).parents)

    return is_vacated


def _journal(target: Target) -> OwnedFiles:
    data = target.read(JOURNAL)
    return OwnedFiles(load_json(data, Hashes, target.at(JOURNAL).file)) if data else OwnedFiles()


def _past_manifests(target: Target) -> PastOwnership:
    history = RecordHistory.of(target.root, layout.MANIFEST)
    versions = {}
    for data in history.revisions:
        with suppress(msgspec.DecodeError):  # another tool's, or one that was committed in conflict
            versions[data] = _pinned_in(msgspec.json.decode(data, type=Manifest))
    return PastOwnership(history, versions)


def _pinned_in(manifest: Manifest) -> OwnedFiles:
    return OwnedFiles({path: [pin.sha256, manifest.gists.get(path, "")] for path, pin in manifest.files.items()})


def _named_in_manifest(target: Target, force: bool) -> OwnedFiles:
    try:
        manifest = read_manifest(target.root)
    except RulefoldError as error:
        cause = error.diagnostics[0]
        if cause.code in ("newer-format", "too-large"):
            raise
        if not force:
            at = Position(target.at(layout.MANIFEST).file, cause.line)
            hint = "Run `rulefold build --force`, which replaces it and the files that it names."
            raise failure("damaged-manifest", at, cause.message, hint) from None
        # A merge conflict leaves the names readable.
        text = (target.read(layout.MANIFEST) or b"").decode(errors="replace")
        return OwnedFiles({path: [] for path in re.findall(r'"([^"/\n]+/[^"\n]+)": \{', text)})
    return _pinned_in(manifest) if manifest else OwnedFiles()
