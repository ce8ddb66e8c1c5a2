"""A receipt of format 1: one task's selection from the index and, later, a verdict for each selected rule.

`review/receipts.py` has format 2, which is bound to the change.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from msgspec import Struct

from rulefold.base.diagnostics import Position, failure
from rulefold.base.formats import line_of, load_json
from rulefold.base.text import decode, runs
from rulefold.model.catalog import Entry, SkillRouting
from rulefold.model.graph import Selection
from rulefold.model.ref import RuleRef
from rulefold.selection.library import Library

FORMAT = 1


# These four have no docstrings, which would become part of the published schema.
class Verdict(Struct, frozen=True):
    verdict: str = ""
    evidence: str | list[str] | None = ""


class Group(Struct, frozen=True):
    rules: list[str]
    reason: str | None = ""


class SkillReceipt(Struct, frozen=True, rename="camel"):
    digest: str
    selected: list[str] = []
    unknown: list[str] = []
    not_applicable: list[Group] = []
    verdicts: dict[str, Verdict] = {}


class Receipt(Struct, frozen=True):
    format: int
    skills: dict[str, SkillReceipt]


@dataclass(frozen=True)
class ReceiptFile:
    """A receipt together with its text, so that a problem can be shown at its line."""

    receipt: Receipt
    name: str
    text: str

    def at(self, skill: str, key: str = "") -> Position:
        """Where a skill's part begins, or where `key` is first quoted from there on."""
        start = max(self.text.find(f'"{skill}"'), 0)
        lines_above = self.text.count("\n", 0, start)
        line_in_part = line_of(f'"{key}"', self.text[start:]) if key else 1
        return Position(self.name, lines_above + line_in_part)


def parse_receipt(data: bytes, name: str) -> ReceiptFile:
    """Read a receipt's JSON. `name` names it in errors."""
    receipt = load_json(data, Receipt, name)
    if receipt.format != FORMAT:
        message = f"the receipt has format {receipt.format}; upgrade rulefold"
        raise failure("newer-format", Position(name), message)
    return ReceiptFile(receipt, name, decode(data, name))


def draft(library: Library, selection: Selection, reason: str = "", earlier: Receipt | None = None) -> Receipt:
    """A receipt for a selection, with the verdicts still to be given. `reason` says why the other rules do not apply.

    Verdicts and reasons that an earlier receipt gave under the same digest are kept.
    """
    chosen = set(selection.rules)
    skills = {}
    for name in selection.skills:
        skill = library.catalog.skills[name]
        before = earlier.skills.get(name) if earlier else None
        if before is None or before.digest != skill.digest:
            before = SkillReceipt(skill.digest)
        selected = [entry for entry in skill.rules if entry.ref in chosen]
        skills[name] = SkillReceipt(
            skill.digest,
            selected=[entry.id for entry in selected],
            not_applicable=_not_applicable(library, skill, chosen, before.not_applicable, reason),
            verdicts={entry.id: _verdict_so_far(entry, before) for entry in selected},
        )
    return Receipt(FORMAT, skills)


def code_ranges(entries: Sequence[Entry]) -> list[str]:
    """The shortest way to list some rules of one skill, such as `R1` and `R3-R9`."""
    codes = {entry.number: entry.code for entry in entries}
    ranges = []
    for numbers in runs(sorted(codes)):
        first, last = codes[numbers[0]], codes[numbers[-1]]
        ranges.append(first if first == last else f"{first}-{last}")
    return ranges


def _not_applicable(
    library: Library, skill: SkillRouting, chosen: Collection[RuleRef], earlier: Sequence[Group], reason: str
) -> list[Group]:
    """A skill's unselected rules, in groups. Those that have a reason keep it, and the rest share the new one."""
    ungrouped = {entry.ref: entry for entry in skill.enabled_rules() if entry.ref not in chosen}
    groups = []
    for group in earlier:
        if not group.reason:
            continue
        members = []
        for name in group.rules:
            for entry in library.resolve(name, skill=skill.name):
                if entry.ref in ungrouped:
                    members.append(entry)
                    del ungrouped[entry.ref]
        if members:
            groups.append(Group(code_ranges(members), group.reason))
    if ungrouped:
        groups.append(Group(code_ranges(list(ungrouped.values())), reason))
    return groups


def _verdict_so_far(entry: Entry, before: SkillReceipt) -> Verdict:
    return before.verdicts.get(entry.id) or before.verdicts.get(entry.code) or Verdict("UNKNOWN")
