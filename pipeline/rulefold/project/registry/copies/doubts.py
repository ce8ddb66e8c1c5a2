"""What a push says where a file's base is not certain, so that no change is left out or undone unseen."""

from rulefold.base.diagnostics import Report
from rulefold.base.text import plural
from rulefold.project.registry.client import RULES_FOLDER
from rulefold.project.registry.copies.record import NO_FILE, FileBase
from rulefold.project.registry.copies.state import CopyState

_CODE = "unknown-base"


def tell_of_guesses(copy: CopyState, report: Report) -> None:
    recorded = copy.finder.recorded
    if recorded is None:
        _tell_of_a_folder_without_a_record(copy, report)
        return
    older = [path for path, found in copy.found.items() if found.base.version < recorded.get(path, NO_FILE).version]
    if older and copy.finder.git.may_have_gone_back:
        others = f" and {plural(len(older) - 1, 'other file')}" if older[1:] else ""
        message = f"git has taken this{others} back to before your last pull or push; going back is not proposed"
        hint = f"To propose the folder just as it is, push with --base {copy.published.sources.version}."
        report.note(_CODE, copy.at(older[0]), message, hint)
        return
    for path in older:
        version, latest = copy.bases[path].version, copy.published.base(path).version
        message = f"this is taken for a file that git has put back to version {version}, so going back is not proposed"
        hint = f"To propose it, run `rulefold registry rollback {RULES_FOLDER}{path} --to {version} --base {latest}`."
        report.warning(_CODE, copy.at(path), message, hint)


def refuse_what_may_be_an_old_folder(copy: CopyState) -> None:
    """A file that is exactly an earlier version, beside other edits, may be meant, or may be left from a backup.

    Where git has the file, its history has already told the two apart.
    """
    if copy.finder.git.is_tracked:
        return
    edited = list(filter(copy.is_edited, copy.bases))
    undone = {path: earlier for path in edited if (earlier := _earlier_version(copy, path))}
    if len(undone) == len(edited):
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
    """The version before its base that a file is the same as, unless going back to that is already proposed."""
    local_hash = copy.hash_of(path)
    if path not in copy.local or (path, local_hash) in copy.finder.proposed:
        return None
    before_the_base = copy.published.versions(path)[: max(copy.bases[path].version - 1, 0)]
    return next((version for version in reversed(before_the_base) if version.hash == local_hash), None)


def _tell_of_a_folder_without_a_record(copy: CopyState, report: Report) -> None:
    hint = "If that is wrong, push again with --base and the version that the folder came from."
    earliest = copy.finder.earliest_rule_set()
    for path, (base, source) in copy.found.items():
        if source != "guess":
            continue
        if path not in copy.local:
            if 0 < copy.published.rule_set_of(path, 1) <= earliest:
                message = "nothing shows that this folder ever had this file, so its deletion is not proposed"
                report.warning(_CODE, copy.at(path), message, hint)
        elif base != NO_FILE and copy.is_edited(path) and len(copy.published.versions(path)) > 1:
            message = f"this folder was never pulled, so this is taken for an edit of the file's version {base.version}"
            report.note(_CODE, copy.at(path), message, hint)
