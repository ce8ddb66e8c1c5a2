"""Hold a bound receipt against the change as it now is."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rulefold.base.diagnostics import Diagnostic, Report
from rulefold.model.graph import RuleGraph
from rulefold.model.ref import RuleRef
from rulefold.selection.library import is_digest
from rulefold.selection.receipt_check import code_and_ref
from rulefold.selection.review.evidence import EvidenceCheck
from rulefold.selection.review.findings import Review
from rulefold.selection.review.receipts import RECHECK, BoundReceiptFile, RuleJudgement, change_digest
from rulefold.selection.review.run import ChangeRequest, CodeChange, Reviewer

HOW_TO_JUDGE = "Give each rule `PASS FILE:LINE`, or `N/A` and a reason."

Judgements = dict[RuleRef, tuple[str, RuleJudgement]]
"""By rule: the name under which the receipt lists it, and what it says."""


def verify_bound(
    reviewer: Reviewer, file: BoundReceiptFile, selection_only: bool = False, against: BoundReceiptFile | None = None
) -> tuple[Diagnostic, ...]:
    """A receipt's problems; none when it holds. `against` is an auditor's receipt, which must agree with it."""
    report = Report()
    names = [one.name for one in (file, against) if one]
    change = reviewer.read(ChangeRequest(file.receipt.base), receipts=names)
    found = reviewer.review(change)

    own = _BoundCheck(reviewer, file, change, report)
    judgements = own.check_selection(found)
    if not selection_only:
        own.check_verdicts(judgements, needs_all=True)
        for violation in found.violations:
            message = f"this breaks `{violation.ref}`: {violation.message}"
            report.extend([Diagnostic("violation", "error", violation.file, violation.line, message)])

    if against:
        auditors = _BoundCheck(reviewer, against, change, report)
        theirs = auditors.check_selection(found)
        if not selection_only:  # an auditor may give a selection alone, but a verdict that is given counts
            auditors.check_verdicts(theirs, needs_all=False)
        for ref in sorted(set(selected_in(judgements)) ^ set(selected_in(theirs))):
            selecting = file if ref in selected_in(judgements) else against
            report.error("differs", file.at(ref), f"only {selecting.name} selects `{ref}`")
    return report.diagnostics


def judgements_of(reviewer: Reviewer, file: BoundReceiptFile, report: Report) -> Judgements:
    judgements: Judgements = {}
    for name, written in file.receipt.rules.items():
        with report.collecting():
            for entry in reviewer.library.resolve(name, file.at(name)):
                if entry.ref in judgements:
                    report.error("in-two-sets", file.at(name), f"{code_and_ref(entry)} is listed twice")
                elif not entry.disabled:
                    judgements[entry.ref] = (name, RuleJudgement.read(written))
    return judgements


def selected_in(judgements: Judgements) -> Sequence[RuleRef]:
    return [ref for ref, (_name, judgement) in judgements.items() if judgement.word != "N/A"]


@dataclass(frozen=True)
class _BoundCheck:
    """The checks of one receipt. They add what they find to `report`."""

    reviewer: Reviewer
    file: BoundReceiptFile
    change: CodeChange
    report: Report

    def check_selection(self, found: Review) -> Judgements:
        """Check that it is current, and that each rule that is due is selected or, where it may be, dismissed."""
        self._check_is_current(found)
        judgements = judgements_of(self.reviewer, self.file, self.report)
        for rule in found.rules:
            if rule.ref not in judgements and not rule.is_only_required:
                message = f"`{rule.ref}` is triggered at {rule.file}:{rule.line}, but neither selected nor dismissed"
                self.report.error("in-no-set", self.file.at("rules"), message, HOW_TO_JUDGE)
        selected = selected_in(judgements)
        for ref in found.on_completion:
            if ref not in selected:
                message = f"`{ref}` is due on completion, and must be selected"
                self.report.error("missing-required", self.file.at(ref if ref in judgements else "rules"), message)
        for name, judgement in judgements.values():
            if judgement.word == "N/A" and not any(map(str.isalnum, judgement.rest)):
                self.report.error("missing-reason", self.file.at(name), f"`{name}` is dismissed without a reason")

        graph = RuleGraph(self.reviewer.library.catalog)
        selection = graph.select(selected)
        for ref in selection.rules:
            if ref not in selected and ref not in found.on_completion:
                message = f"`{ref}` must be selected too: {graph.reason(selection.causes[ref])}"
                self.report.error("missing-required", self.file.at(ref), message)
        return judgements

    def check_verdicts(self, judgements: Judgements, needs_all: bool) -> None:
        """Check the verdicts that are given. With `needs_all`, each selected rule must have one."""
        evidence = EvidenceCheck(self.reviewer.root, self.change, Path(self.file.name).resolve())
        for ref, (name, judgement) in judgements.items():
            at = self.file.at(name)
            if judgement.word == "PASS":
                # A completion rule is met by something that was done, such as running the tests.
                needs_a_line = not self.reviewer.library.catalog.rules[ref].required_on_completion
                if problem := evidence.problem(judgement.rest, needs_a_line):
                    self.report.error("missing-evidence", at, f"the evidence for `{ref}` {problem}")
            elif judgement.word == "FAIL":
                self.report.error("failed-verdict", at, f"`{ref}` is FAIL, not PASS")
            elif judgement.word == RECHECK and needs_all:
                hint = f"Judge it again, and take out the word {RECHECK}."
                self.report.error("failed-verdict", at, f"`{ref}` was judged before the last edit", hint)
            elif not judgement.word and needs_all:
                self.report.error("missing-evidence", at, f"`{ref}` has no verdict", HOW_TO_JUDGE)

    def _check_is_current(self, found: Review) -> None:
        receipt = self.file.receipt
        renew = f"Run `rulefold review {self.change.base} --receipt {self.file.name}`."
        if receipt.change != change_digest(self.change, self.reviewer.root):
            message = "the files have changed since this was written"
            self.report.error("stale-receipt", self.file.at("change"), message, renew)
        due = {RuleRef(rule.ref).skill: "" for rule in found.rules if rule.ref in receipt.rules}
        for name, digest in (due | receipt.digests).items():
            with self.report.collecting():
                if not is_digest(digest, self.reviewer.library.skill(name, self.file.at(name))):
                    message = f"`{name}` has changed since this was written"
                    self.report.error("stale-digest", self.file.at(name), message, renew)
