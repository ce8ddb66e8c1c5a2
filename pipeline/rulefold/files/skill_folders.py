"""Read the team's own folder of skills: which files belong to each skill, and which are left out."""

import os
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

from rulefold.base.diagnostics import Position, Report, failure, io_failure
from rulefold.base.settings import FILE_NAME
from rulefold.files.grouping import Grouping, SkillPaths, group_paths, is_about_a_folder
from rulefold.files.ignored import ignored_below
from rulefold.files.modes import mode_of
from rulefold.files.sources import RULE_FOLDERS, SkillFolder, is_hidden, is_page, may_hold_secrets, portable_name
from rulefold.files.trees import PassesOver, TreeReader, WalkEntry
from rulefold.model import layout

# Even a skill without a SKILL.md has hidden files here.
_CARRIED_FOLDERS = ("scripts/", "assets/")
_SIGNS_OF_A_SKILL = (layout.ROUTER, "HANDBOOK.md", layout.RULES)
_NAMES_SHOWN = 3


def read_skills(root: Path, out: Path | None = None) -> list[SkillFolder]:
    """Read a folder of skills, or one skill. `out` is skipped when it lies inside."""
    if not root.is_dir():
        hint = (
            "Name a folder of skills, or one skill, with --skills. If you have none yet, `rulefold init` starts one, "
            "and `rulefold scan` looks at the instructions that you have."
        )
        raise failure("no-sources", Position(root.as_posix()), "there is no such folder", hint)
    return _SkillsReader(TreeReader(root, out), ignored_below(root)).read()


class _SkillsReader:
    """Walks the visible files first. Only the skills that they make can tell what becomes of the other entries."""

    def __init__(self, tree: TreeReader, ignored: frozenset[str] | None) -> None:
        self.tree = tree
        self.ignored = ignored or frozenset()
        self.git_vouches_for_nothing = ignored is None
        self.faults = Report()
        self._hidden_entries: list[WalkEntry] = []
        self._ignored_entries: list[WalkEntry] = []
        self._taken_though_ignored: set[str] = set()

    def read(self) -> list[SkillFolder]:
        self.tree.take(self.tree.top_entries(), self._set_aside, self.faults)
        grouping = self._grouping()
        while self._take_ignored_skills(grouping):
            grouping = self._grouping()
        paths = (place.prefix + path for place in grouping.places for path in place.paths)
        files = self.tree.read(paths, self.faults)
        self.faults.raise_errors()

        hidden = _by_skill(self._hidden_entries, grouping)
        ignored = _by_skill(self._ignored_entries, grouping)
        project_name = portable_name(os.path.basename(os.path.dirname(os.path.abspath(self.tree.root))))
        return [
            self._completed(folder, place, hidden[place.prefix], ignored[place.prefix])
            for folder, place in zip(grouping.folders(files, project_name), grouping.places, strict=True)
        ]

    def _grouping(self) -> Grouping:
        root = self.tree.root
        return group_paths(sorted(self.tree.files), portable_name(root.resolve().name), root.as_posix())

    def _set_aside(self, entry: WalkEntry) -> bool:
        if self._set_aside_if_hidden(entry):
            return True
        if entry.real_path in self.ignored:
            self._ignored_entries.append(entry)
            return True
        return False

    def _set_aside_if_hidden(self, entry: WalkEntry) -> bool:
        if is_hidden(entry.on_disk.name):
            self._hidden_entries.append(entry)
            return True
        return False

    def _take_ignored_skills(self, grouping: Grouping) -> bool:
        """Take what git ignores outside the skills that it keeps, such as a personal skill. True if there is any."""
        by_skill = _by_skill(self._ignored_entries, grouping)
        wanted = by_skill[None]
        self._ignored_entries = []
        for place in grouping.places:
            entries = by_skill[place.prefix]
            if entries and not _is_kept_by_git(place, entries):
                wanted += entries
                continue
            for entry in entries:
                is_sibling = grouping.root_may_have_siblings and not place.prefix and _looks_like_a_skill(entry)
                (wanted if is_sibling else self._ignored_entries).append(entry)
        taken = self.tree.take(wanted, self._set_aside_if_hidden, self.faults)
        self._taken_though_ignored.update(taken)
        return bool(taken)

    def _completed(
        self, folder: SkillFolder, place: SkillPaths, hidden: Sequence[WalkEntry], ignored: Sequence[WalkEntry]
    ) -> SkillFolder:
        """A skill with its hidden files, its modes, and remarks on what was left out."""
        remarks = Report()
        remarks.extend(folder.remarks)
        left_out = list(ignored)
        is_itself_ignored = self.git_vouches_for_nothing or any(
            place.prefix + path in self._taken_though_ignored for path in place.paths
        )

        def passes_over(entry: WalkEntry) -> bool:
            if not is_itself_ignored and entry.real_path in self.ignored:
                left_out.append(entry)
                return True
            # Git cannot tell an ignored skill's private files from the others, and the outputs may well be committed.
            if is_itself_ignored and may_hold_secrets(entry.on_disk.name):
                remarks.note("left-out", self.tree.at(entry.path), "left out, since such a file often holds secrets")
                return True
            return False

        files = dict(folder.files)
        for entry in _belonging_to(place, hidden, self.tree.root):
            for path, content in _read_leniently(self.tree, entry, passes_over, remarks).items():
                files[path.removeprefix(place.prefix)] = content
        if left_out:
            _remark_on_ignored(folder, place, left_out, remarks)

        statuses = {path: self.tree.files[place.prefix + path].on_disk.stat() for path in files}
        executable = frozenset(path for path, status in statuses.items() if mode_of(status) == "executable")
        return replace(folder, files=dict(sorted(files.items())), executable=executable, remarks=remarks.diagnostics)


