"""A receipt that is bound to a change: one line for each rule that applies, and a hash of the changed files."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal, NamedTuple

from msgspec import Struct

from rulefold.base import limits
from rulefold.base.diagnostics import Position, RulefoldError
from rulefold.base.formats import line_of, load_json
from rulefold.base.text import decode, sha256
from rulefold.model.ref import RuleRef
from rulefold.selection.library import Library, short_digest
from rulefold.selection.receipts import Receipt, ReceiptFile, parse_receipt
from rulefold.selection.review.run import CodeChange

BOUND_FORMAT: Final = 2
RECHECK = "RECHECK"

_HASH_DIGITS = 16
_JUDGEMENT = re.compile(r"(?is)\s*(?P<word>PASS|FAIL|N/?A|RECHECK)\b[\s:,–—-]*(?P<rest>.*)")


# It has no docstring, which would become part of the published schema.
class BoundReceipt(Struct, frozen=True):
    format: Literal[2]
    base: str
    change: str
    digests: dict[str, str]
    rules: dict[str, str]


class _Stated(Struct):
    """The one key that receipts of every format have."""

    format: int


@dataclass(frozen=True)
class BoundReceiptFile:
    """A receipt together with its text, so that a problem can be shown at its line."""

    receipt: BoundReceipt
    name: str
    text: str

    def at(self, key: str) -> Position:
        return Position(self.name, line_of(f'"{key}"', self.text))

    @property
    def summary(self) -> str:
        """It shows at a glance a receipt that dismisses everything."""
        words = [RuleJudgement.read(written).word for written in self.receipt.rules.values()]
        return f"{words.count('PASS')} PASS, {words.count('N/A')} N/A"


class RuleJudgement(NamedTuple):
    """What a receipt says of one rule."""

    word: str
    """PASS, FAIL, N/A or RECHECK. It is empty when the line starts with none of them."""
    rest: str
    """The evidence, or the reason."""

    @classmethod
    def read(cls, written: str) -> "RuleJudgement":
        match = _JUDGEMENT.fullmatch(written)
        if not match:
            return cls("", written.strip())
        return cls(match["word"].upper().replace("NA", "N/A"), match["rest"].strip())


def parse_any_receipt(data: bytes, name: str) -> ReceiptFile | BoundReceiptFile:
    """Read a receipt of either format. `name` names it in errors."""
    if load_json(data, _Stated, name).format != BOUND_FORMAT:
        return parse_receipt(data, name)
    return BoundReceiptFile(load_json(data, BoundReceipt, name), name, decode(data, name))


def change_digest(change: CodeChange, root: Path) -> str:
    """A hash of the changed files as they now are on disk."""
    digest = hashlib.sha256()
    # Git may know a file for a renamed one only once it is staged.
    for path in sorted({path for file in change.files for path in file.paths}):
        digest.update(f"{path}\0{_state_of(root / path)}\0".encode(errors="replace"))
    return f"sha256:{digest.hexdigest()[:_HASH_DIGITS]}"


def draft_bound(
    library: Library,
    refs: Iterable[str],
    base: str,
    change: str,
    earlier: Receipt | BoundReceipt | None = None,
) -> BoundReceipt:
    """A receipt with a line to fill in for each of the rules.

    What an earlier one says is kept, but marked for a second look where the change or the rule's skill is another.
    """
    lines = dict.fromkeys(map(str, refs), "")
    is_same_task = not isinstance(earlier, BoundReceipt) or earlier.base == base
    for ref, written in _judgements_in(earlier, library).items():
        if ref in lines or is_same_task:
            is_current = isinstance(earlier, BoundReceipt) and earlier.change == change
            is_current = is_current and _has_same_rules(earlier, ref, library)
            needs_no_mark = is_current or not written or RuleJudgement.read(written).word == RECHECK
            lines[ref] = written if needs_no_mark else f"{RECHECK} {written}"

    skills = {RuleRef(ref).skill for ref in lines}
    digests = {name: short_digest(library.catalog.skills[name]) for name in skills}
    return BoundReceipt(BOUND_FORMAT, base, change, digests, lines)


def _has_same_rules(earlier: Receipt | BoundReceipt | None, ref: str, library: Library) -> bool:
    skill = library.catalog.skills[RuleRef(ref).skill]
    digests: Mapping[str, str] = earlier.digests if isinstance(earlier, BoundReceipt) else {}
    return digests.get(skill.name, short_digest(skill)) == short_digest(skill)


def _judgements_in(receipt: Receipt | BoundReceipt | None, library: Library) -> dict[str, str]:
    """What a receipt says of each rule that still exists, by the rule's ref."""
    written: list[tuple[str, str, str]] = []
    if isinstance(receipt, BoundReceipt):
        written = [("", name, text) for name, text in receipt.rules.items()]
    elif receipt:
        for skill, of_skill in receipt.skills.items():
            for name, given in of_skill.verdicts.items():
                evidence = ", ".join(given.evidence) if isinstance(given.evidence, list) else given.evidence
                written.append((skill.lower(), name, f"{given.verdict} {evidence}" if evidence else ""))

    found: dict[str, str] = {}
    for skill, name, text in written:
        try:
            entries = library.resolve(name, skill=skill)
        except RulefoldError:
            continue
        found |= {str(entry.ref): text for entry in entries if not entry.disabled}
    return found


def _state_of(file: Path) -> str:
    if file.is_symlink():
        return f"to {file.readlink()}"
    if not file.is_file():
        return "gone"
    size = file.stat().st_size
    return sha256(file.read_bytes()) if size <= limits.FILE_BYTES else f"{size} bytes"
