"""The Stop gate. It runs once a turn, so it may import what `review` and `verify` need."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from rulefold.base.diagnostics import Report, RulefoldError
from rulefold.files.git_changes import GitChanges
from rulefold.hooks.conversation_change import ConversationStart
from rulefold.hooks.message import violation_lines
from rulefold.hooks.table import AgentTable
from rulefold.hooks.tasks import ConversationTask
from rulefold.model import stop_replies
from rulefold.model.ref import RuleRef
from rulefold.project.root import Workplace
from rulefold.selection.joining import with_upstream
from rulefold.selection.library import Library
from rulefold.selection.receipt_files import read_receipt, verify_either
from rulefold.selection.receipts import Receipt, ReceiptFile
from rulefold.selection.review.findings import TriggeredRule, Violation
from rulefold.selection.review.receipt_check import HOW_TO_JUDGE, judgements_of, selected_in
from rulefold.selection.review.run import CodeChange, Reviewer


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


def check_stop(table: AgentTable, task: ConversationTask) -> GateOutcome:
    """Review what the conversation changed, and then check its receipt, if one is asked for."""
    root, memory = Path(table.root), task.memory
    reviewer = Reviewer.of(_library(table), Workplace(root, root).settings())
    start = ConversationStart.recalled(memory, reviewer.git) if reviewer.git.is_a_repository() else None
    outcome = GateOutcome()
    triggered: list[TriggeredRule] = []
    changed_files = None
    try:
        # As for an edit, the files to leave out are those of the last sync.
        as_synced = replace(reviewer, ignored=table.synced.get("ignored", reviewer.ignored))
        # Outside a repository there is no start, and no change is known.
        change = as_synced.working_tree_since(start.commit) if start else CodeChange([])
        found = as_synced.review(replace(change, files=start.own_part(change.files, reviewer.git)) if start else change)
    except RulefoldError as error:
        outcome.warnings.append(f"the changes could not be reviewed: {error.diagnostics[0].message}")
    else:
        changed_files = _state_of(change, table) if start else None
        triggered = [rule for rule in found.rules if table.reaches_agent(rule.ref)]
        outcome.problems += _told([one for one in found.violations if table.reaches_agent(one.ref)])
        outcome.warnings += [warning.message for warning in found.diagnostics if memory.note(warning.message)]

    verdict = _ReceiptVerdict()
    if task.receipt:
        verdict = _check_receipt(table, reviewer, task.has_an_old_receipt(changed_files), triggered)
    if verdict.problems:
        outcome.problems += [_advice(table, start, reviewer.git), *verdict.problems]
    outcome.selected = list(verdict.selected)
    outcome.unjudged = [rule.ref for rule in triggered if rule.ref not in verdict.judged]
    return outcome


def _state_of(change: CodeChange, table: AgentTable) -> str:
    """A checksum that stays the same until one more file is changed, or one of these again."""
    paths = sorted({file.path for file in change.files} - {table.synced["receipt"]})
    files = [Path(table.root, path) for path in paths]
    return str(zlib.crc32(ascii([(file, file.is_file() and file.stat().st_mtime_ns) for file in files]).encode()))


def _told(violations: Sequence[Violation]) -> list[str]:
    if not violations:
        return []
    told = [(f"{one.file}:{one.line}", one.ref, one.message) for one in violations]
    return [stop_replies.VIOLATIONS, *violation_lines(told)]


def _advice(table: AgentTable, start: ConversationStart | None, git: GitChanges) -> str:
    name, command = table.synced["receipt"], table.synced["command"]
    demand = stop_replies.receipt_demand(command, name)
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
    table: AgentTable, reviewer: Reviewer, is_old: bool, triggered: Sequence[TriggeredRule]
) -> _ReceiptVerdict:
    name = table.synced["receipt"]
    file = Path(table.root, name)
    if not file.is_file():
        return _ReceiptVerdict(["There is no receipt yet."])
    try:
        receipt_file = read_receipt(file)
        if isinstance(receipt_file, ReceiptFile) and is_old:
            return _ReceiptVerdict(["The receipt is older than this conversation's work. Write it anew for this task."])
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
    """Those of the root, and of each package. A client that borrows the hook has no folders of its own."""
    homes = table.synced["homes"]
    folders = set((homes.get(table.agent) or next(iter(homes.values()), {})).values())
    libraries = [Library.in_folder(Path(table.root, folder)) for folder in sorted(folders)]
    joined = None
    for library in filter(None, libraries):
        joined = with_upstream(joined, library, library.catalog.skills) if joined else library
    if joined is None:
        raise FileNotFoundError("the installed skills are missing; run `rulefold sync`")
    return joined
