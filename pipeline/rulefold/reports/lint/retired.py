"""Values that were found wrong, kept with the reason so that nobody brings them back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rulefold.base.diagnostics import Position, Report
from rulefold.base.settings import Examples
from rulefold.markdown.examples import verdicts
from rulefold.model.fields import Fields
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill

_NUMBER_WORD_OR_SIGN = re.compile(r"\d+|[^\W\d]+|\S")
# A value is neither part of a longer word, nor of a longer number such as 1.30 or 30,000.
_STARTS_HERE = r"(?<![a-z\d_])(?<!\d[.,])"
_ENDS_HERE = r"(?![a-z\d_]|[.,]\d)"


@dataclass(frozen=True)
class RetiredValue:
    """One entry under a `retired` key."""

    value: str
    reason: str
    at: Position

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Finds `30 s` in `30s` and across a line break, but not in `130 s` or `30 sessions`."""
        parts = [re.escape(part) for part in _NUMBER_WORD_OR_SIGN.findall(self.value)]
        return re.compile(_STARTS_HERE + r"\s*".join(parts) + _ENDS_HERE, re.IGNORECASE)


def read_retired_values(skills: Sequence[Skill], report: Report) -> list[RetiredValue]:
    """The values that any skill or rule has retired. A faulty entry is reported, and ends the list that it is in."""
    retired = []
    for skill in skills:
        for fields in (skill.metadata, *(rule.fields for rule in skill.rules)):
            with report.collecting():
                for entry in _written_entries(fields):
                    retired.append(_read_entry(entry, fields))
    return retired


def uses_of_retired_values(
    rule: Rule, retired: Sequence[RetiredValue], examples: Examples
) -> Iterator[tuple[RetiredValue, Position]]:
    """Where a rule gives one of these values: the first place for each, in each block."""
    for text, at in _live_texts(rule, examples):
        for value in retired:
            found = value.pattern.search(text)
            if found:
                yield value, Position(at.file, at.line + text.count("\n", 0, found.start()))


def _written_entries(fields: Fields) -> list[object]:
    """`retired` as a list. It may also be written as a single entry, or as a map from values to reasons."""
    written = fields.values.get("retired") or []
    if isinstance(written, list):
        return written
    if isinstance(written, dict) and "value" not in written:
        return [{"value": value, "reason": reason} for value, reason in written.items()]
    return [written]


def _read_entry(written: object, owner: Fields) -> RetiredValue:
    at = owner.position("retired")
    entry = Fields(at, written if isinstance(written, dict) else {})
    value = entry.text("value")
    reason = entry.text("reason") or entry.text("why")
    if not value or not reason:
        raise owner.bad_value("retired", "a list of entries, each with a `value` and a `reason`")
    return RetiredValue(value, reason, at)


def _live_texts(rule: Rule, examples: Examples) -> Iterator[tuple[str, Position]]:
    """The texts of a rule that an agent may act on. An example that is labelled bad may show a retired value."""
    for key in ("title", "appliesWhen", "impactDescription"):
        yield rule.fields.text(key), rule.fields.position(key)
    for block, verdict in zip(rule.body.blocks, verdicts(rule.body, rule.roles, examples), strict=True):
        if verdict != "bad":
            yield "\n".join(rule.body.lines[block.start : block.end]), rule.body.position(block.start)
