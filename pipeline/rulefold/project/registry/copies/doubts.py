"""What the user is told where a file's base is not certain, so that no change is left out or undone unseen."""

from typing import NamedTuple

from rulefold.base.diagnostics import Report
from rulefold.base.text import plural
from rulefold.project.registry.copies.bases import BaseDoubt
from rulefold.project.registry.copies.record import FileBase
from rulefold.project.registry.copies.state import CopyState

_CODE = "unknown-base"
_FILES_NAMED = 5
_NAME_THE_BASE = "If that is wrong, push again with --base and the version that the folder came from."


class _DoubtWording(NamedTuple):
    finding: str
    on_a_push: str
    on_a_pull: str
    hint_for_a_push: str


_WORDINGS: dict[BaseDoubt, _DoubtWording] = {
    "older branch": _DoubtWording(
        "git has taken this back to before your last pull or push",
        "going back is not proposed",
        "it is brought up to date",
        "If you mean to go back, pull and commit, make the change again, and push.",
    ),
    "put back": _DoubtWording(
        "this lacks all that was approved since its last commit, as after `git restore` or `git clean`",
        "going back is not proposed",
        "it is brought up to date",
        "If you mean to go back, push with --allow-undo. If not, pull.",
    ),
    "rolled back": _DoubtWording(
        "this holds a change that was approved and then rolled back",
        "that change is not proposed again",
        "that change is taken out",
        "If you want it after all, pull and commit, make the change again, and push.",
    ),
    "guessed": _DoubtWording(
        "this folder was never pulled",
        "this is taken for an edit of the version that it is most like",
        "this is taken for an edit of the version that it is most like",
        _NAME_THE_BASE,
    ),
    "missing": _DoubtWording(
        "nothing shows that this folder ever had this file",
        "its deletion is not proposed",
        "it is written",
        _NAME_THE_BASE,
    ),
}


def tell_of_doubts(copy: CopyState, report: Report, is_push: bool) -> None:
    """One warning for each kind of doubt."""
    for doubt, wording in _WORDINGS.items():
        paths = [path for path, its_doubt in copy.doubts.items() if its_doubt == doubt]
        if not paths:
            continue
        first, *others = paths
        message = f"{wording.finding}, so {wording.on_a_push if is_push else wording.on_a_pull}"
        if others:
            message += f"; the same goes for {', '.join(others[:_FILES_NAMED])}"
        if others[_FILES_NAMED:]:
            message += f" and {plural(len(others) - _FILES_NAMED, 'other file')}"
        report.warning(_CODE, copy.at(first), message, wording.hint_for_a_push if is_push else "")


def refuse_what_may_be_an_old_folder(copy: CopyState) -> None:
    """A file that is exactly an earlier version, beside other edits, may be meant, or may be left from a backup.

    Where git has the file, its history has already told the two apart.
    """
    edited = list(filter(copy.is_edited, copy.bases))
    undone = {path: earlier for path in edited if (earlier := _earlier_version(copy, path))}
    if not undone or len(undone) == len(edited) or copy.branch.is_tracked:
        return
    report = Report()
    for path, earlier in undone.items():
        rule_set = copy.published.rule_set_of(path, earlier.version + 1) - 1
        hint = (
            f"If the folder is an older one, name its version: --base {rule_set if rule_set > 0 else 'N'}. "
            "If you mean to go back, pass --allow-undo."
        )
        message = f"this is the file's version {earlier.version} again, which would undo approved changes"
        report.error("conflict", copy.at(path), message, hint)
    report.raise_errors()


def _earlier_version(copy: CopyState, path: str) -> FileBase | None:
    """The version before its base that a file is the same as, unless going back to that is known to be meant."""
    local_hash = copy.hash_of(path)
    if path not in copy.local or (path, local_hash) in copy.meant:
        return None
    before_the_base = copy.published.versions(path)[: max(copy.bases[path].version - 1, 0)]
    return next((version for version in reversed(before_the_base) if version.hash == local_hash), None)
