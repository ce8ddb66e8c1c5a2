"""A change of upstream skills, told in order: propose, review, check, store."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from rulefold.adoption.upstream.comparing import check_the_build, reviews_between
from rulefold.adoption.upstream.proposal import SourcesProposal
from rulefold.adoption.upstream.review import SkillReview
from rulefold.adoption.upstream.settings_file import SettingsEditor
from rulefold.adoption.upstream.trial import TrialBuild
from rulefold.base.diagnostics import Diagnostic, Position, Report, RulefoldError
from rulefold.base.settings import FILE_NAME, Settings, parse_settings
from rulefold.base.text import plural
from rulefold.files.git import ignored_paths
from rulefold.files.last_build import as_last_built
from rulefold.files.ownership import OwnedFiles
from rulefold.files.sources import SkillFolder
from rulefold.files.writer import Change, Target
from rulefold.model import layout
from rulefold.model.upstream import Upstream
from rulefold.project.fetching.names import listed
from rulefold.project.sources import read_own_skills_if_any
from rulefold.project.upstream.copies import ProjectCopies, copy_folder, read_copies, users_files
from rulefold.project.upstream.edits import report_edits
from rulefold.project.upstream.merging import merged_lock
from rulefold.project.upstream.store import store

ProposingStep = Callable[[SourcesProposal], None]
_ROOT = Path()
_OWN_SKILLS_NAMED = 10


@dataclass(frozen=True)
class SourceMove:
    """A source before and after. It is None where the project does not have it."""

    before: Upstream | None
    after: Upstream | None


@dataclass(frozen=True)
class UpstreamResult:
    sources: list[SourceMove]
    skills: list[SkillReview]
    diagnostics: tuple[Diagnostic, ...]
    was_stored: bool


def change_upstream(
    propose: ProposingStep, dry_run: bool = False, force: bool = False, with_diffs: bool = False
) -> UpstreamResult:
    """Change the project whose root is the working folder. With any error, or in a dry run, nothing is written.

    With `force`, copies that were edited by hand are replaced.
    """
    with nullcontext() if dry_run else Target(_ROOT).locked():
        return _change(propose, dry_run, force, with_diffs)


def _change(propose: ProposingStep, dry_run: bool, force: bool, with_diffs: bool) -> UpstreamResult:
    report = Report()
    written = Target(_ROOT).read(FILE_NAME)
    settings = as_last_built(parse_settings(written))
    old = _read_old_state(settings)
    own = _own_skills(settings, report)
    proposal = SourcesProposal(settings, old, own, SettingsEditor(written), report, list(old.lock.sources))
    propose(proposal)

    new_settings = proposal.editor.content()
    before = TrialBuild(own, {folder.name: folder for folder in old.folders}, settings)
    after = TrialBuild(own, proposal.folders, as_last_built(parse_settings(new_settings)))
    reviews = list(reviews_between(before, after, with_diffs, report))
    check_the_build(before, after, reviews, proposal)
    if not force:
        _refuse_to_lose_edits(proposal, report)
    if Target(_ROOT).read(FILE_NAME) != written:
        report.error(
            "changed-meanwhile", Position(FILE_NAME), "this file was saved while the command ran", "Run it again."
        )
    if own and written is None and not _was_built_or_synced(settings):
        names = listed([folder.name for folder in own], _OWN_SKILLS_NAMED)
        hint = f"If this folder is not meant for agents, name another with `skills` in {FILE_NAME}."
        report.warning("own-skills", Position(settings.skills), f"`sync` will install these too: {names}", hint)

    is_stored = not dry_run and not report.failed
    if is_stored:
        # Without a skill of its own, a project needs an empty lock for `build` and `sync` to take out what they wrote.
        needs_a_lock = proposal.sources or (not own and _was_built_or_synced(settings))
        lock = proposal.lock if needs_a_lock else None
        store(_ROOT, old, lock, list(proposal.fresh.values()), Change(FILE_NAME, written, new_settings))
        _warn_of_ignored_copies(proposal, report)
    return UpstreamResult(_moves(proposal), reviews, report.diagnostics, is_stored)


def _read_old_state(settings: Settings) -> ProjectCopies:
    """During a merge, the lock may be one side's only, or hold conflict markers."""
    with suppress(RulefoldError):
        copies = read_copies(_ROOT)
        if all(map(copies.lock.pin_of, settings.sources)):
            return copies
    return read_copies(_ROOT, merged_lock(_ROOT, settings.sources))


def _own_skills(settings: Settings, report: Report) -> list[SkillFolder]:
    try:
        return read_own_skills_if_any(settings)
    except RulefoldError as error:
        report.extend(replace(found, severity="warning") for found in error.diagnostics)
        return []


def _refuse_to_lose_edits(proposal: SourcesProposal, report: Report) -> None:
    old = proposal.old
    kept = proposal.folders.keys() - proposal.fresh.keys()
    for name, copy in old.skills.items():
        if copy.holds_work and name not in kept:
            report_edits(copy, report)
    for name in proposal.fresh.keys() - old.skills.keys():
        if users_files(Target(_ROOT), copy_folder(name), old.interrupted.owned if old.interrupted else OwnedFiles()):
            message = f"this folder is in the way, and {layout.LOCK_FILE} does not know it"
            report.error("not-ours", Position(copy_folder(name)), message, "Move it, or replace it with --force.")


def _was_built_or_synced(settings: Settings) -> bool:
    return Path(settings.out, layout.MANIFEST).is_file() or Path(layout.SYNC_RECORD).is_file()


def _warn_of_ignored_copies(proposal: SourcesProposal, report: Report) -> None:
    paths = [f"{copy_folder(name)}/{path}" for name, folder in proposal.fresh.items() for path in folder.files]
    ignored = ignored_paths(_ROOT, [layout.LOCK_FILE, *paths]) if paths else set()
    if ignored:
        message = f"git ignores {plural(len(ignored), 'file')} that a fresh clone needs, such as this one"
        hint = f"Commit them with `git add -f {layout.LOCK_FILE} {layout.UPSTREAM_COPIES}`."
        report.warning("ignored-copy", Position(min(ignored)), message, hint)


def _moves(proposal: SourcesProposal) -> list[SourceMove]:
    old = [locked for locked in proposal.old.lock.sources if locked not in proposal.sources]
    moves = []
    for locked in proposal.sources:
        if locked not in proposal.old.lock.sources:
            earlier = next((other for other in old if other.source.url == locked.source.url), None)
            old = [other for other in old if other is not earlier]
            moves.append(SourceMove(earlier.upstream if earlier else None, locked.upstream))
    return [*moves, *(SourceMove(locked.upstream, None) for locked in old)]
