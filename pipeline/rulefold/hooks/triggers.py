"""What one event sets off in the table. Nothing here remembers anything."""

from __future__ import annotations

import os

from rulefold.base.matching import guard_matches, intent_matches, path_matches
from rulefold.model.agents import AGENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulefold.hooks.events import Event
    from rulefold.hooks.table import AgentTable
    from rulefold.model.hook_table import GuardTrigger, IntentTrigger

_PATH_CHARS = 4_096


def project_paths(event: Event, root: str) -> list[str]:
    """The event's files as paths from the root. Those outside the project are left out."""
    return list(filter(None, (project_path(file, event.cwd, root) for file in event.files)))


def project_path(file: str, cwd: str, root: str) -> str:
    """A file that is named from `cwd`, as a path from the root. It is empty for one outside the project."""
    if len(file) > _PATH_CHARS or "\0" in file:
        return ""
    # Either the file or the root may be named through a symlink.
    for resolve in (os.path.abspath, os.path.realpath):
        path = resolve(os.path.join(cwd, file))
        inside = os.path.join(resolve(root), "")
        if path.startswith(inside):
            return path.removeprefix(inside).replace(os.sep, "/")
    return ""


def fired_guards(event: Event, paths: list[str], table: AgentTable) -> tuple[list[GuardTrigger], list[GuardTrigger]]:
    """The guards that match, and those that took too long to tell."""
    subjects: dict[str, list[str]] = {}
    if event.tool:
        subjects["edit" if event.is_edit else "read"] = paths
        if event.tool == "shell":
            subjects["shell"] = [event.command]
    elif event.moment == "prompt":
        subjects["prompt"] = [event.prompt]

    fired, timed_out = [], []
    for guard in table.rule_set["guards"]:
        is_too_late = guard["action"] == "deny" and event.moment == "after"
        if is_too_late or not table.reaches_agent(guard["rule"]):
            continue
        texts = [text for kind in guard["on"] for text in subjects.get(kind, ())]
        try:
            if any(guard_matches(guard["literal"], guard["pattern"], text) for text in texts):
                fired.append(guard)
        except TimeoutError:
            timed_out.append(guard)
    return fired, timed_out


def items_for_paths(event: Event, paths: list[str], table: AgentTable) -> list[str]:
    """The rules and indexes that are due for the files of an edit, or of a read."""
    hooks = AGENTS[event.agent].hooks
    stands_in_for_native_rules = hooks is not None and hooks.replaces_native_rules
    if not paths or not (event.is_edit or stands_in_for_native_rules):
        return []

    keys: list[str] = []
    for trigger in table.rule_set["paths"]:
        for path in paths:
            if path_matches(trigger["patterns"], path):
                keys += filter(table.reaches_agent, trigger["items"])
                break
    keys = [key for key in keys if event.agent not in table.item(key).get("notByPaths", ())]
    if event.is_edit:
        return keys
    # Native rules arrive on a read too, and only lazy rules would have been native ones.
    return [key for key in keys if event.agent in table.item(key).get("lazy", ())]


def fired_intents(event: Event, table: AgentTable) -> list[IntentTrigger]:
    if event.moment != "prompt":
        return []
    prompt = " ".join(event.prompt.lower().split())
    fired = []
    for trigger in table.rule_set["intents"]:
        is_for_agent = any(map(table.reaches_agent, trigger["rules"] or [trigger["skill"]]))
        if is_for_agent and intent_matches(trigger["phrases"], prompt):
            fired.append(trigger)
    return fired


def items_for_command(event: Event, table: AgentTable) -> list[str]:
    """The rules and indexes that are due before a shell command runs."""
    command_triggers = table.rule_set.get("commands")
    if not command_triggers or not event.shell_line or event.moment != "before":
        return []
    from rulefold.base.commands import command_matches  # most events need no shell parser

    keys: list[str] = []
    for trigger in command_triggers:
        if command_matches(trigger["patterns"], event.shell_line):
            keys += filter(table.reaches_agent, trigger["items"])
    return [key for key in keys if event.agent not in table.item(key).get("notByCommands", ())]
