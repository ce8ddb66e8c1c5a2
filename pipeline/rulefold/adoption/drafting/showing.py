"""What a draft did, as text for people."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rulefold.adoption.drafting.commits import FEWEST_COMMITS, LARGEST_SHARE_PERCENT
from rulefold.adoption.drafting.drafts import LeftOut
from rulefold.adoption.drafting.keys import DRAFTED_KEYS
from rulefold.adoption.drafting.run import DraftedRule, DraftOutcome
from rulefold.base.settings import FILE_NAME
from rulefold.base.text import one_line, plural, printable
from rulefold.model.ref import RuleRef

_MOST_DROPS = 12
_MOST_IDS = 6
_VALUE_CHARS = 100


def draft_text(outcome: DraftOutcome, dry_run: bool) -> str:
    """After a real run, the files show the values. A dry run prints them."""
    lines = list(_values(outcome.drafted)) if dry_run else []
    lines += _dropped(outcome.dropped)
    lines += _undrafted(outcome.undrafted)
    if outcome.drafted or outcome.dropped:
        lines.append(_history(outcome.commits))
    lines.append(_summary(outcome, dry_run))
    return printable("\n".join(lines))


def _values(drafted: Sequence[DraftedRule]) -> Iterator[str]:
    for rule in drafted:
        yield f"{RuleRef(rule.ref).id} ({rule.file})"
        for key, value in rule.keys.items():
            for item in value if isinstance(value, list) else [value]:
                yield f"  {key}: {item['pattern']} in {item['files']}" if isinstance(item, dict) else f"  {key}: {item}"


def _dropped(dropped: Sequence[LeftOut]) -> Iterator[str]:
    if dropped:
        yield "Dropped:"
    for one in dropped[:_MOST_DROPS]:
        value = f"`{one.value[:_VALUE_CHARS]}`" if one.value else ""
        yield "  " + one_line(f"{RuleRef(one.ref).id} {one.key} {value}") + f": {one_line(one.why)}"
    if len(dropped) > _MOST_DROPS:
        yield f"  and {len(dropped) - _MOST_DROPS} more, which --format json lists"


def _undrafted(undrafted: Sequence[LeftOut]) -> Iterator[str]:
    ids_by_cause = defaultdict(list)
    for one in undrafted:
        ids_by_cause[one.key, one.why].append(RuleRef(one.ref).id)
    if undrafted:
        yield "Not drafted:"
    for (key, why), ids in sorted(ids_by_cause.items()):
        more = f" and {len(ids) - _MOST_IDS} more" if len(ids) > _MOST_IDS else ""
        yield f"  {key} for {', '.join(ids[:_MOST_IDS])}{more}: {why}"


def _history(commits: int) -> str:
    if commits < FEWEST_COMMITS:
        usable = plural(commits, "usable commit")
        return (
            f"The history is too short to judge patterns by ({usable}, of {FEWEST_COMMITS} needed), so it dropped none."
        )
    return f"Patterns were tried on {commits} recent commits, and may fire on at most {LARGEST_SHARE_PERCENT}% of them."


def _summary(outcome: DraftOutcome, dry_run: bool) -> str:
    if not outcome.drafted:
        return f"Nothing to add to {outcome.skill}."
    counts = Counter(key for rule in outcome.drafted for key in rule.keys)
    keys = ", ".join(f"{key} {counts[key]}" for key in DRAFTED_KEYS if counts[key])
    files = {rule.file for rule in outcome.drafted}
    places = [plural(len(files - {FILE_NAME}), "rule file")] if files != {FILE_NAME} else []
    if FILE_NAME in files:
        places.append(FILE_NAME)
    what = f"keys for {plural(len(outcome.drafted), 'rule')} of {outcome.skill} ({keys}) into {' and '.join(places)}"
    if dry_run:
        return f"Would write {what}."
    return f"Wrote {what}.\nRead them, then run `rulefold build` or `rulefold sync`."
