"""The completion gate: a task is done when its receipt is complete, current and passed."""

from rulefold.base.diagnostics import Diagnostic, Report
from rulefold.selection.library import Library
from rulefold.selection.receipt_check import ReceiptCheck, SetsBySkill, code_and_ref
from rulefold.selection.receipts import ReceiptFile


def verify(
    library: Library, file: ReceiptFile, selection_only: bool = False, against: ReceiptFile | None = None
) -> tuple[Diagnostic, ...]:
    """A receipt's problems; none when it holds. `against` is an auditor's receipt, which must agree with it."""
    report = Report()
    own = ReceiptCheck(library, file, report)
    own_sets = own.check_selection()
    if not selection_only:
        own.check_verdicts(own_sets, needs_all=True)

    if against:
        auditors = ReceiptCheck(library, against, report)
        auditors_sets = auditors.check_selection()
        _report_differences(own, own_sets, auditors_sets, auditors_file=against.name)
        if not selection_only:  # an auditor may give a selection alone, but a verdict that is given counts
            auditors.check_verdicts(auditors_sets, needs_all=False)
    return report.diagnostics


def _report_differences(own: ReceiptCheck, ours: SetsBySkill, theirs: SetsBySkill, auditors_file: str) -> None:
    """Report each skill that only one receipt covers, and each rule that the two put in different sets."""
    for name in sorted(ours.keys() ^ theirs.keys()):
        covering = own.file.name if name in ours else auditors_file
        own.report.error("differs", own.file.at(name), f"only {covering} covers `{name}`")

    for name in sorted(ours.keys() & theirs.keys()):
        for entry in own.library.catalog.skills[name].rules:
            here, there = ours[name].get(entry.ref), theirs[name].get(entry.ref)
            if here and there and here != there:
                message = f"{code_and_ref(entry)} is `{here}` here, and `{there}` in {auditors_file}"
                own.report.error("differs", own.file.at(name, entry.id), message)
