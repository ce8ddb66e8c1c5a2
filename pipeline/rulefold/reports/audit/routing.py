"""Frontmatter changes that make a rule reach agents less often, though its text stays."""

import json
from collections.abc import Iterator

from rulefold.base.impact import read_impact
from rulefold.model.fields import Fields
from rulefold.reports.audit.findings import Finding, finding


def weakened_routing(old: Fields, new: Fields) -> Iterator[Finding]:
    for key, message in _changes(old, new):
        sides = [
            (fields.position(key), f"{key}: {_shown(fields.values[key])}" if key in fields.values else "")
            for fields in (old, new)
        ]
        yield finding("weakened-routing", message, *sides)


def _changes(old: Fields, new: Fields) -> Iterator[tuple[str, str]]:
    was, now = (read_impact(fields.text("impact")) for fields in (old, new))
    if was and not (now and now.at_least(was)):
        yield "impact", "the impact was lowered"
    required = set(new.texts("requiresSelected"))
    for key in ("requiresSelected", "reviewWith", "intent"):
        if lost := [item for item in old.texts(key) if item not in {*new.texts(key), *required}]:
            yield key, f"`{key}` lost {', '.join(lost)}"
    for key in ("paths", "agents"):  # without these, a rule applies everywhere
        before, after = set(old.texts(key)), set(new.texts(key))
        if after and (not before or before - after or any(item.startswith("!") for item in after - before)):
            yield key, f"`{key}` may now leave out what it covered"
    for key in ("requiredOnCompletion", "alwaysApply"):
        if old.flag(key) and not new.flag(key):
            yield key, f"`{key}` was switched off"
    load = new.values.get("load")
    if load != old.values.get("load") and load != "always" and ("load" in old.values or "never" in str(load)):
        yield "load", "the rule may now load less often"
    if old.values.get("guard") and old.values["guard"] != new.values.get("guard"):
        yield "guard", "a guard was changed or removed"


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
