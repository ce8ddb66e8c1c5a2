"""What `stats` says of the archived conversations, as text."""

from collections.abc import Iterator, Sequence

from rulefold.base.text import plural, printable
from rulefold.cli.output import table
from rulefold.history.search import HistoryPassage
from rulefold.history.signals.results import DaySignals, HistorySignals, RuleSignals

_QUOTED = 3
_LISTED_CANDIDATES = 10


def signals_as_text(signals: HistorySignals, days: int) -> str:
    """Under each rule's totals stand its latest `days`."""
    parts = [f"From the transcripts of {plural(signals.conversations, 'archived conversation')}:"]
    if signals.rules:
        by_urgency = sorted(signals.rules, key=lambda rule: _totals(rule.days)[::-1], reverse=True)
        header = ("rule and day", "shown", "opened", "followed", "broken", "corrected", "needed, not shown")
        parts.append(table(header, [row for rule in by_urgency for row in _rows(rule, days)]))
        parts += ["\n".join(_advice(rule)) for rule in by_urgency if rule.advice]
    else:
        parts.append("No rule was shown, opened or found to be missing.")

    for candidate in signals.candidates[:_LISTED_CANDIDATES]:
        count = plural(candidate.conversations, "conversation")
        lines = [f"No rule fits this correction, made in {count} ({', '.join(candidate.words)}):"]
        lines += [*_evidence(candidate.corrections), "  Write a rule for it."]
        lines += [f"  {advice.message}" for advice in candidate.advice]
        parts.append("\n".join(lines))
    if more := signals.candidates[_LISTED_CANDIDATES:]:
        parts.append(f"`--format json` lists {len(more):,} more that recur.")
    return printable("\n\n".join(parts))


def _totals(days: Sequence[DaySignals]) -> list[int]:
    columns = [(day.shown, day.opened, day.followed, day.broken, day.corrected, day.needed_not_shown) for day in days]
    return [sum(column) for column in zip(*columns, strict=True)]


def _rows(rule: RuleSignals, days: int) -> Iterator[list[object]]:
    yield [rule.ref, *_totals(rule.days)]
    for day in rule.days[:days]:
        yield [f"  {day.day}", *_totals([day])]
    if days and (earlier := rule.days[days:]):
        yield [f"  {plural(len(earlier), 'earlier day')}", *_totals(earlier)]


def _advice(rule: RuleSignals) -> Iterator[str]:
    if rule.corrections:
        yield f"{rule.ref} was needed but not shown:"
        yield from _evidence(rule.corrections)
    if rule.lapses:
        yield f"{rule.ref} was not followed, although the agent had it:"
        yield from _evidence(rule.lapses)
    yield f"  Its place is {rule.where}."
    yield from (f"  {advice.message}" for advice in rule.advice)


def _evidence(corrections: Sequence[HistoryPassage]) -> Iterator[str]:
    for passage in corrections[:_QUOTED]:
        yield f"  > #{passage.id} {passage.time[:10]} {passage.agent}, {passage.kind}: {passage.text}"
