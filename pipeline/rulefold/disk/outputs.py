"""Compare a build with its output folder, and bring the folder up to date, touching only our own files."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec.structs import replace

from rulefold import layout
from rulefold.diagnostics import Report, RulefoldError, failure
from rulefold.disk.writer import LOCK, STAGING, Change, Target
from rulefold.formats import dump_json, load_json
from rulefold.manifest import Manifest, load_manifest
from rulefold.settings import Settings
from rulefold.sources import portable_name
from rulefold.text import canonical, sha256

# Names the files that a build is about to write. After a kill, the next build knows them as ours.
JOURNAL = ".rulefold-journal"
_MANIFEST_MARK = b'"o200k_base"'

State = Literal["missing", "stale", "edited", "leftover", "foreign"]


@dataclass(frozen=True)
class Difference:
    state: State
    change: Change


def read_manifest(target: Target) -> Manifest | None:
    """The last build's manifest; None when there is none of ours."""
    data = target.read(layout.MANIFEST)
    file = target.at(layout.MANIFEST).file
    return load_manifest(data, file) if data and _MANIFEST_MARK in data else None


def as_last_built(settings: Settings) -> Settings:
    """Without an expand level of its own, a command that reads a build takes that build's."""
    with suppress(RulefoldError):  # a damaged manifest is reported when files are compared
        if not settings.expand and (manifest := read_manifest(Target(Path(settings.out)))):
            return replace(settings, expand=manifest.expand)
    return settings


def compare(
    target: Target, files: Mapping[str, bytes], force: bool = False, written: Mapping[str, bytes] | None = None
) -> list[Difference]:
    """`written` is what this process last wrote. While its manifest stands, only later changes are looked at."""
    written = written if written and written[layout.MANIFEST] == target.read(layout.MANIFEST) else {}
    owned = _owned(target, force)
    leftovers = sorted(filter(target.holds_file, owned.keys() - files.keys()))
    is_vacated = _vacated(target, leftovers)
    differences = []
    for path in (*leftovers, *(path for path, data in files.items() if written.get(path) != data)):
        wanted = files.get(path)
        present = None if leftovers and path in files and is_vacated(path) else target.read(path)
        if present == wanted or (present and canonical(present) == wanted):
            continue
        state: State
        if present is None:
            state = "missing"
        elif path == layout.MANIFEST:
            state = "stale" if _MANIFEST_MARK in present else "foreign"
        elif path not in owned:
            state = "foreign"
        elif sha256(present) not in owned[path]:
            state = "edited"
        else:
            state = "leftover" if wanted is None else "stale"
        differences.append(Difference(state, Change(path, present, wanted)))
    return differences


def strays(target: Target, files: Mapping[str, bytes]) -> list[str]:
    """Rule pages and indexes that the build does not hold. An agent would follow them all the same."""
    routed = {path.partition("/")[0] for path in files if path.partition("/")[2] == layout.INDEX}

    def found(pattern: str) -> list[str]:
        return [portable_name(file.relative_to(target.root).as_posix()) for file in target.root.glob(pattern)]

    pages = [page for layer in (layout.CONTRACTS, layout.RULES, layout.INDEXES) for page in found(f"*/{layer}/*.md")]
    present = [page for page in pages if page.partition("/")[0] in routed] + found(f"*/{layout.INDEX}")
    return sorted(path for path in present if path not in files)


def update(
    target: Target, files: Mapping[str, bytes], force: bool = False, written: Mapping[str, bytes] | None = None
) -> list[Change]:
    was_interrupted = any(os.path.lexists(target.root / name) for name in (JOURNAL, STAGING, LOCK))
    if target.root.is_dir() and not was_interrupted and not written and not compare(target, files, force):
        return []
    with target.locked():
        differences = compare(target, files, force, written)
        _refuse_to_lose_work(target, differences, force)
        changes = [difference.change for difference in differences]
        pending = _journal(target)
        for change in changes:
            if change.after is not None:
                pending.setdefault(change.path, []).append(sha256(change.after))
        journal = dump_json(pending)
        target.apply([Change(JOURNAL, target.read(JOURNAL), journal), *changes, Change(JOURNAL, journal, None)])
    return changes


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


def _vacated(target: Target, leftovers: list[str]) -> Callable[[str], bool]:
    """Whether what stands at a path goes with the leftovers.

    That is so when a file becomes a folder or the reverse, and when a name changes only in letter
    case on a system that ignores case.
    """
    files = set(leftovers)
    folders = {str(folder) for path in leftovers for folder in PurePosixPath(path).parents}
    by_case = {path.casefold(): path for path in leftovers}

    def is_vacated(path: str) -> bool:
        if twin := by_case.get(path.casefold()):
            return target.is_same_file(path, twin)
        return path in folders or not files.isdisjoint(map(str, PurePosixPath(path).parents))

    return is_vacated


def _journal(target: Target) -> dict[str, list[str]]:
    data = target.read(JOURNAL)
    return load_json(data, dict[str, list[str]], target.at(JOURNAL).file) if data else {}


def _owned(target: Target, force: bool) -> dict[str, list[str]]:
    """Each path that a build wrote, with the hashes that it may have left there."""
    owned = _journal(target)
    try:
        manifest = read_manifest(target)
        pins = {path: file.sha256 for path, file in manifest.files.items()} if manifest else {}
    except RulefoldError as error:
        cause = error.diagnostics[0]
        if cause.code == "newer-format":
            raise
        if not force:
            at = target.at(layout.MANIFEST)._replace(line=cause.line)
            hint = "Run `rulefold build --force`, which replaces it and the files that it names."
            raise failure("damaged-manifest", at, cause.message, hint) from None
        # A merge conflict leaves the names readable.
        text = (target.read(layout.MANIFEST) or b"").decode(errors="replace")
        pins = dict.fromkeys(re.findall(r'"([^"/\n]+/[^"\n]+)": \{', text), "")
    for path, digest in pins.items():
        owned.setdefault(path, []).append(digest)
    return owned
