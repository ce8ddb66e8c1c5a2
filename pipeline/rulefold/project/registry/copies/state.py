"""A copy as a pull or a push finds it: its files, their bases, and what became of its proposals."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from rulefold.base.diagnostics import Position, Report, RulefoldError
from rulefold.base.text import plural
from rulefold.files.git_history import BEFORE_ANY_COMMIT, GitMark, git_mark, is_tracked, may_have_gone_back
from rulefold.project.registry.answers import ProposalDetails
from rulefold.project.registry.client import RULES_FOLDER, Client
from rulefold.project.registry.copies.bases import BaseFinder, FoundBase, GitStanding
from rulefold.project.registry.copies.published import PublishedPast
from rulefold.project.registry.copies.record import (
    NO_FILE,
    CopyRecord,
    FileBase,
    HashesSeen,
    PushedProposal,
    RecordStore,
)
from rulefold.project.registry.merging import MergedFile, content_hash, line_of_marker, merge_file


class TrackedPush(NamedTuple):
    """A proposal from this copy, with what the registry says of it now."""

    pushed: PushedProposal
    proposal: ProposalDetails
    is_from_this_branch: bool


@dataclass
class CopyState:
    """Changes to `local`, `bases` and `pushes` are what `save` records."""

    folder: Path
    local: dict[str, bytes]
    published: PublishedPast
    bases: dict[str, FileBase]
    pushes: list[TrackedPush]
    """Those that were not approved."""
    finder: BaseFinder
    found: Mapping[str, FoundBase]
    store: RecordStore
    git: GitMark | None

    def at(self, path: str, line: int = 1) -> Position:
        return Position((self.folder / path).as_posix(), line)

    def hash_of(self, path: str) -> str:
        return content_hash(self.local.get(path))

    def is_edited(self, path: str) -> bool:
        return self.hash_of(path) != self.bases.get(path, NO_FILE).hash

    def is_behind(self, path: str) -> bool:
        return self.published.base(path).hash != self.bases.get(path, NO_FILE).hash

    def merged(self, path: str) -> MergedFile:
        """A file with both the copy's changes and the registry's."""
        ours, theirs = self.local.get(path), self.published.sources.file(path).content
        if not self.is_edited(path):
            return MergedFile(theirs)
        if not self.is_behind(path):
            return MergedFile(ours)
        if line_of_marker(ours):
            return MergedFile(ours, is_conflict=True)  # one conflict is not to be put inside another
        return merge_file(self.published.content(path, self.bases[path]), ours, theirs)

    def report_conflict(self, path: str, report: Report) -> None:
        """Tell of a conflict, once the file is as it will stay."""
        if line := line_of_marker(self.local.get(path)):
            message = "you and the registry have both changed this, and the file now shows both sides"
            hint = (
                "Keep the text that you want, delete the lines of markers, and push. An empty side has deleted the "
                "file. `rulefold registry pull --force` drops all your changes instead."
            )
            report.error("conflict", self.at(path, line), message, hint)
            return
        has_it = self.published.sources.file(path).content is not None
        take_theirs = f"save `rulefold registry get {RULES_FOLDER}{path}` over it" if has_it else "delete it"
        hint = (
            f"To take the registry's side, {take_theirs}. To keep yours, pull, and then push with "
            f"--base {self.published.sources.version}."
        )
        report.error("conflict", self.at(path), "you and the registry have both changed this, and it is not text", hint)

    def save(self, report: Report) -> None:
        """Record the copy. A proposal is forgotten once the folder has given up its changes."""
        pushes = []
        for pushed, proposal, is_from_this_branch in self.pushes:
            if proposal["status"] != "open":
                files = {path: base for path, base in pushed.files.items() if base.hash == self.hash_of(path)}
            elif is_from_this_branch:
                files = {path: base for path, base in pushed.files.items() if self.is_edited(path)}
            else:
                files = pushed.files
            if files:
                pushes.append(replace(pushed, files=files))
            elif proposal["status"] == "open":
                message = f"{pushed.id} is still open, although this folder no longer holds its changes"
                hint = f"If it is not wanted, run `rulefold registry withdraw {pushed.id}`."
                report.note("still-open", self.at(""), message, hint)
        self.store.save(CopyRecord.of(self.bases, pushes, self.git))

    def note_if_behind(self, report: Report) -> None:
        if count := sum(self.is_behind(path) and self.bases[path].content is None for path in self.bases):
            message = f"the registry has changed {plural(count, 'file')} since this folder was last brought up to date"
            report.note("stale-copy", self.at(""), message, "Run `rulefold registry pull`.")


def read_state(
    client: Client,
    store: RecordStore,
    folder: Path,
    local: dict[str, bytes],
    report: Report,
    version: int | None = None,
    base: int | None = None,
) -> CopyState:
    """Compare a folder with the rule set `version`, by default the latest. `base` overrules all else on its bases."""
    # A folder that was emptied is a new copy, and not one whose every file is to be deleted.
    record = store.load(report) if local else None
    git = git_mark(folder)
    # Proposals are asked for first, so that the sources have every version that one of them has published.
    pushes = _tracked_pushes(client, record, folder, git)
    published = PublishedPast(client, client.sources(version))
    approved = [push for push in pushes if push.proposal["status"] == "approved" and push.is_from_this_branch]
    others = [push for push in pushes if push.proposal["status"] != "approved"]

    open_pushes = [push.pushed for push in others if push.proposal["status"] == "open"]
    finder = BaseFinder(
        folder=folder,
        local=local,
        published=published,
        recorded=_recorded_bases(record, approved, published) if local else {},
        git=_git_standing(folder, record, git) if local else GitStanding(),
        proposed={(path, file.hash) for pushed in open_pushes for path, file in pushed.files.items()},
    )
    if base is None:
        found = finder.find()
    else:
        named = PublishedPast(client, client.sources(base))
        found = {path: FoundBase(named.base(path), "record") for path in sorted({*local, *published.sources.files})}
    bases = {path: one.base for path, one in found.items()}
    return CopyState(folder, local, published, bases, others, finder, found, store, git)


def _tracked_pushes(
    client: Client, record: CopyRecord | HashesSeen | None, folder: Path, git: GitMark | None
) -> list[TrackedPush]:
    tracked = []
    for pushed in record.pushes if isinstance(record, CopyRecord) else ():
        try:
            proposal = client.proposal(pushed.id)
        except RulefoldError as error:
            if error.diagnostics[0].code != "not-found":
                raise
            continue
        if proposal["created"] == pushed.created:  # otherwise, it went to another registry
            tracked.append(TrackedPush(pushed, proposal, _is_on_the_same_branch(folder, pushed.git, git)))
    return tracked


def _is_on_the_same_branch(folder: Path, then: GitMark | None, now: GitMark | None) -> bool:
    """A new branch that was started from that one counts as the same."""
    if then is None or now is None:
        return True
    has_the_same_name = then.branch == now.branch and then.branch.startswith("refs/")
    return has_the_same_name or not may_have_gone_back(folder, then, now)


def _recorded_bases(
    record: CopyRecord | HashesSeen | None, approved: list[TrackedPush], published: PublishedPast
) -> dict[str, FileBase] | None:
    """The record's bases, moved on by the copy's approved proposals. None if it does not fit this registry."""
    if record is None:
        return None
    if not isinstance(record, CopyRecord):
        return {path: published.last_reached(path, hashes) for path, hashes in record.items()}

    recorded = dict(record.files)
    for push in approved:
        for path, base in push.pushed.files.items():
            if base.version > recorded.get(path, NO_FILE).version:
                recorded[path] = base
    bases = {}
    for path, base in recorded.items():
        recognised = published.recognised(path, base)
        if recognised is None:
            return None
        bases[path] = recognised
    return bases


def _git_standing(folder: Path, record: CopyRecord | HashesSeen | None, now: GitMark | None) -> GitStanding:
    if now is None:
        return GitStanding()
    then = (record.git or BEFORE_ANY_COMMIT) if isinstance(record, CopyRecord) else None
    return GitStanding(is_tracked(folder), then != now, may_have_gone_back(folder, then, now))
