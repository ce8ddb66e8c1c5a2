"""A change to a rule, and how it is put to the user. It is only ever printed."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulefold.history.signals.results import SignalAdvice
from rulefold.model.rule import Rule

_SINGLE_VALUES = ("impact", "load")
_VALUES_FOR_A_KEY = 3


class RuleChange(NamedTuple):
    """One thing to do. The key and the value are empty where it is no change to a rule's frontmatter."""

    key: str
    value: str
    reason: str
    files: str = ""
    """Of a pattern on code: the glob that it needs, where its rule's paths do not serve."""


def as_advice(changes: Iterable[RuleChange], rule: Rule | None, is_an_override: bool = False) -> list[SignalAdvice]:
    """One line for each key, ready to paste: in YAML or, for an override, in TOML. `rule` is None for a new one."""
    by_key: dict[str, list[RuleChange]] = {}
    for change in dict.fromkeys(changes):
        by_key.setdefault(change.key or change.reason, []).append(change)

    advice = []
    for first, *others in by_key.values():
        if first.key:
            new = [first, *others][:_VALUES_FOR_A_KEY]
            message = f"{_instruction(new, rule, is_an_override)}: {first.reason}"
            advice.append(SignalAdvice(first.key, [change.value for change in new], message))
        else:
            advice.append(SignalAdvice("", [], first.reason))
    return advice


def _instruction(changes: Sequence[RuleChange], rule: Rule | None, in_toml: bool) -> str:
    key = changes[0].key
    link = " = " if in_toml else ": "
    if key in _SINGLE_VALUES:
        return f"Set `{key}{link}{_quoted(changes[0].value) if in_toml else changes[0].value}`"

    items = []
    for change in changes:
        value = _quoted(change.value)
        items.append(f"{{pattern{link}{value}, files{link}[{_quoted(change.files)}]}}" if change.files else value)
    if key == "whenCode" and rule and rule.when_code:
        whose = "a copy of its" if in_toml else "its"  # an override takes the place of the whole list
        return f"Add `{', '.join(items)}` to {whose} `whenCode` list"
    return f"Set `{key}{link}[{', '.join([*map(_quoted, _present_values(key, rule)), *items])}]`"


def _present_values(key: str, rule: Rule | None) -> Sequence[str]:
    """With those that it has from its skill, which a key of its own would hide."""
    if rule is None:
        return ()
    delivery = rule.delivery
    return {"paths": delivery.paths, "intent": delivery.intent, "whenCommand": delivery.commands}.get(key, ())


def _quoted(text: str) -> str:
    """The same in both languages."""
    return f"'{text}'" if "\\" in text and "'" not in text else json.dumps(text, ensure_ascii=False)
