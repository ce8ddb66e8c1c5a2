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
from rulefold.project.registry.copies import doubts
from rulefold.project.registry.copies.record import FileBase, PushedProposal, RecordStore
from rulefold.project.registry.copies.state import CopyState, TrackedPush, read_state
from rulefold.project.registry.merging import content_hash, line_of_marker, saved_like

_Proposed = dict[str, ProposedFile]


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
    with RecordStore(client, folder).locked() as store:
        copy = read_state(client, store, folder, read_tree(folder), report, base=request.base)
        if request.base is None:
            doubts.tell_of_guesses(copy, report)
            if not request.allows_undo:
                doubts.refuse_what_may_be_an_old_folder(copy)
        proposed = _merge_edits(copy, report)
        report.raise_errors()

        replaced, proposed = _share_out(client, copy, proposed, request)
        proposal = None
        if proposed:
            proposal = client.propose(list(proposed.values()), request.message, replaces=replaced)
            _tell_of_closed_proposals(copy, proposed, report)
            _track(copy, proposal, proposed, replaced)
        copy.note_if_behind(report)
        copy.save(report)
    return PushResult(proposal, report.diagnostics)


def _merge_edits(copy: CopyState, report: Report) -> _Proposed:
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
    target = Target(copy.folder, is_all_generated=True)
    with target.locked():
        target.apply([Change(path, copy.local.get(path), content) for path, content in marked.items()])
    for path, content in marked.items():
        copy.local[path] = content
        copy.bases[path] = copy.published.base(path)  # the file now holds the registry's side too
    copy.save(report)
    for path in conflicts:
        copy.report_conflict(path, report)


def _share_out(
    client: Client, copy: CopyState, proposed: _Proposed, request: PushRequest
) -> tuple[str | None, _Proposed]:
    """The open proposal that this push updates, and the files that the folder's other open proposals do not hold."""
    related = [
        push
        for push in copy.pushes
        if push.proposal["status"] == "open" and push.is_from_this_branch and push.pushed.files.keys() & proposed.keys()
    ]
    if related:
        name = client.me()["name"].casefold()
        related = [push for push in related if push.proposal["author"].casefold() == name]
    current = [push for push in related if _is_current(copy, push, proposed)]

    replaced = None
    if request.update:
        replaced = client.proposal(request.update)["id"]
    elif related and not request.is_separate:
        latest = ([push for push in related if push not in current] or related)[-1]
        if "replacedBy" not in latest.proposal:
            return None, proposed  # the first release's server cannot replace a proposal
        replaced = latest.pushed.id
    elsewhere = {path for push in current if push.pushed.id != replaced for path in push.pushed.files}
    return replaced, {path: file for path, file in proposed.items() if path not in elsewhere}


def _is_current(copy: CopyState, push: TrackedPush, proposed: _Proposed) -> bool:
    """Whether an open proposal has its files just as they would be proposed now."""
    is_whole = len(push.pushed.files) == len(push.proposal["files"])
    return is_whole and all(
        path in proposed and base == _base_once_approved(copy, proposed[path])
        for path, base in push.pushed.files.items()
    )


def _base_once_approved(copy: CopyState, file: ProposedFile) -> FileBase:
    local_hash = copy.hash_of(file.path)
    is_merged = content_hash(file.content) != local_hash
    return FileBase(file.base + 1, local_hash, copy.local.get(file.path) if is_merged else None)


def _track(copy: CopyState, proposal: ProposalDetails, proposed: _Proposed, replaced: str | None) -> None:
    files = {path: _base_once_approved(copy, file) for path, file in proposed.items()}
    pushed = PushedProposal(proposal["id"], proposal["created"], files, copy.git)
    others = [push for push in copy.pushes if push.pushed.id not in (replaced, pushed.id)]
    copy.pushes = [*others, TrackedPush(pushed, proposal, is_from_this_branch=True)]


def _tell_of_closed_proposals(copy: CopyState, proposed: _Proposed, report: Report) -> None:
    """A change that was turned down stays in the folder, and so comes along with the next push."""
    for pushed, proposal, _ in copy.pushes:
        again = [path for path, base in pushed.files.items() if path in proposed and base.hash == copy.hash_of(path)]
        if again and proposal["status"] in ("rejected", "withdrawn"):
            others = f" and {plural(len(again) - 1, 'other file')}" if again[1:] else ""
            message = f"the change to this file{others} was {proposal['status']} in {pushed.id}, and is proposed again"
            hint = "If that is not meant, undo it and push again. `rulefold registry get` prints the approved file."
            report.warning("proposed-again", copy.at(again[0]), message, hint)
