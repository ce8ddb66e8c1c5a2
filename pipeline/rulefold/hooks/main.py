"""The hook's process. Whatever goes wrong, it exits with 0: clients take 2 for a denial."""

import json
import sys

from rulefold.hooks import usage
from rulefold.hooks.engine import Engine
from rulefold.hooks.events import AGENTS, Event
from rulefold.hooks.table import Table, find_root

EVENT_BYTES = 32 << 20


def run(agent: str) -> None:
    try:
        reply, warnings = _reply(agent.lower())
    except Exception as error:  # the agent must go on, and the user must see why
        reply, warnings = {}, [f"the hook failed, and let this step through: {type(error).__name__}: {error}"]
    if warnings:
        reply["systemMessage"] = f"rulefold: {'; '.join(warnings)[:1000]}"
        print(reply["systemMessage"], file=sys.stderr)
    if reply:
        print(json.dumps(reply))


def _reply(agent: str) -> tuple[dict[str, object], list[str]]:
    data = sys.stdin.buffer.read(EVENT_BYTES + 1)
    if len(data) > EVENT_BYTES:
        while sys.stdin.buffer.read(1 << 20):  # the client is still writing
            pass
        raise ValueError(f"the event passes {EVENT_BYTES:,} bytes")
    if agent not in AGENTS:
        raise ValueError(f"--agent must be one of {', '.join(AGENTS)}")
    if not isinstance(fields := json.loads(data.decode("utf-8-sig", "replace")), dict):
        raise ValueError("the event is not a JSON object")
    event = Event(agent, fields)
    if not event.moment or not (root := find_root(event.cwd)):
        return {}, []

    table, notice = Table(root, agent), ""
    if table.options["registry"]["url"]:
        from rulefold.registry.current import current_rules

        rules, notice = current_rules(**table.options["registry"])
        table.rules = rules or table.rules
    engine = Engine(event, table)
    reply = engine.reply()
    if notice and (reply or event.moment in ("start", "prompt") or engine.memory.claim("told of the registry")):
        engine.warnings.append(notice)
    if table.options["log"]:
        try:
            usage.record(root, event.conversation, engine.usage)
        except OSError as error:  # a denial must not be lost over its log line
            engine.warnings.append(f"the usage log could not be written: {error}")
    return reply, engine.warnings
