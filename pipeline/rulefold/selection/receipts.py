"""A receipt records one task's selection and, once the work is done, a verdict for each selected rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from rulefold.base.diagnostics import Position, failure
from rulefold.base.formats import line_of, load_json
from rulefold.base.text import decode, runs
from rulefold.files.sources import read_file
from rulefold.model.catalog import Entry
from rulefold.model.graph import Selection
from rulefold.selection.library import Library

FORMAT = 1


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
    receipt: Receipt
    name: str
    text: str

    def at(self, skill: str, needle: str = "") -> Position:
        start = max(self.text.find(f'"{skill}"'), 0)
        line = line_of(f'"{needle}"', self.text[start:]) if needle else 1
        return Position(self.name, self.text.count("\n", 0, start) + line)


def parse_receipt(data: bytes, name: str) -> ReceiptFile:
    receipt = load_json(data, Receipt, name)
    if receipt.format != FORMAT:
        raise failure(
            "newer-format", Position(name), f"the receipt has format {receipt.format}; this rulefold reads {FORMAT}"
        )
    return ReceiptFile(receipt, name, decode(data, name))


def read_receipt(file: Path) -> ReceiptFile:
    return parse_receipt(read_file(file), file.as_posix())


def draft(library: Library, selection: Selection, reason: str = "", earlier: Receipt | None = None) -> Receipt:
    """Verdicts and reasons that an earlier receipt gave under the same digest are kept."""
    chosen, skills = set(selection.rules), {}
    for name in selection.skills:
        skill = library.catalog.skills[name]
        before = earlier.skills.get(name) if earlier else None
        before = before if before and before.digest == skill.digest else SkillReceipt(skill.digest)
        rest = {entry.ref: entry for entry in skill.rules if entry.ref not in chosen}
        groups = []
        for group in filter(lambda group: group.reason, before.not_applicable):
            held = [rest.pop(e.ref) for rule in group.rules for e in library.resolve(rule, skill=name) if e.ref in rest]
            groups += [Group(code_ranges(held), group.reason)] * bool(held)
        groups += [Group(code_ranges([*rest.values()]), reason)] * bool(rest)
        selected = [entry for entry in skill.rules if entry.ref in chosen]
        verdicts = {
            e.id: before.verdicts.get(e.id) or before.verdicts.get(e.code) or Verdict("UNKNOWN") for e in selected
        }
        skills[name] = SkillReceipt(skill.digest, [entry.id for entry in selected], [], groups, verdicts)
    return Receipt(FORMAT, skills)


def code_ranges(entries: Sequence[Entry]) -> list[str]:
    """The rules of one skill."""
    codes = {entry.number: entry.code for entry in entries}
    return [f"{codes[run[0]]}-{codes[run[-1]]}" if run[1:] else codes[run[0]] for run in runs(sorted(codes))]
