"""Reading a copy's state from its record, its files, git and the registry."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rulefold.base.diagnostics import Report, RulefoldError
from rulefold.files.git_history import BEFORE_ANY_COMMIT, GitMark, git_mark, has_gone_back
from rulefold.project.registry.client import Client
from rulefold.project.registry.copies.bases import BaseFinder, FoundBase
from rulefold.project.registry.copies.branch import BranchEvidence
from rulefold.project.registry.copies.published import PublishedPast
from rulefold.project.registry.copies.record import NO_FILE, CopyRecord, FileBase, PushedProposal, RecordStore
from rulefold.project.registry.copies.state import CopyState, TrackedPush
from rulefold.project.registry.merging import content_hash


class MergeOptions(NamedTuple):
    """What the user has said of how to compare a folder with the registry."""

    version: int | None = None
    """The rule set to compare with. By default, it is the latest."""
    base: int | None = None
    """The rule set that the folder started from, which overrules all that we could find."""
    allows_undo: bool = False


def read_state(
    client: Client, store: RecordStore, local: dict[str, bytes], asked: MergeOptions, report: Report
) -> CopyState:
    folder = store.folder
    # A folder that was emptied is a new copy, and not one whose every file is to be deleted.
    record = store.load(report) if local else CopyRecord.empty()
    git = git_mark(folder)
    # Proposals are asked for first, so that the sources have every version that one of them has published.
    pushes = _tracked_pushes(client, record, folder, local, git) if record else []
    approved = [push for push in pushes if push.proposal["status"] == "approved"]
    merged_pushes = _merged_pushes(record, approved)
    published = PublishedPast(client, client.sources(asked.version), merged_pushes)
    recorded = _recorded_bases(record, approved, published) if record else None

    paths = sorted({*local, *published.sources.files})
    differing = {path for path in paths if content_hash(local.get(path)) != published.base(path).hash}
    branch = BranchEvidence(folder, differing, _last_seen(record), git if local else None)
    meant = {(path, content_hash(local.get(path))) for path in differing} if asked.allows_undo else _as_proposed(pushes)
    if asked.base is None:
        finder = BaseFinder(local, published, recorded, branch, meant)
        found = {path: finder.base_of(path) for path in paths}
    else:
        named = PublishedPast(client, client.sources(asked.base), merged_pushes=[])
        found = {path: FoundBase(named.base(path)) for path in paths}

    return CopyState(
        store=store,
        local=local,
        published=published,
        branch=branch,
        git=git,
        recorded=recorded or {},
        bases={path: one.base for path, one in found.items()},
        doubts={path: one.doubt for path, one in found.items() if one.doubt},
        meant=meant,
        pushes=[push for push in pushes if push not in approved],
        released_hashes=record.released_hashes if record else {},
    )


def _last_seen(record: CopyRecord | None) -> GitMark | None:
    """Where git stood when the record was written. The first release did not note that."""
    if record is None or record.is_from_the_first_release:
        return None
    return record.git or BEFORE_ANY_COMMIT


def _tracked_pushes(
    client: Client, record: CopyRecord, folder: Path, local: Mapping[str, bytes], git: GitMark | None
) -> list[TrackedPush]:
    tracked = []
    for pushed in record.pushes:
        try:
            proposal = client.proposal(pushed.id)
        except RulefoldError as error:
            if error.diagnostics[0].code != "not-found":
                raise
            continue
        if proposal["created"] == pushed.created:  # otherwise, it went to another registry
            is_from_here = _is_held_as_pushed(pushed, local) or _is_on_the_same_branch(folder, pushed.git, git)
            tracked.append(TrackedPush(pushed, proposal, is_from_here))
    return tracked


def _is_held_as_pushed(pushed: PushedProposal, local: Mapping[str, bytes]) -> bool:
    """As after its branch was renamed, or merged into this one. Missing files alone prove nothing."""
    is_each_the_same = all(content_hash(local.get(path)) == base.hash for path, base in pushed.files.items())
    return is_each_the_same and any(path in local for path in pushed.files)


def _is_on_the_same_branch(folder: Path, then: GitMark | None, now: GitMark | None) -> bool:
    """A new branch that was started from that one counts as the same."""
    if then is None or now is None:
        return True
    has_the_same_name = then.branch == now.branch and then.branch.startswith("refs/")
    return has_the_same_name or not has_gone_back(folder, then, now)


def _as_proposed(pushes: list[TrackedPush]) -> set[tuple[str, str]]:
    """The paths and hashes of the files that are in an open proposal just as the folder had them."""
    return {
        (path, base.hash)
        for pushed, proposal, _ in pushes
        for path, base in pushed.files.items()
        if proposal["status"] == "open" and base.content is None
    }


def _merged_pushes(record: CopyRecord | None, approved: list[TrackedPush]) -> list[tuple[str, FileBase]]:
    new_ones = [
        (path, base) for push in approved for path, base in push.pushed.files.items() if base.content is not None
    ]
    return [*(record.merged_pushes if record else ()), *new_ones]


def _recorded_bases(
    record: CopyRecord, approved: list[TrackedPush], published: PublishedPast
) -> Mapping[str, FileBase] | None:
    """The record's bases, moved on by the copy's approved proposals. None if it does not fit this registry."""
    recorded = dict(record.files)
    for path, hashes in record.released_hashes.items():
        recorded[path] = published.last_reached(path, hashes, recorded.get(path, NO_FILE))
    for push in approved:
        for path, base in push.pushed.files.items():
            if push.is_from_this_branch and base.version > recorded.get(path, NO_FILE).version:
                recorded[path] = base

    bases = {}
    for path, base in recorded.items():
        recognised = published.recognised(path, base)
        if recognised is None:
            return None
        bases[path] = recognised
    return bases
