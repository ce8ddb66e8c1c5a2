"""A copy as a pull or a push finds it: its files, their bases, and what became of its proposals."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from rulefold.base.diagnostics import Position, Report
from rulefold.base.text import plural
from rulefold.files.git_history import GitMark
from rulefold.project.registry.answers import ProposalDetails
from rulefold.project.registry.copies.bases import BaseDoubt
from rulefold.project.registry.copies.branch import BranchEvidence
from rulefold.project.registry.copies.published import PublishedPast
from rulefold.project.registry.copies.record import NO_FILE, CopyRecord, FileBase, PushedProposal, RecordStore
from rulefold.project.registry.merging import MergedFile, content_hash, line_of_marker, merge_file

_MERGED_PUSHES_KEPT = 100


class TrackedPush(NamedTuple):
    """A proposal from this copy, with what the registry says of it now."""

    pushed: PushedProposal
    proposal: ProposalDetails
    is_from_this_branch: bool


@dataclass
class CopyState:
    """A pull or push changes this as it goes, and then saves it."""

    store: RecordStore
    local: dict[str, bytes]
    published: PublishedPast
    branch: BranchEvidence
    git: GitMark | None
    recorded: Mapping[str, FileBase]
    bases: dict[str, FileBase]
    doubts: dict[str, BaseDoubt]
    meant: Collection[tuple[str, str]]
    """The paths and hashes of files that are surely meant as they stand."""
    pushes: list[TrackedPush]
    """Those that were not approved."""
    released_hashes: Mapping[str, list[str]]

    def at(self, path: str, line: int = 1) -> Position:
        return Position((self.store.folder / path).as_posix(), line)

    def take_in(self, path: str, content: bytes | None) -> None:
        """Note that a file has been given this content, which holds the registry's side."""
        self.bases[path] = self.published.base(path)
        self.doubts.pop(path, None)
        if content is None:
            self.local.pop(path, None)
        else:
            self.local[path] = content

    def hash_of(self, path: str) -> str:
        return content_hash(self.local.get(path))

    def is_edited(self, path: str) -> bool:
        return self.hash_of(path) != self.bases.get(path, NO_FILE).hash

    def is_behind(self, path: str) -> bool:
        return self.published.base(path).hash != self.bases.get(path, NO_FILE).hash

    def merged(self, path: str) -> MergedFile:
        """A file with both the copy's changes and the registry's."""
        ours, theirs = self.local.get(path), self.published.sources.file(path).content
        if not self.is_behind(path):
            return MergedFile(ours)
        if not self.is_edited(path):
            return MergedFile(theirs)
        if line_of_marker(ours):
            return MergedFile(ours, is_conflict=True)  # one conflict is not to be put inside another
        return merge_file(self.published.content(path, self.bases[path]), ours, theirs)

    def report_conflict(self, path: str, report: Report) -> None:
        """Tell of a conflict, once the file is as it will stay."""
        if line := line_of_marker(self.local.get(path)):
            message = "you and the registry have both changed this, and the file now shows both sides"
            hint = (
                "Keep the text that you want, delete the lines of markers, and push. An empty side has deleted the "
                "file. `rulefold registry discard` on the file takes the registry's side instead."
            )
            report.error("conflict", self.at(path, line), message, hint)
            return
        hint = (
            "To take the registry's side, run `rulefold registry discard` on it. To keep yours, pull, and then push "
            f"with --base {self.published.sources.version}."
        )
        report.error("conflict", self.at(path), "you and the registry have both changed this, and it is not text", hint)

    def save(self, report: Report) -> None:
        # Until a pull settles it, the user can still say that going back was meant.
        put_back = {path: self.recorded[path] for path, doubt in self.doubts.items() if doubt == "put back"}
        record = replace(
            CopyRecord.empty(),
            files={path: base for path, base in (self.bases | put_back).items() if base != NO_FILE},
            pushes=self._pushes_to_remember(report),
            git=self.git,
            merged_pushes=self.published.merged_pushes[-_MERGED_PUSHES_KEPT:],
            released_hashes={
                path: [self.hash_of(path)] for path in self.released_hashes if self._awaits_approval(path)
            },
        )
        self.store.save(record)

    def _awaits_approval(self, path: str) -> bool:
        """Whether a file is still as the first release pushed it."""
        return self.is_edited(path) and self.hash_of(path) in self.released_hashes[path]

    def _pushes_to_remember(self, report: Report) -> list[PushedProposal]:
        """A proposal is forgotten once the folder has given up its changes."""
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
        return pushes

    def note_if_behind(self, report: Report) -> None:
        if count := sum(self.is_behind(path) and self.bases[path].content is None for path in self.bases):
            message = f"the registry has newer versions of {plural(count, 'file')}"
            report.note("stale-copy", self.at(""), message, "Run `rulefold registry pull`.")
