"""A rule's guards: exact triggers that deny an action or bring the rule to mind."""

import re
from collections.abc import Collection, Mapping

from rulefold.base.diagnostics import RulefoldError, did_you_mean, failure
from rulefold.compiler.parse.literals import required_literal
from rulefold.compiler.parse.regexes import usable_regex
from rulefold.model.agents import hook_events, tool_kinds
from rulefold.model.delivery import Guard, GuardAction, GuardSubject
from rulefold.model.fields import Fields
from rulefold.model.keys import loosely_spelt

# The kinds of tool whose calls have each subject. A guard that names none gets the first.
_TOOLS_WITH: dict[GuardSubject, tuple[str, ...]] = {"command": ("shell",), "path": ("edit", "read"), "prompt": ()}
_ACTIONS: tuple[GuardAction, ...] = ("deny", "remind")
_MESSAGE_KEYS = ("instead", "message", "reason", *_ACTIONS)
_KEYS = ("event", "tool", "pattern", "action", "matches", "passes", *_TOOLS_WITH, *_MESSAGE_KEYS)


def _event_spellings() -> dict[str, str]:
    spellings = {"tool": "tool", "pretool": "tool", "prompt": "prompt"}
    for name, event in hook_events().items():
        if event.moment == "before":
            spellings[loosely_spelt(name)] = "tool"
        elif event.moment == "prompt":
            spellings[loosely_spelt(name)] = "prompt"
    return spellings


def _tool_spellings() -> dict[str, str]:
    spellings = {kind: kind for kinds in _TOOLS_WITH.values() for kind in kinds}
    for name, kind in tool_kinds().items():
        spellings[loosely_spelt(name)] = kind
    return spellings


# Every client's name for an event or a tool works, and means the same in all of them.
_EVENTS = _event_spellings()
_TOOLS = _tool_spellings()


def parse_guards(fields: Fields) -> tuple[Guard, ...]:
    """The guards under a rule's `guard` key, which holds one mapping or a list of them."""
    written = fields.values.get("guard") or []
    items = written if isinstance(written, list) else [written]
    at = fields.position("guard")
    return tuple(_guard(Fields(at, item if isinstance(item, dict) else {})) for item in items)


def _guard(fields: Fields) -> Guard:
    for key in fields.values:
        if key not in _KEYS:
            raise _bad_guard(fields, f"has the unknown key `{key}`{did_you_mean(key, _KEYS)}")

    events = _usual_names(fields, "event", _EVENTS)
    tools = _usual_names(fields, "tool", _TOOLS)
    pattern = _pattern(fields)
    subject = _subject(fields, events, tools)

    action = _action(fields)
    message = " ".join(fields.text(key) for key in _MESSAGE_KEYS if isinstance(fields.values.get(key), str))
    if action == "deny" and not message:
        raise _bad_guard(fields, "that denies must say what to do, under `instead`")

    return Guard(
        subject=subject,
        tools=tuple(sorted(tools)) or _TOOLS_WITH[subject][:1],
        action=action,
        message=message,
        matches=_examples(fields, "matches"),
        passes=_examples(fields, "passes"),
        pattern=pattern,
        literal=required_literal(_compiled(fields, pattern)),
    )


def _usual_names(fields: Fields, key: str, spellings: Mapping[str, str]) -> set[str]:
    """Our names for the events or tools under a key, which holds a list, or a text such as `Edit|Write`."""
    written = fields.values.get(key) or ""
    text = ",".join(map(str, written)) if isinstance(written, list) else str(written)
    usual = set()
    for part in re.split("[|,]", text):
        name = part.strip()
        if not name:
            continue
        if loosely_spelt(name) not in spellings:
            known = ", ".join(dict.fromkeys(spellings.values()))
            raise _bad_guard(fields, f"names the unknown {key} `{name}`; these are: {known}")
        usual.add(spellings[loosely_spelt(name)])
    return usual


def _pattern(fields: Fields) -> str:
    patterns = [fields.values[key] for key in (*_TOOLS_WITH, "pattern") if fields.values.get(key)]
    if len(patterns) != 1 or not isinstance(patterns[0], str):
        raise _bad_guard(fields, "needs one pattern, as text, under `command`, `path` or `prompt`")
    return patterns[0]


def _subject(fields: Fields, events: set[str], tools: set[str]) -> GuardSubject:
    """What the pattern is looked for in. The events and tools that the guard names must have such a thing."""
    stated = [subject for subject in _TOOLS_WITH if fields.values.get(subject)]
    subject = stated[0] if stated else _implied_subject(events, tools)
    possible_event = "prompt" if subject == "prompt" else "tool"
    if not tools.issubset(_TOOLS_WITH[subject]) or not events.issubset({possible_event}):
        raise _bad_guard(fields, f"has a pattern on the {subject}, which that event or tool does not have")
    return subject


def _implied_subject(events: Collection[str], tools: set[str]) -> GuardSubject:
    """The subject of a pattern that is written under `pattern`."""
    if "prompt" in events:
        return "prompt"
    return "command" if tools.issubset(_TOOLS_WITH["command"]) else "path"


def _action(fields: Fields) -> GuardAction:
    """The action is the value of `action`, or a key of its own, as in `deny: Use a lease.`"""
    named: set[str] = {action for action in _ACTIONS if fields.values.get(action)}
    if stated := fields.text("action"):
        named.add(stated.lower())
    for action in _ACTIONS:
        if named == {action}:
            return action
    raise _bad_guard(fields, "needs one `action`: deny or remind")


def _examples(fields: Fields, key: str) -> tuple[str, ...]:
    written = fields.values.get(key)
    items = written if isinstance(written, list) else [written]
    if not items or not all(isinstance(item, str) for item in items):
        raise _bad_guard(fields, f"needs examples under `{key}`, as a list of texts")
    return tuple(map(str, items))


def _compiled(fields: Fields, pattern: str) -> re.Pattern[str]:
    try:
        return usable_regex(pattern)
    except ValueError as error:
        raise _bad_guard(fields, f"has a pattern that is no usable regular expression: {error}") from None


def _bad_guard(fields: Fields, problem: str) -> RulefoldError:
    return failure("bad-guard", fields.at, f"a guard {problem}")
