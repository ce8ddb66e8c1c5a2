"""A rule's guards: exact triggers that deny an action or bring the rule to mind."""

import re
import warnings
from itertools import groupby
from typing import Any, Literal

from rulefold.base.diagnostics import RulefoldError, did_you_mean, failure
from rulefold.model.delivery import Guard, GuardSubject
from rulefold.model.fields import Fields

_SUBJECTS: tuple[GuardSubject, ...] = ("command", "path", "prompt")
_MESSAGE_KEYS = ("instead", "message", "reason", "deny", "remind")
_KEYS = ("event", "tool", "pattern", "action", "matches", "passes", *_SUBJECTS, *_MESSAGE_KEYS)
# Every client's name for an event or a tool works, and means the same in all of them.
_EVENTS = {"tool": "tool pretool pretooluse beforetool", "prompt": "prompt userpromptsubmit beforeagent"}
_TOOLS = {
    "shell": "shell bash runshellcommand execcommand",
    "edit": "edit write multiedit notebookedit applypatch writefile replace",
    "read": "read readfile",
}
_PATTERN_CHARS = 2_000


def parse_guards(fields: Fields) -> tuple[Guard, ...]:
    written = fields.values.get("guard") or []
    items = written if isinstance(written, list) else [written]
    return tuple(_guard(Fields(fields.position("guard"), item if isinstance(item, dict) else {})) for item in items)


def _guard(fields: Fields) -> Guard:
    values = fields.values
    if unknown := [key for key in values if key not in _KEYS]:
        raise _bad(fields, f"has the unknown key `{unknown[0]}`{did_you_mean(unknown[0], _KEYS)}")
    event = {_usual(fields, "event", name, _EVENTS) for name in _names(values.get("event"))}
    tools = {_usual(fields, "tool", name, _TOOLS) for name in _names(values.get("tool"))}
    keys = [key for key in (*_SUBJECTS, "pattern") if values.get(key)]
    if len(keys) != 1 or not isinstance(pattern := values[keys[0]], str):
        raise _bad(fields, "needs one pattern, as text, under `command`, `path` or `prompt`")
    implied: GuardSubject = "prompt" if "prompt" in event else "path" if tools - {"shell"} else "command"
    subject = next((name for name in _SUBJECTS if name in keys), implied)
    possible = {"command": ["shell"], "path": ["edit", "read"], "prompt": []}[subject]
    if tools - {*possible} or event - {"prompt" if subject == "prompt" else "tool"}:
        raise _bad(fields, f"has a pattern on the {subject}, which that event or tool does not have")

    actions = {fields.text("action").lower(), *(key for key in ("deny", "remind") if values.get(key))} - {""}
    if actions not in ({"deny"}, {"remind"}):
        raise _bad(fields, "needs one `action`: deny or remind")
    action: Literal["deny", "remind"] = "deny" if "deny" in actions else "remind"
    message = " ".join(fields.text(key) for key in _MESSAGE_KEYS if isinstance(values.get(key), str))
    if action == "deny" and not message:
        raise _bad(fields, "that denies must say what to do, under `instead`")
    matches, passes = (_examples(fields, key) for key in ("matches", "passes"))
    chosen = tuple(sorted(tools) or possible[:1])
    return Guard(subject, chosen, pattern, _required_text(fields, pattern), action, message, matches, passes)


def _names(written: Any) -> list[str]:
    names = re.split("[|,]", ",".join(map(str, written)) if isinstance(written, list) else str(written or ""))
    return [name.strip() for name in names if name.strip()]


def _usual(fields: Fields, what: str, name: str, known: dict[str, str]) -> str:
    for usual, spellings in known.items():
        if re.sub("[-_ ]", "", name).lower() in spellings.split():
            return usual
    raise _bad(fields, f"names the unknown {what} `{name}`; these are: {', '.join(known)}")


def _examples(fields: Fields, key: str) -> tuple[str, ...]:
    written = fields.values.get(key)
    items = written if isinstance(written, list) else [written]
    if not items or not all(isinstance(item, str) for item in items):
        raise _bad(fields, f"needs examples under `{key}`, as a list of texts")
    return tuple(map(str, items))


def _required_text(fields: Fields, pattern: str) -> str:
    """The longest run of plain characters that every match holds, so that the hook can skip most patterns."""
    import regex  # type: ignore[import-untyped]

    try:
        if len(pattern) > _PATTERN_CHARS:
            raise ValueError(f"it passes {_PATTERN_CHARS:,} characters")
        with warnings.catch_warnings(action="error"):  # about classes that two engines would read differently
            is_exact = not re.compile(pattern).flags & re.IGNORECASE
        regex.compile(pattern)
        parts = re._parser.parse(pattern)  # type: ignore[attr-defined]
    except (re.error, regex.error, ValueError, OverflowError, RecursionError, Warning) as error:
        raise _bad(fields, f"has a pattern that is no usable regular expression: {error}") from None
    plain = (run for is_plain, run in groupby(parts, lambda part: str(part[0]) == "LITERAL") if is_plain and is_exact)
    return max(("".join(chr(code) for _, code in run) for run in plain), key=len, default="")


def _bad(fields: Fields, problem: str) -> RulefoldError:
    return failure("bad-guard", fields.at, f"a guard {problem}")
