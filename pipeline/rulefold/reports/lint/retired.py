"""Values that were found wrong, kept with the reason so that nobody brings them back."""

import re
from collections.abc import Iterator, Sequence

from rulefold.base.diagnostics import Position, Report
from rulefold.base.settings import Examples
from rulefold.markdown.examples import verdicts
from rulefold.model.fields import Fields
from rulefold.model.rule import Rule
from rulefold.model.skill import Skill


def check_retired(skills: Sequence[Skill], examples: Examples, report: Report) -> None:
    retired: list[tuple[re.Pattern[str], str]] = []
    for fields in (owner for skill in skills for owner in (skill.metadata, *(rule.fields for rule in skill.rules))):
        with report.collecting():
            at = fields.position("retired")
            for value, reason in _entries(fields):
                retired.append((_pattern(value), f"`{value}` was retired at {at.file}:{at.line}: {reason}"))
    for rule in (rule for skill in skills for rule in skill.rules if retired):
        for text, at in _live_texts(rule, examples):
            for pattern, message in retired:
                if found := pattern.search(text):
                    report.error(
                        "retired-value", Position(at.file, at.line + text.count("\n", 0, found.start())), message
                    )


def _entries(fields: Fields) -> Iterator[tuple[str, str]]:
    written = fields.values.get("retired") or []
    if isinstance(written, dict):
        written = [written] if "value" in written else [{"value": key, "reason": why} for key, why in written.items()]
    for item in written if isinstance(written, list) else [written]:
        entry = Fields(fields.position("retired"), item if isinstance(item, dict) else {})
        value, reason = entry.text("value"), entry.text("reason") or entry.text("why")
        if not value or not reason:
            raise fields.bad_value("retired", "a list of entries, each with a `value` and a `reason`")
        yield value, reason


def _pattern(value: str) -> re.Pattern[str]:
    """`30 s` is found in `30s` and across a line break, but not in `130 s` or `30 sessions`."""
    body = r"\s*".join(map(re.escape, re.findall(r"\d+|[^\W\d]+|\S", value)))
    return re.compile(rf"(?i)(?<![a-z\d_])(?<!\d[.,]){body}(?![a-z\d_]|[.,]\d)")


def _live_texts(rule: Rule, examples: Examples) -> Iterator[tuple[str, Position]]:
    """An example that is labelled bad may show the retired value."""
    for key in ("title", "appliesWhen", "impactDescription"):
        yield rule.fields.text(key), rule.fields.position(key)
    for block, verdict in zip(rule.body.blocks, verdicts(rule.body, rule.roles, examples), strict=True):
        if verdict != "bad":
            yield "\n".join(rule.body.lines[block.start : block.end]), rule.body.position(block.start)
