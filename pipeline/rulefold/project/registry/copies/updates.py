"""Which of a folder's open proposals a push updates. Each file belongs to the one that already has it."""

from collections.abc import Mapping

from rulefold.base.diagnostics import Report
from rulefold.project.registry.client import Client, ProposedFile
from rulefold.project.registry.copies.record import FileBase
from rulefold.project.registry.copies.state import CopyState, TrackedPush
from rulefold.project.registry.merging import content_hash

ProposedFiles = Mapping[str, ProposedFile]


def related_proposals(client: Client, copy: CopyState, proposed: ProposedFiles) -> list[TrackedPush]:
    """The caller's open proposals from this branch that have any of these files, oldest first."""
    related = [
        push
        for push in copy.pushes
        if push.proposal["status"] == "open"
        and "replacedBy" in push.proposal  # the first release's server cannot replace one
        and push.is_from_this_branch
        and push.pushed.files.keys() & proposed.keys()
    ]
    name = client.me()["name"].casefold() if related else ""
    return [push for push in related if push.proposal["author"].casefold() == name]


def next_to_update(copy: CopyState, related: list[TrackedPush], proposed: ProposedFiles) -> str | None:
    """The newest proposal that is behind the folder or, if none is, the newest of all."""
    behind = [push for push in related if not _is_current(copy, push, proposed)]
    candidates = behind or related
    return candidates[-1].pushed.id if candidates else None


def without_the_files_of(
    others: list[TrackedPush], copy: CopyState, proposed: ProposedFiles, report: Report
) -> ProposedFiles:
    """What is left to propose beside the proposals that stay open."""
    for push in others:
        if not _is_current(copy, push, proposed):
            first = min(push.pushed.files.keys() & proposed.keys())
            message = f"this is left out, since {push.pushed.id} has it, and that proposal is not up to date"
            report.warning("still-open", copy.at(first), message, "Push once more, without --new, to update it.")
    elsewhere = {path for push in others for path in push.pushed.files}
    return {path: file for path, file in proposed.items() if path not in elsewhere}


def base_once_approved(copy: CopyState, file: ProposedFile) -> FileBase:
    local_hash = copy.hash_of(file.path)
    is_merged = content_hash(file.content) != local_hash
    return FileBase(file.base + 1, local_hash, copy.local.get(file.path) if is_merged else None)


def _is_current(copy: CopyState, push: TrackedPush, proposed: ProposedFiles) -> bool:
    """Whether an open proposal has its files just as they would be proposed now."""
    is_whole = len(push.pushed.files) == len(push.proposal["files"])
    return is_whole and all(
        path in proposed and base == base_once_approved(copy, proposed[path])
        for path, base in push.pushed.files.items()
    )
