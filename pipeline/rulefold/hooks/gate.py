"""The Stop gate. It runs once a turn, so it may import what `review` and `verify` need."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rulefold.base.diagnostics import Report, RulefoldError
from rulefold.files.git_changes import GitChanges
from rulefold.hooks.conversation_change import base_of_conversation, without_earlier_changes
from rulefold.hooks.memory import Memory
from rulefold.hooks.message import violation_lines
from rulefold.hooks.table import AgentTable
from rulefold.model.ref import RuleRef
from rulefold.project.root import Workplace
from rulefold.selection.joining import with_upstream
from rulefold.selection.library import Library
from rulefold.selection.receipts import Receipt
from rulefold.selection.review.findings import TriggeredRule, Violation
from rulefold.selection.review.receipt_check import HOW_TO_JUDGE, judgements_of, selected_in
from rulefold.selection.review.receipts import BoundReceiptFile
from rulefold.selection.review.run import ChangeRequest, Reviewer
from rulefold.selection.run import read_receipt, verify_either


@dataclass
class GateOutcome:
    """What stands in the way of stopping."""

    problems: list[str] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)
    """The rules that the conversation's changes trigger, and of which no receipt speaks."""
    selected: list[RuleRef] = field(default_factory=list)
    """The rules that a passing receipt selected."""
    warnings: list[str] = field(default_factory=list)
    """For the user."""


def check_stop(table: AgentTable, memory: Memory, work_began: float | None) -> GateOutcome:
    """Review what the conversation changed, and then check its receipt, if one is asked for."""
    root = Path(table.root)
    reviewer = Reviewer.of(_library(table), Workplace(root, root).settings())
    outcome = GateOutcome()
    base = ""
    triggered: list[TriggeredRule] = []
    if GitChanges(root).is_a_repository():
        try:
            base = base_of_conversation(table.root, memory)
            found = reviewer.review(without_earlier_changes(reviewer.read(ChangeRequest(base)), memory))
        except RulefoldError as error:
            outcome.warnings.append(f"the changes could not be reviewed: {error.diagnostics[0].message}")
        else:
            triggered = [rule for rule in found.rules if table.reaches_agent(rule.ref)]
            outcome.problems += _told([one for one in found.violations if table.reaches_agent(one.ref)])
            outcome.warnings += [warning.message for warning in found.diagnostics if memory.note(warning.message)]

    outcome.unjudged = [rule.ref for rule in triggered]
    if table.synced["receipt"]:
        problems = _check_receipt(table, reviewer, work_began, triggered, outcome)
        outcome.problems += [_advice(table, base), *problems] if problems else []
    return outcome


def _told(violations: Sequence[Violation]) -> list[str]:
    if not violations:
        return []
    told = [(f"{one.file}:{one.line}", one.ref, one.message) for one in violations]
    return ["Before you stop, mend these:", *violation_lines(told)]


def _advice(table: AgentTable, base: str) -> str:
    """Without a `base` there is no change that a receipt could be bound to."""
    name, command = table.synced["receipt"], table.synced["command"]
    demand = f"Before you stop, `{command} verify {name}` must pass."
    if not base:
        return (
            f"{demand} `{command} pack CODE… --receipt {name}` "
            "writes the draft; add the reasons, and a verdict with evidence for each selected rule."
        )
    since = "" if base == GitChanges(Path(table.root)).base_of() else f" {base}"
    return f"{demand} `{command} review{since} --receipt {name}` writes the draft. {HOW_TO_JUDGE}"


def _check_receipt(
    table: AgentTable,
    reviewer: Reviewer,
    work_began: float | None,
    triggered: Sequence[TriggeredRule],
    outcome: GateOutcome,
) -> list[str]:
    """The receipt's problems. One that has none fills in the outcome's rules."""
    name = table.synced["receipt"]
    file = Path(table.root, name)
    if not file.is_file():
        return ["There is no receipt yet."]
    try:
        receipt_file = read_receipt(file)
        is_bound = isinstance(receipt_file, BoundReceiptFile)
        if not is_bound and work_began and file.stat().st_mtime < work_began:
            return ["The receipt is older than this conversation's work."]
        found = verify_either(reviewer, receipt_file)
    except RulefoldError as error:
        return [f"{name}:{problem.line}: {problem.message}" for problem in error.diagnostics]
    # The review has told of this conversation's violations. Earlier ones are not the agent's to mend.
    if problems := [f"{name}:{problem.line}: {problem.message}" for problem in found if problem.code != "violation"]:
        return problems

    if not isinstance(receipt_file, BoundReceiptFile):
        outcome.selected = _selected(receipt_file.receipt, reviewer.library)
        outcome.unjudged = [ref for ref in outcome.unjudged if ref not in outcome.selected]
        return []
    judgements = judgements_of(reviewer, receipt_file, Report())
    outcome.selected = list(selected_in(judgements))
    # It may be bound to less than the conversation changed, as after a commit.
    outcome.unjudged = [rule.ref for rule in triggered if rule.ref not in judgements and not rule.is_only_required]
    return [f"The receipt does not speak of {ref}." for ref in outcome.unjudged]


def _selected(receipt: Receipt, library: Library) -> list[RuleRef]:
    refs = []
    for skill, of_skill in receipt.skills.items():
        for name in of_skill.selected:
            refs += [entry.ref for entry in library.resolve(name, skill=skill.lower())]
    return refs


def _library(table: AgentTable) -> Library:
    """The registry's rules with the installed upstream ones, or else all that are installed for this agent."""
    if not table.published:
        return _installed(table)
    published = Library.of_pages(table.published["pages"])
    upstream = table.upstream["items"] if table.upstream else {}
    if upstream.keys().isdisjoint(table.synced["homes"].get(table.agent, {})):
        return published
    return with_upstream(published, _installed(table), upstream)


def _installed(table: AgentTable) -> Library:
    for folder in sorted(set(table.synced["homes"].get(table.agent, {}).values())):
        if library := Library.in_folder(Path(table.root, folder)):
            return library
    raise FileNotFoundError("the installed skills are missing; run `rulefold sync`")
