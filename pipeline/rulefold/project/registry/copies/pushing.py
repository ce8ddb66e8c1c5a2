"""Proposing a copy's own changes, merged with what the registry has changed meanwhile."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rulefold.base.diagnostics import Diagnostic, Report
from rulefold.base.text import as_text, plural
from rulefold.files.trees import read_tree
from rulefold.files.writer import Change, Target
from rulefold.project.registry.answers import ProposalDetails
from rulefold.project.registry.client import Client, ProposedFile
from rulefold.project.registry.copies import doubts, updates
from rulefold.project.registry.copies.opening import MergeOptions, read_state
from rulefold.project.registry.copies.record import PushedProposal, RecordStore
from rulefold.project.registry.copies.state import CopyState, TrackedPush
from rulefold.project.registry.copies.updates import ProposedFiles
from rulefold.project.registry.merging import content_hash, line_of_marker, saved_like


class PushRequest(NamedTuple):
    message: str = ""
    base: int | None = None
    """The rule set that the folder is based on, where the user knows better than we do."""
    update: str | None = None
    """The proposal to replace. By default, it is the open one that this folder has pushed."""
    is_separate: bool = False
    """Whether the folder's open proposals stay as they are, and their changes out of the new one."""
    allows_undo: bool = False


class PushResult(NamedTuple):
    proposal: ProposalDetails | None
    """None when there was nothing to propose."""
    diagnostics: tuple[Diagnostic, ...]


def push(client: Client, folder: Path, request: PushRequest) -> PushResult:
    """Propose a folder's changes. Only a conflict changes a file in it, which then shows both sides."""
    report = Report()
    replaced = updates.own_open_proposal(client, request.update) if request.update else None
    with RecordStore(client, folder).locked() as store:
        asked = MergeOptions(base=request.base, allows_undo=request.allows_undo)
        copy = read_state(client, store, read_tree(folder), asked, report)
        if request.base is None:
            doubts.refuse_what_may_be_an_old_folder(copy)
        doubts.tell_of_doubts(copy, report, is_push=True)
        proposed = _merge_edits(copy, report)
        report.raise_errors()

        related = updates.related_proposals(client, copy, proposed)
        if not replaced and not request.is_separate:
            replaced = updates.next_to_update(copy, related, proposed)
        staying_open = [push for push in related if push.pushed.id != replaced]
        proposed = updates.without_the_files_of(staying_open, copy, proposed, report)

        proposal = None
        if proposed:
            proposal = client.propose(list(proposed.values()), request.message, replaces=replaced)
            _tell_of_withdrawn_proposals(copy, proposed, report)
            updates.tell_of_what_was_left_out(copy, proposal, replaced, report)
            _track(copy, proposal, proposed, replaced)
        copy.note_if_behind(report)
        copy.save(report)
    return PushResult(proposal, report.diagnostics)


def _merge_edits(copy: CopyState, report: Report) -> ProposedFiles:
    """Each edited file as it would stand in the latest rules. Conflicts are reported, and shown in their files."""
    proposed = {}
    conflicts = {}
    for path in filter(copy.is_edited, copy.bases):
        merged, theirs = copy.merged(path), copy.published.sources.file(path)
        if merged.is_conflict or line_of_marker(merged.content):
            conflicts[path] = merged.content
        elif content_hash(merged.content) != content_hash(theirs.content):
            proposed[path] = ProposedFile(
                path, theirs.version, _as_the_registry_saves_it(merged.content, theirs.content)
            )
    if conflicts:
        _show_conflicts(copy, conflicts, report)
    return proposed


def _as_the_registry_saves_it(ours: bytes | None, theirs: bytes | None) -> bytes | None:
    """The line endings and BOM that an editor or git gave a file are no change of its author's."""
    if not ours or not theirs or as_text(ours) is None or as_text(theirs) is None:
        return ours
    converted = saved_like(theirs, ours)
    return ours if converted == saved_like(ours, ours) else converted


def _show_conflicts(copy: CopyState, conflicts: Mapping[str, bytes | None], report: Report) -> None:
    marked = {path: content for path, content in conflicts.items() if content and content != copy.local.get(path)}
    target = Target(copy.store.folder, is_all_generated=True)
    with target.locked():
        target.apply([Change(path, copy.local.get(path), content) for path, content in marked.items()])
    for path, content in marked.items():
        copy.take_in(path, content)
    copy.save(report)
    for path in conflicts:
        copy.report_conflict(path, report)


def _track(copy: CopyState, proposal: ProposalDetails, proposed: ProposedFiles, replaced: str | None) -> None:
    files = {path: updates.base_once_approved(copy, file) for path, file in proposed.items()}
    pushed = PushedProposal(proposal["id"], proposal["created"], files, copy.git)
    others = [push for push in copy.pushes if push.pushed.id not in (replaced, pushed.id)]
    copy.pushes = [*others, TrackedPush(pushed, proposal, is_from_this_branch=True)]


def _tell_of_withdrawn_proposals(copy: CopyState, proposed: ProposedFiles, report: Report) -> None:
    """Such a change stays in the folder, and so comes along with the next push. The server tells of rejected ones."""
    for pushed, proposal, _ in copy.pushes:
        again = [path for path, base in pushed.files.items() if path in proposed and base.hash == copy.hash_of(path)]
        if again and proposal["status"] == "withdrawn":
            others = f" and {plural(len(again) - 1, 'other file')}" if again[1:] else ""
            message = f"the change to this file{others} was withdrawn in {pushed.id}, and is proposed again"
            hint = "If that is not meant, undo it and push again. `rulefold registry discard FILE` undoes a whole file."
            report.warning("proposed-again", copy.at(again[0]), message, hint)