def _by_skill(entries: Sequence[WalkEntry], grouping: Grouping) -> defaultdict[str | None, list[WalkEntry]]:
    """The entries by the prefix of the skill that they stand in, or by None."""
    prefixes = {place.prefix for place in grouping.places}
    grouped: defaultdict[str | None, list[WalkEntry]] = defaultdict(list)
    for entry in entries:
        grouped[_longest_prefix(entry.path, prefixes)].append(entry)
    return grouped


def _longest_prefix(path: str, prefixes: Container[str]) -> str | None:
    while path:
        path, slash, _name = path.rpartition("/")
        if path + slash in prefixes:
            return path + slash
    return None


def _is_kept_by_git(place: SkillPaths, ignored: Sequence[WalkEntry]) -> bool:
    """Whether a skill stands without its ignored entries. A pattern such as `personal/*` may spare its README."""
    if any(entry.path.removeprefix(place.prefix).lower() == layout.ROUTER.lower() for entry in ignored):
        return False
    return any(is_page(path) and not is_about_a_folder(path) for path in place.paths)


def _looks_like_a_skill(entry: WalkEntry) -> bool:
    return "/" not in entry.path and any(os.path.exists(Path(entry.on_disk, name)) for name in _SIGNS_OF_A_SKILL)


def _belonging_to(place: SkillPaths, hidden: Sequence[WalkEntry], root: Path) -> list[WalkEntry]:
    """Those of the hidden entries in a skill's folder that are part of the skill."""
    if not place.has_own_page:
        return [entry for entry in hidden if entry.path.removeprefix(place.prefix).lower().startswith(_CARRIED_FOLDERS)]
    if not place.prefix and _is_a_project(root):
        return [entry for entry in hidden if "/" in entry.path]
    return list(hidden)


def _is_a_project(folder: Path) -> bool:
    return folder.resolve() == Path.cwd() or any((folder / name).is_file() for name in (FILE_NAME, layout.SYNC_RECORD))


def _read_leniently(tree: TreeReader, entry: WalkEntry, passes_over: PassesOver, remarks: Report) -> dict[str, bytes]:
    """The files at and below a hidden entry. Few people look at those, so a fault there does not stop a build."""
    faults = Report()
    files: dict[str, bytes] = {}
    with faults.collecting():
        try:
            files = tree.read(tree.take([entry], passes_over, faults), faults)
        except OSError as error:
            raise io_failure(error) from None
    for fault in faults.diagnostics:
        is_past_the_total = fault.file == tree.at("").file
        at = tree.at(entry.path) if is_past_the_total else Position(fault.file)
        remarks.warning(fault.code, at, f"left out: {fault.message}", fault.hint)
    return files


def _remark_on_ignored(folder: SkillFolder, place: SkillPaths, entries: Sequence[WalkEntry], remarks: Report) -> None:
    names = sorted(
        entry.path.removeprefix(place.prefix) + ("/" if entry.on_disk.is_dir(follow_symlinks=False) else "")
        for entry in entries
    )
    names.sort(key=_may_hold_rules, reverse=True)
    listed = ", ".join(names[:_NAMES_SHOWN])
    if len(names) > _NAMES_SHOWN:
        listed += f" and {len(names) - _NAMES_SHOWN:,} more"
    message = f"left out, since git ignores it: {listed}"
    if _may_hold_rules(names[0]):
        remarks.warning("git-ignored", folder.at(""), message, "To build it, change .gitignore or use `git add -f`.")
    else:
        remarks.note("git-ignored", folder.at(""), message)


def _may_hold_rules(name: str) -> bool:
    return name.lower().partition("/")[0] in RULE_FOLDERS and (is_page(name) or name.endswith("/"))
