"""Which of a folder's open proposals a push updates. Each file belongs to the one that already has it."""

from collections.abc import Mapping

from rulefold.base.diagnostics import Position, Report, failure
from rulefold.project.registry.answers import ProposalDetails
from rulefold.project.registry.client import RULES_FOLDER, Client, ProposedFile
from rulefold.project.registry.copies.record import FileBase
from rulefold.project.registry.copies.state import CopyState, TrackedPush
from rulefold.project.registry.merging import content_hash

ProposedFiles = Mapping[str, ProposedFile]


def own_open_proposal(client: Client, name: str) -> str:
    """The id of a proposal that the user has named, provided that they can update it."""
    proposal = client.proposal(name)
    at = Position(client.url)
    if proposal["status"] != "open":
        successor = f" by {proposal['replacedBy']}" if proposal.get("replacedBy") else ""
        message = f"{proposal['id']} is already {proposal['status']}{successor}"
        raise failure("conflict", at, message, "Push without --update.")
    if proposal["author"].casefold() != client.me()["name"].casefold():
        raise failure("no-access", at, f"only {proposal['author']}, who made {proposal['id']}, can update it")
    return proposal["id"]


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
            report.warning("still-open", copy.at(first), message, "A plain `rulefold registry push` updates it.")
    elsewhere = {path for push in others for path in push.pushed.files}
    return {path: file for path, file in proposed.items() if path not in elsewhere}


def tell_of_what_was_left_out(copy: CopyState, update: ProposalDetails, replaced: str | None, report: Report) -> None:
    """The folder may have lost a change without its owner thinking of the proposal, as by `git stash`."""
    for path in update.get("leftOut", ()):
        message = f"{replaced} had a change to this file that {update['id']} does not have"
        hint = f"If that is not meant, make it again and push. `rulefold registry proposals {replaced}` still shows it."
        report.warning("dropped-change", copy.at(path.removeprefix(RULES_FOLDER)), message, hint)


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
