"""Frontmatter changes that make a rule reach agents less often, though its text stays."""

import json
from collections.abc import Iterator

from rulefold.base.commands import command_matches
from rulefold.base.impact import read_impact
from rulefold.compiler.parse.delivery import read_commands
from rulefold.model.fields import Fields
from rulefold.reports.audit.findings import Finding, Passage, finding, passage_at


def weakened_routing(old: Fields, new: Fields) -> Iterator[Finding]:
    """A finding for each key of one file that now routes less."""
    for key, message in _weakened_keys(old, new):
        yield finding("weakened-routing", message, _as_written(old, key), _as_written(new, key))


def _weakened_keys(old: Fields, new: Fields) -> Iterator[tuple[str, str]]:
    """Each such key, with what happened to it."""
    if _lowers_impact(old, new):
        yield "impact", "the impact was lowered"
    for key in ("requiresSelected", "reviewWith", "intent"):
        lost = _lost_items(old, new, key)
        if lost:
            yield key, f"`{key}` lost {', '.join(lost)}"
    if lost := _lost_commands(old, new):
        yield "whenCommand", f"`whenCommand` lost {', '.join(lost)}"
    for key in ("paths", "agents"):
        if _narrows(old, new, key):
            yield key, f"`{key}` may now leave out what it covered"
    for key in ("requiredOnCompletion", "alwaysApply"):
        if old.flag(key) and not new.flag(key):
            yield key, f"`{key}` was switched off"
    if _may_load_less(old, new):
        yield "load", "the rule may now load less often"
    if old.values.get("guard") and old.values["guard"] != new.values.get("guard"):
        yield "guard", "a guard was changed or removed"
    for key in ("whenCode", "violatedBy"):
        if any(entry not in _entries(new, key) for entry in _entries(old, key)):
            yield key, f"a pattern of `{key}` was changed or removed"


def _entries(fields: Fields, key: str) -> list[object]:
    """What each entry of a key matches, without its advice and its tests."""
    written = fields.values.get(key) or []
    entries: list[object] = []
    for item in written if isinstance(written, list) else [written]:
        entry = item if isinstance(item, dict) else {"pattern": item}
        entries.append([entry.get(name) for name in ("pattern", "ast", "language", "files")])
    return entries


def _lowers_impact(old: Fields, new: Fields) -> bool:
    was = read_impact(old.text("impact"))
    now = read_impact(new.text("impact"))
    if not was:
        return False
    return not now or not now.at_least(was)


def _lost_items(old: Fields, new: Fields, key: str) -> list[str]:
    """What a list no longer holds. An edge that moved to `requiresSelected` has only become stronger."""
    required = new.texts("requiresSelected")
    return [item for item in old.texts(key) if item not in required and item not in new.texts(key)]


def _lost_commands(old: Fields, new: Fields) -> list[str]:
    """The patterns that no new one covers, as `git push` covers `git push --force`."""
    patterns = read_commands(new)
    return [
        pattern for pattern in read_commands(old) if pattern not in patterns and not command_matches(patterns, pattern)
    ]


def _narrows(old: Fields, new: Fields, key: str) -> bool:
    """Whether a list that confines the rule is new, lost an item or gained an exclusion.

    Without the list, a rule applies everywhere.
    """
    before, after = set(old.texts(key)), set(new.texts(key))
    if not after:
        return False
    gained_exclusion = any(item.startswith("!") for item in after - before)
    return not before or not before <= after or gained_exclusion


def _may_load_less(old: Fields, new: Fields) -> bool:
    """Whether `load` changed to anything but `always`. Where it is new, only a `never` in it counts."""
    load = new.values.get("load")
    if load in (old.values.get("load"), "always"):
        return False
    return "load" in old.values or "never" in str(load)


def _as_written(fields: Fields, key: str) -> Passage:
    """A key with its value. It has no text where the key is absent."""
    if key not in fields.values:
        return passage_at(fields.position(key))
    value = fields.values[key]
    shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return passage_at(fields.position(key), f"{key}: {shown}")
