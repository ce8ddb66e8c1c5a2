"""The Stop gate. It runs once a turn, so it may import what `review` and `verify` need."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from rulefold.base.diagnostics import Report, RulefoldError
from rulefold.files.git_changes import GitChanges
from rulefold.hooks.conversation_change import ConversationStart
from rulefold.hooks.memory import Memory
from rulefold.hooks.message import violation_lines
from rulefold.hooks.table import AgentTable
from rulefold.model.ref import RuleRef
from rulefold.project.root import Workplace
from rulefold.selection.joining import with_upstream
from rulefold.selection.library import Library
from rulefold.selection.receipts import Receipt, ReceiptFile
from rulefold.selection.review.findings import Review, TriggeredRule, Violation
from rulefold.selection.review.receipt_check import HOW_TO_JUDGE, judgements_of, selected_in
from rulefold.selection.review.run import CodeChange, Reviewer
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


class _ReceiptVerdict(NamedTuple):
    """What the gate makes of the receipt."""

    problems: Sequence[str] = ()
    selected: Sequence[RuleRef] = ()
    judged: Collection[str] = ()
    """The rules that it selects or dismisses."""


def check_stop(table: AgentTable, memory: Memory, work_began: float | None) -> GateOutcome:
    """Review what the conversation changed, and then check its receipt, if one is asked for."""
    root = Path(table.root)
    reviewer = Reviewer.of(_library(table), Workplace(root, root).settings())
    start = ConversationStart.recalled(memory, reviewer.git) if reviewer.git.is_a_repository() else None
    outcome = GateOutcome()
    triggered: list[TriggeredRule] = []
    try:
        # As for an edit, the files to leave out are those of the last sync.
        found = _review_since(start, replace(reviewer, ignored=table.synced.get("ignored", reviewer.ignored)))
    except RulefoldError as error:
        outcome.warnings.append(f"the changes could not be reviewed: {error.diagnostics[0].message}")
    else:
        triggered = [rule for rule in found.rules if table.reaches_agent(rule.ref)]
        outcome.problems += _told([one for one in found.violations if table.reaches_agent(one.ref)])
        outcome.warnings += [warning.message for warning in found.diagnostics if memory.note(warning.message)]

    verdict = _check_receipt(table, reviewer, work_began, triggered) if table.synced["receipt"] else _ReceiptVerdict()
    if verdict.problems:
        outcome.problems += [_advice(table, start, reviewer.git), *verdict.problems]
    outcome.selected = list(verdict.selected)
    outcome.unjudged = [rule.ref for rule in triggered if rule.ref not in verdict.judged]
    return outcome


def _review_since(start: ConversationStart | None, reviewer: Reviewer) -> Review:
    """Outside a repository there is no start, and no change is known."""
    if start is None:
        return reviewer.review(CodeChange([]))
    change = reviewer.working_tree_since(start.commit)
    return reviewer.review(replace(change, files=start.own_part(change.files, reviewer.git)))


def _told(violations: Sequence[Violation]) -> list[str]:
    if not violations:
        return []
    told = [(f"{one.file}:{one.line}", one.ref, one.message) for one in violations]
    return ["Before you stop, mend these:", *violation_lines(told)]


def _advice(table: AgentTable, start: ConversationStart | None, git: GitChanges) -> str:
    name, command = table.synced["receipt"], table.synced["command"]
    demand = f"Before you stop, `{command} verify {name}` must pass."
    if start is None:
        return (
            f"{demand} `{command} pack CODE… --receipt {name}` "
            "writes the draft; add the reasons, and a verdict with evidence for each selected rule."
        )
    base = start.base_for_a_receipt(git)
    since = "" if base == git.base_of() else f" {base}"
    advice = f"{demand} `{command} review{since} --receipt {name}` writes the draft. {HOW_TO_JUDGE}"
    return f"{advice} Leave alone any violation that is not of your making." if start.lines else advice


def _check_receipt(
    table: AgentTable, reviewer: Reviewer, work_began: float | None, triggered: Sequence[TriggeredRule]
) -> _ReceiptVerdict:
    name = table.synced["receipt"]
    file = Path(table.root, name)
    if not file.is_file():
        return _ReceiptVerdict(["There is no receipt yet."])
    try:
        receipt_file = read_receipt(file)
        if isinstance(receipt_file, ReceiptFile) and work_began and file.stat().st_mtime < work_began:
            return _ReceiptVerdict(["The receipt is older than this conversation's work."])
        found = verify_either(reviewer, receipt_file)
    except RulefoldError as error:
        return _ReceiptVerdict([f"{name}:{problem.line}: {problem.message}" for problem in error.diagnostics])
    # The review has told of this conversation's violations. Earlier ones are not the agent's to mend.
    if problems := [f"{name}:{problem.line}: {problem.message}" for problem in found if problem.code != "violation"]:
        return _ReceiptVerdict(problems)

    judged: Collection[str]
    if isinstance(receipt_file, ReceiptFile):
        skills = {name.lower() for name in receipt_file.receipt.skills}
        judged = {entry.ref for entry in reviewer.library.catalog if entry.skill in skills}
        selected: Sequence[RuleRef] = _selected(receipt_file.receipt, reviewer.library)
    else:
        judgements = judgements_of(reviewer, receipt_file, Report())
        judged, selected = judgements.keys(), selected_in(judgements)
    # It may be about other skills, or bound to less than the conversation changed, as after a commit.
    absent = [rule.ref for rule in triggered if rule.ref not in judged and not rule.is_only_required]
    if absent:
        return _ReceiptVerdict([f"The receipt does not speak of {ref}." for ref in absent], judged=judged)
    return _ReceiptVerdict((), selected, {rule.ref for rule in triggered})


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
