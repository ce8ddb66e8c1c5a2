"""`adopt --undo`: every file as it was before, byte for byte."""

from dataclasses import dataclass
from pathlib import Path

from rulefold.adoption.adopt.record import AdoptionRecord, load_runs
from rulefold.base.diagnostics import Diagnostic, Report
from rulefold.base.formats import dump_json
from rulefold.files.project_files import ProjectFiles
from rulefold.files.writer import Change, Target
from rulefold.model.layout import ADOPTION_RECORD, SYNC_RECORD

_HOW_TO_GO_ON = "Set your edit aside and undo again, or revert the commit that holds the adoption."


@dataclass(frozen=True)
class Undone:
    changes: list[Change]
    diagnostics: tuple[Diagnostic, ...]


def undo_adoption(root: Path, dry_run: bool = False) -> Undone:
    """Take back every run, the last first. A run with a file that was edited since stays, as do those before it."""
    project = ProjectFiles.open(root)
    if dry_run:
        return _work_out(project)[0]
    target = Target(root)
    with target.locked():
        undone, empty_folders = _work_out(project)
        target.apply(undone.changes)
        target.make_folders(empty_folders)
    return undone


def _work_out(project: ProjectFiles) -> tuple[Undone, list[str]]:
    report = Report()
    runs = load_runs(project)
    restored: dict[str, bytes | None] = {}
    empty_folders: list[str] = []
    while runs:
        states = runs[-1].states(project.with_pending(restored))
        edited = [path for path, state in states.items() if state == "edited"]
        for path in edited:
            report.error("edited-since", project.at(path), "this file was changed after it was adopted", _HOW_TO_GO_ON)
        if edited:
            break
        run = runs.pop()
        restored.update({path: file.before for path, file in run.files.items() if states[path] == "adopted"})
        empty_folders += run.empty_folders
    if not restored:
        report.raise_errors()
    elif project.read(SYNC_RECORD) is not None:
        message = "what `sync` installed is still there"
        report.note("stale-sync", project.at(SYNC_RECORD), message, "Run `rulefold sync`, or `rulefold sync --remove`.")

    # The text is back in its files before any topic goes, and the record goes last.
    target = Target(project.root)
    contents = dict(sorted(restored.items(), key=lambda entry: entry[1] is None))
    contents[ADOPTION_RECORD] = dump_json(AdoptionRecord(runs=runs)) if runs else None
    changes = [Change(path, target.read(path), content) for path, content in contents.items()]
    return Undone([change for change in changes if change.before != change.after], report.diagnostics), empty_folders
