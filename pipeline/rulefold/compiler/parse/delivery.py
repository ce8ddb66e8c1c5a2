"""A rule's loading contract: which agents get it, and how. Its skill gives the defaults."""

import re
from collections.abc import Iterator, Mapping
from typing import cast, get_args

from rulefold.base.diagnostics import RulefoldError, failure
from rulefold.base.globs import check
from rulefold.model.agents import AGENTS, agent_name
from rulefold.model.delivery import Delivery, Load
from rulefold.model.fields import Fields
from rulefold.model.keys import DELIVERY_KEYS, LAZY_KEYS, ROUTE_PARTS, SECTION_KEYS

THROUGH_THE_SKILL = Delivery(dict.fromkeys(AGENTS, "skill"))


def parse_delivery(fields: Fields, default: Delivery = THROUGH_THE_SKILL) -> Delivery:
    if fields.values.keys().isdisjoint(DELIVERY_KEYS):
        return default
    chosen = _chosen_loads(fields)
    named = [name for name in fields.texts("agents") if name.lower() not in ("all", "*")]
    agents = {agent_name(name, fields.position("agents")) for name in named}
    for agent, (load, key) in chosen.items():
        if agents and agent not in {*agents, ""} and load != "never":
            raise contradiction(fields, key, f"`{key}` loads the rule in {agent}, which `agents` leaves out")

    def load_for(agent: str) -> Load:
        if agents and agent not in agents:
            return "never"
        if agent in chosen:
            return chosen[agent][0]
        if default.load[agent] == "never" and not agents and {*default.load.values()} != {"never"}:
            return "never"
        inherited = "skill" if default.load[agent] == "never" and agents else default.load[agent]
        return chosen[""][0] if "" in chosen else inherited

    return Delivery(
        load={agent: load_for(agent) for agent in AGENTS},
        paths=_paths(fields) or default.paths,
        intent=fields.texts("intent") or default.intent,
        sections={**default.sections, **{agent: fields.text(key) for agent, key in _keys(fields, SECTION_KEYS)}},
        route={**default.route, **_route(fields)},
    )


def contradiction(fields: Fields, key: str, message: str, hint: str = "") -> RulefoldError:
    return failure("contradiction", fields.position(key), message, hint)


def _chosen_loads(fields: Fields) -> dict[str, tuple[Load, str]]:
    """By agent, or by "" for all: the load, and the key that set it."""
    written = fields.values.get("load") or {}
    claims: list[tuple[str, str, str]] = [
        ("" if name in ("", "default") else agent_name(name, fields.position("load")), str(load).lower(), "load")
        for name, load in (written if isinstance(written, dict) else {"": written}).items()
    ]
    claims += [(agent, "lazy" if fields.flag(key) else "always", key) for agent, key in _keys(fields, LAZY_KEYS)]
    claims += [("", "always", "alwaysApply")] * fields.flag("alwaysApply")
    chosen: dict[str, tuple[Load, str]] = {}
    for agent, load, key in claims:
        if load not in get_args(Load):
            raise fields.bad_value("load", "always, lazy, never or skill: one value, or one for each agent")
        first = chosen.setdefault(agent, (cast(Load, load), key))
        if first[0] != load:
            raise contradiction(fields, key, f"`{key}` says {load}, but `{first[1]}` says {first[0]}")
    if "" not in chosen:  # a section of the entry file is a place to be inlined
        for agent, key in _keys(fields, SECTION_KEYS):
            chosen.setdefault(agent, ("always", key))
    return chosen


def _keys(fields: Fields, agent_by_key: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for key, agent in agent_by_key.items():
        if fields.values.get(key) is not None:
            yield agent, key


def _paths(fields: Fields) -> tuple[str, ...]:
    globs = fields.texts("paths")
    for glob in globs:
        try:
            check(glob)
        except ValueError as error:
            raise failure("bad-glob", fields.position("paths"), f"`{glob}` cannot be used: {error}") from None
    if globs and all(glob.startswith("!") for glob in globs):
        raise contradiction(fields, "paths", "`paths` only excludes, so it matches nothing", "Start with `**/*`.")
    return globs


def _route(fields: Fields) -> Mapping[str, str]:
    written = fields.values.get("route") or {}
    usual = {part.lower(): part for part in ROUTE_PARTS} | {"failure": "failureMode"}
    if not isinstance(written, dict) or any(re.sub("[-_ ]", "", key).lower() not in usual for key in written):
        raise fields.bad_value("route", f"a mapping of {', '.join(ROUTE_PARTS)}")
    parts = Fields(fields.position("route"), written)
    return {usual[re.sub("[-_ ]", "", key).lower()]: text for key in written if (text := parts.text(key))}
